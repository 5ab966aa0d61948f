package dev.preflight.runbook;

import static dev.preflight.runbook.Advice.changed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.report.render.Format;
import dev.preflight.report.render.Terminal;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class FixesTest {
  private static final String LEDGER = "maxUnavailable: 1, and remove any minAvailable";
  private static final String WEB = "aws_eks_node_group.web";

  private static Fixes fixes(Case variant) {
    return variant.report().plans().get(0).fixes();
  }

  private static Case stalled() {
    return Case.of("drain/roll-pdb-arithmetic");
  }

  @Test
  void anEditThatWouldBringABlockerIsNotOffered() {
    Fixes fixes = fixes(Case.of("demo"));

    assertThat(fixes.now().diff().isEmpty()).isTrue();
    assertThat(fixes.left())
        .anyMatch(
            it ->
                it.startsWith("node-version-pinned")
                    && it.contains("stalls at orders/StatefulSet/orders-mysql"));
    assertThat(changed(fixes(Case.of("demo").withoutState()).now().diff().text()))
        .containsExactly("-version = \"1.30\"", "+version = \"1.31\"");
  }

  @Test
  void whatNeedsAnEarlierApplyIsKeptOutOfTheDiff(@TempDir Path root) throws IOException {
    Workspace demo = new Workspace(root, "demo");
    String code = Files.readString(demo.path("nodes.tf"));

    assertThat(demo.command("fix").out().lines())
        .allMatch(it -> it.startsWith("# "))
        .anyMatch(it -> it.contains("In an earlier apply"));
    assertThat(changed(demo.command("fix", "--earlier").out()))
        .contains("+update_strategy = each.key == \"initial\" ? \"MINIMAL\" : null");
    assertThat(demo.path("nodes.tf")).hasContent(code);
  }

  @Test
  void createBeforeDestroyIsNotAddedToABlockThatMakesOtherGroups() {
    assertThat(fixes(Case.of("eks/instance-types-destroy-first")).left())
        .anyMatch(
            it ->
                it.contains("create_before_destroy")
                    && it.contains("would also change module.node_group[\"custom\"]"));
  }

  @Test
  void aProviderWithoutUpdateStrategyIsNotOfferedIt() {
    Case old =
        Case.of("joined/ips-roll-short")
            .standing(WEB, "/update_config", "[{\"max_unavailable\": 1}]");

    assertThat(fixes(Case.of("joined/ips-roll-short")).earlier().diff().text()).contains("MINIMAL");
    assertThat(fixes(old).earlier().diff().isEmpty()).isTrue();
    assertThat(old.check().only("subnet-ips-exhausted", Severity.BLOCKER).fix())
        .startsWith("upgrade the AWS provider");
  }

  @Test
  void theFindingTheRunbookAndTheManifestsGiveOneEditForAPdb() {
    Case variant = stalled();
    List<String> points =
        Advice.step(Advice.sequence(variant), "Prepare the Pod").action().points();
    String advice =
        variant.check().of("pdb-blocks-drain").stream()
            .map(Finding::fix)
            .collect(Collectors.joining("\n"));
    String manifests = String.join("\n", fixes(variant).manifests());

    assertThat(points)
        .filteredOn(it -> it.startsWith("In PDB "))
        .isNotEmpty()
        .allSatisfy(
            point -> {
              String[] parts = point.split("^In PDB |/|, set |, and remove ", -1);
              assertThat(advice).contains(parts[3]);
              assertThat(manifests)
                  .containsPattern(
                      "name: \"%s\"\n  namespace: \"%s\"\nspec:\n(.*\n)?  %s\n"
                          .formatted(parts[2], parts[1], parts[3]));
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {"annotations": {"meta.helm.sh/release-name": "db", "meta.helm.sh/release-namespace": "ops"}} | the Helm release ops/db
      {"ownerReferences": [{"apiVersion": "x.io/v1", "kind": "Cluster", "name": "db"}]}             | Cluster db
      """)
  void aPdbThatSomethingElseOwnsIsNamedAndNotWritten(String metadata, String owner) {
    Fixes fixes =
        fixes(
            stalled()
                .editEach(
                    "PodDisruptionBudget",
                    pdb ->
                        pdb.withObjectProperty("metadata")
                            .setAll((ObjectNode) Case.json(metadata))));

    assertThat(fixes.manifests()).isEmpty();
    assertThat(fixes.left())
        .anyMatch(it -> it.contains("belongs to " + owner) && it.contains(LEDGER));
  }

  @Test
  void theCommentCarriesTheDiffFolded() {
    assertThat(
            Format.MARKDOWN.render(Case.of("eks/renamed-without-moved").report(), Terminal.PLAIN))
        .containsSubsequence(
            "<details><summary>The edits that clear findings", "```diff", "+moved {", "</details>");
  }

  @Test
  void theCommentsDiffOfCrlfCodeSaysHowItApplies(@TempDir Path root) throws IOException {
    assertThat(
            new Workspace(root, "demo")
                .replace("nodes.tf", "\n", "\r\n")
                .run("--format=markdown")
                .out())
        .contains("`git apply --ignore-whitespace`")
        .doesNotContain("\\u{d}");
  }

  @Test
  void twoWorkloadsOfOneNameGetAPdbEach() {
    Case namesakes =
        Case.of("drain/roll-no-pdb")
            .addObject(
                """
                {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "web", "namespace": "spread"},
                 "spec": {"replicas": 3, "selector": {"matchLabels": {"app": "db"}},
                   "template": {"metadata": {"labels": {"app": "db"}}, "spec": {"containers": [{"name": "db"}]}}}}""")
            .editEach(
                "Pod",
                pod -> {
                  ObjectNode metadata = pod.withObjectProperty("metadata");
                  if (metadata.path("namespace").asString().equals("two-nodes")) {
                    metadata.put("namespace", "spread").putObject("labels").put("app", "db");
                    ((ObjectNode) metadata.at("/ownerReferences/0"))
                        .put("kind", "StatefulSet")
                        .put("name", "web");
                  }
                });

    assertThat(String.join("\n", fixes(namesakes).manifests()))
        .containsOnlyOnce("name: \"web\"\n  namespace: \"spread\"")
        .containsOnlyOnce("name: \"web-statefulset\"\n  namespace: \"spread\"");
  }

  @Test
  void manifestsNeverReplaceAnInput(@TempDir Path root) throws IOException {
    Workspace demo = new Workspace(root, "demo");

    assertThat(demo.command("fix", "--manifests", demo.path("nodes.tf").toString()).err())
        .contains("is an input of this run");
  }
}
