package dev.preflight.config;

import static dev.preflight.testing.Workspace.ofRule;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.testing.Case;
import dev.preflight.testing.Preflight;
import dev.preflight.testing.Workspace;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ConfigTest {
  private static final String PINNED = "node-version-pinned";
  private static final String IGNORE = "# preflight:ignore node-version-pinned not tested yet";

  private Workspace demo;

  @BeforeEach
  void copy(@TempDir Path root) throws IOException {
    demo = new Workspace(root, "demo");
  }

  @Test
  void aSeverityDecidesTheExitStatus() {
    assertThat(demo.run().status()).isEqualTo(1);

    demo.write(Config.FILE, "severity:\n  subnet-ips-exhausted: warning\n");

    assertThat(demo.run().status()).isZero();
    assertThat(demo.report().path("verdict").asString()).isEqualTo("warn");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          node-version-pinned | address: '*["blue-???"].*' | true
          node-version-pinned | address: '*["custom"].*'   | false
          node-version-pinned | workload: '*'              | false
          node-version-pinned | expires: 2026-12-25        | true
          node-version-pinned | expires: 2026-12-24        | false
          pdb-missing         | workload: ui/*             | true
          pdb-missing         | workload: shop/*           | false
          """)
  void suppressesWhatMatchesAndNamesTheRest(String rule, String condition, boolean suppressed) {
    JsonNode report = suppress("{rule: %s, reason: known, %s}".formatted(rule, condition)).report();

    assertThat(ofRule(report.path("findings"), rule)).hasSize(suppressed ? 0 : 1);
    assertThat(report.at("/plans/0/suppressed")).hasSize(suppressed ? 1 : 0);
    assertThat(notices(report))
        .hasSize(suppressed ? 0 : 1)
        .allMatch(it -> it.contains(".preflight.yaml:2"))
        .allMatch(it -> it.contains(condition.startsWith("expires") ? "expired" : "nothing"));
  }

  @Test
  void aPlanWithoutADateCannotExpireASuppression() {
    demo.write("plan.json", Case.of("demo").editPlan(it -> it.remove("timestamp")).planBytes());

    JsonNode report = suppress("{rule: pdb-missing, reason: r, expires: 2001-01-01}").report();

    assertThat(report.at("/plans/0/suppressed")).hasSize(1);
    assertThat(notices(report)).singleElement().asString().contains("no date");
  }

  @Test
  void aSuppressionUsedByOneOfSeveralPlansIsNotUnused() {
    demo.write("empty.json", "{\"planned_values\": {}}");

    JsonNode report =
        suppress("{rule: pdb-missing, reason: r}").report(demo.path("empty.json").toString());

    assertThat(report.findValues("suppressionNotices")).hasSize(2).allMatch(JsonNode::isEmpty);
  }

  @ParameterizedTest
  @CsvSource({"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsTheFileAsWindowsSavesIt(Charset charset) {
    String text = "\uFEFFsuppress:\r\n  - rule: pdb-missing\r\n    reason: geprüft\r\n";

    assertThat(demo.write(Config.FILE, text.getBytes(charset)).run().out())
        .contains("geprüft", "1 suppressed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          supress: []                                            | did you mean "suppress"
          severity: {pdb-mising: note}                           | did you mean "pdb-missing"
          severity: {pdb-missing: warn}                          | did you mean "warning"
          severity: {pdb-missing: off}                           | suppress it
          severity: {pdb-missing: note, pdb-missing: note}       | given twice
          suppress: [{rule: pdb-missing, reson: r}]              | did you mean "reason"
          suppress: [{rule: pdb-missing}]                        | reason is missing
          suppress: [{rule: pdb-missing, reason: ''}]            | not empty
          suppress: [{rule: pdb-missing, reason: r, expires: 1/2/27}] | YYYY-MM-DD
          suppress: {rule: pdb-missing}                          | must be a list
          suppress: [{address: *.web}]                           | quote a value
          acceptGaps: [{input: aws}]                             | reason is missing
          acceptGaps: [{input: clusters, reason: r}]             | did you mean "cluster"
          customRules: [nowhere]                                 | does not exist
          version: 2                                             | upgrade preflight
          """)
  void refusesAMistakeWithItsLine(String line, String advice) {
    Preflight.Result result = demo.write(Config.FILE, "# ours\n" + line).run();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains(".preflight.yaml:2: ", advice);
  }

  @ParameterizedTest
  @CsvSource({
    ".preflight.yml, 2",
    "preflight.yaml, 2",
    ".Preflight.YAML, 2",
    ".pre-flight.yaml, 2",
    ".prefligth.yml, 2",
    "preflight.json, 1",
    "preflight-rbac.yaml, 1"
  })
  void aNearMissOfTheNameIsRefused(String name, int status) {
    Preflight.Result result = demo.write(name, "").run();

    assertThat(result.status()).isEqualTo(status);
    assertThat(result.err().contains(name + " is not read")).isEqualTo(status == 2);
    assertThat(demo.write(Config.FILE, "").run().status()).isEqualTo(1);
  }

  @Test
  void refusesAFileThatIsMissingOrEndless() {
    assertThat(demo.run("--config=absent.yaml").err()).contains("absent.yaml", "no such file");

    assertThat(demo.write(Config.FILE, "[".repeat(100_000)).run().status()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"module \"node_group\" {", "blue-mng = {", "version        = \"1.30\""})
  void aCommentAboveTheCallTheEntryOrTheLineSuppresses(String code) throws IOException {
    demo.replace("nodes.tf", code, IGNORE + "\n// and a second comment\n" + code);

    assertThat(ofRule(demo.report().path("findings"), PINNED)).isEmpty();
  }

  @Test
  void aCommentOnTheResourcesBlockSuppresses() throws IOException {
    String block = "resource \"aws_eks_node_group\" \"this\" {";
    demo.replace("modules/node-group/main.tf", block, block + " " + IGNORE);

    assertThat(demo.run().out()).contains("not tested yet", "modules/node-group/main.tf:");
    assertThat(ofRule(demo.report().path("findings"), PINNED)).isEmpty();
  }

  @Test
  void aCommentOnAnotherEntryMatchesNothing() throws IOException {
    JsonNode report = demo.replace("nodes.tf", "custom = {", "custom = { " + IGNORE).report();

    assertThat(ofRule(report.path("findings"), PINNED)).hasSize(1);
    assertThat(notices(report)).singleElement().asString().contains("nodes.tf:27", "nothing");
  }

  @Test
  void theWordsInsideAStringAreNoComment() throws IOException {
    demo.replace("nodes.tf", "blue-mng = {", "blue-mng = { note = \"" + IGNORE + "\"");

    assertThat(ofRule(demo.report().path("findings"), PINNED)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"pdb-mising why, did you mean", "pdb-missing, needs a reason", "'', needs a reason"})
  void refusesAMistypedComment(String words, String advice) {
    Preflight.Result result = demo.write("extra.tf", "\n# preflight:ignore " + words).run();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("extra.tf:2: ", advice);
  }

  @Test
  void aCommentMayNameARuleThatAnotherCommandRuns() {
    demo.write("extra.tf", IGNORE + "\n# preflight:ignore workload-fragile a test cluster\n");
    Preflight.Result ready =
        Preflight.run(
            "ready", "--state=fixtures/demo/state/cluster.json", "--source=" + demo.path(""));

    assertThat(List.of(ready, demo.command("verify"), demo.run()))
        .allSatisfy(it -> assertThat(it.status()).as(it.err()).isEqualTo(1));
    assertThat(ready.out()).doesNotContain("suppression of " + PINNED);
    assertThat(notices(demo.report())).singleElement().asString().contains(PINNED);
  }

  private Workspace suppress(String entry) {
    return demo.write(Config.FILE, "suppress:\n  - " + entry + "\n");
  }

  private static List<String> notices(JsonNode report) {
    return report.at("/plans/0/suppressionNotices").valueStream().map(JsonNode::asString).toList();
  }
}
