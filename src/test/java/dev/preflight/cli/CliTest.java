package dev.preflight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.testing.Case;
import dev.preflight.testing.Preflight;
import dev.preflight.testing.Preflight.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CliTest {
  private static final String PASSES = "fixtures/eks/upgrade-thumbprint-churn/plan.json";
  private static final String WARNS = "fixtures/demo/plan.json";
  private static final String BLOCKS = "fixtures/eks/cluster-replaced/plan.json";
  private static final String DEMO_STATE = "fixtures/demo/state/cluster.json";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    PASSES + ", warning, 0",
    WARNS + ", blocker, 0",
    WARNS + ", warning, 1",
    BLOCKS + ", blocker, 1",
    BLOCKS + ", never, 0"
  })
  void theExitStatusFollowsFailOn(String plan, String level, int status) {
    assertThat(Preflight.run(plan, "--offline", "--fail-on", level).status()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--offline | name a plan",
        "missing.json --offline | missing.json",
        WARNS + " --live --offline | --live cannot be combined",
        WARNS + " --live --state x.json | --state",
        WARNS + " --ofline | --offline",
        WARNS + " --offline --format pdf | --format",
        WARNS + " --offline --output report.html | F=FILE",
        WARNS + " --offline --output json=" + WARNS + " | is an input",
        "explain pdb-mising | did you mean \"pdb-missing\"",
        "snapshot " + WARNS + " | --out",
        "runbook " + WARNS + " --offline --format sarif | markdown"
      })
  void badUsageExitsTwoAndNamesTheCause(String line, String cause) {
    Result result = Preflight.run(line.split(" "));
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains(cause).doesNotContain("\tat ");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void standardInputGivesTheSameFindingsAsAFile() throws IOException {
    Result piped =
        Preflight.run(Files.readAllBytes(Path.of(BLOCKS)), "-", "--offline", "--format", "json");
    assertThat(rules(piped))
        .isNotEmpty()
        .isEqualTo(rules(Preflight.run(BLOCKS, "--offline", "--format", "json")));
  }

  @Test
  void oneRunFeedsSeveralFiles() {
    Path json = folder.resolve("new folder/report.json");
    Path html = folder.resolve("report.html");
    Result result =
        Preflight.run(WARNS, "--offline", "--output", "json=" + json, "--output", "html=" + html);
    assertThat(result.out()).contains("node-version-pinned");
    assertThat(json).content().contains("\"schemaVersion\"");
    assertThat(html).content().contains("Upgrade retail to 1.31");
  }

  @Test
  void severalPlansMakeOneReportAndEachTakesItsOwnState() {
    Result result = Preflight.run(WARNS, BLOCKS, "--state", DEMO_STATE, "--format", "json");
    assertThat(result.status()).isEqualTo(1);
    assertThat(rules(result))
        .contains("cluster-destroyed", "pdb-missing")
        .doesNotContain("state-mismatch");
  }

  @Test
  void aSnapshotOfStateFilesReplaysToTheSameFindings() {
    String snapshot = folder.resolve("snapshot.json").toString();
    assertThat(Preflight.run("snapshot", WARNS, "--state", DEMO_STATE, "-o", snapshot).status())
        .isZero();
    assertThat(findings(Preflight.run(WARNS, "--state", snapshot, "--format", "json")))
        .isEqualTo(findings(Preflight.run(WARNS, "--state", DEMO_STATE, "--format", "json")));
  }

  @Test
  void aSnapshotThatReadsNothingKeepsTheOldOne() throws IOException {
    Path snapshot = Files.writeString(folder.resolve("snapshot.json"), "old");
    assertThat(Preflight.run("snapshot", WARNS, "--offline", "-o", snapshot.toString()).err())
        .contains("left as it was");
    assertThat(snapshot).hasContent("old");
  }

  @Test
  void theProgramDescribesItself() {
    assertThat(Preflight.run("--help").out())
        .contains("--fail-on", "snapshot", "runbook", "Exit status");
    assertThat(Preflight.run("snapshot", "--help").out()).contains("--out");
    assertThat(Preflight.run("--version").out()).startsWith("preflight ");
    assertThat(Preflight.run("rules").out().lines()).hasSameSizeAs(Catalogue.ids());
    assertThat(Preflight.run("explain", "nodes-rolled").out()).startsWith("# nodes-rolled");
    assertThat(Preflight.run("completion").out())
        .contains("complete -F", "--fail-on", "nodes-rolled");
  }

  private static JsonNode findings(Result result) {
    return Case.json(result.out()).get("findings");
  }

  private static List<String> rules(Result result) {
    return findings(result).valueStream().map(finding -> finding.get("rule").asString()).toList();
  }

  @Test
  void anOptionBeforeTheCommandIsRefusedAndNotDropped() {
    Preflight.Result result =
        Preflight.run("--fail-on=never", "ready", "--state=fixtures/demo/state/cluster.json");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("put the command first", "preflight ready --help");
  }
}
