package dev.preflight.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.eks.rules.Variants;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.Draining;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Pace;
import dev.preflight.report.PlanReport;
import dev.preflight.report.PlanReports;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.runbook.Runbook;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import dev.preflight.testing.Reports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What it takes to add a platform: one class, and no edit to the program. */
class NewPlatformTest {
  /** A cluster with one pool, which is rolled when its version changes. */
  record Toy(Model model) implements Platform<Toy>, Analysis {
    @Override
    public Toy analyze(Plan plan, Facts facts) {
      Resource cluster = plan.ofType("toy_cluster").get(0);
      Resource pool = plan.ofType("toy_pool").get(0);
      Fact<ClusterState> state =
          new ClusterMatcher<Resource>(
                  facts,
                  List.of(cluster),
                  Resource::toString,
                  (it, listed) -> Evidence.NOTHING_AGAINST)
              .stateOf(cluster, "toy");
      List<Node> nodes =
          state.flatMap(ClusterState::nodes).known().orElseThrow().stream()
              .filter(it -> it.label("role").equals(Optional.of("general")))
              .toList();
      Function<Value, Optional<NodeShape>> shape =
          side ->
              Optional.of(
                  NodeShape.of("general", KubeVersion.of(side.get("version")), nodes.size()));
      Operation operation =
          !pool.changes("version")
              ? new Operation.Untouched()
              : new Operation.Roll(
                  List.of(Cause.change(Cause.Kind.VERSION, pool, "version")),
                  new Draining(Draining.PdbHandling.HONOURED, "Toy waits for each PDB."),
                  new Pace(1, 1, Pace.Style.REPLACE_BATCH, Duration.ZERO, Optional.empty()),
                  Optional.empty());
      NodeGroup group =
          NodeGroup.of(
                  pool.address(),
                  "general",
                  shape.apply(pool.before()),
                  shape.apply(pool.after()),
                  operation,
                  nodes)
              .selectedBy("role");
      return new Toy(
          Model.of(
              List.of(
                  Cluster.of(
                      cluster,
                      "toy",
                      "Toy",
                      new ControlPlane(
                          KubeVersion.of(cluster.before().get("version")),
                          KubeVersion.of(cluster.after().get("version")),
                          Optional.of(AttributeRef.of(cluster, "version")),
                          false,
                          List.of()),
                      List.of(group),
                      state))));
    }

    @Override
    public Needs needs() {
      return Needs.NONE;
    }
  }

  private static PlanAnalysis upgrading(String cluster, String pool) {
    Case toy =
        Variants.without(Case.of("drain/roll-pdb-arithmetic"), ".*")
            .add(
                "toy_cluster.main",
                "{\"version\": \"1.34\"}",
                Edits.json("{'version': '%s'}", cluster),
                "update")
            .add(
                "toy_pool.general",
                "{\"version\": \"1.34\"}",
                Edits.json("{'version': '%s'}", pool),
                "update");
    return new PlanAnalysis(
        List.of(new Toy(Model.EMPTY)), toy.plan(), toy.analysis().shared().facts());
  }

  @Test
  void itsDrainIsRehearsed() {
    assertThat(
            Checked.by(upgrading("1.35", "1.35").checks()).of("pdb-blocks-drain", Severity.BLOCKER))
        .flatMap(Finding::workloads)
        .contains(new WorkloadId("max-0", "Deployment", "web"));
  }

  @Test
  void itsVersionsAreChecked() {
    Checked.by(upgrading("1.36", "1.36").checks()).only("version-skipped", Severity.BLOCKER);
    Checked.by(upgrading("1.35", "1.36").checks()).only("version-skew", Severity.BLOCKER);
  }

  @Test
  void itGetsARunbook(@TempDir Path code) throws IOException {
    Files.writeString(
        code.resolve("main.tf"),
        """
        resource "toy_cluster" "main" {
          version = "1.35"
        }

        resource "toy_pool" "general" {
          version = "1.35"
        }
        """);
    PlanAnalysis analysis = upgrading("1.35", "1.35");
    PlanReport report = Reports.of(analysis, code, EnumSet.allOf(PlanReports.Extra.class));
    assertThat(report.faults()).isEmpty();
    assertThat(report.runbook().procedures())
        .flatMap(Runbook.Procedure::steps)
        .map(Runbook.Step::title)
        .anyMatch(title -> title.contains("Control plane to 1.35"))
        .anyMatch(title -> title.contains("general"));
  }
}
