package dev.preflight.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.report.render.Format;
import dev.preflight.report.render.Terminal;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Reports;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IdAndClusterTest {
  private static final String TWO = "eks/two-clusters-one-upgraded";

  @Test
  void anIdSurvivesOtherFindingsComingAndGoing() {
    Map<String, String> offline = ids(Case.of("demo").withoutState().report());
    Map<String, String> withState = ids(Case.of("demo").report());

    assertThat(withState).hasSizeGreaterThan(offline.size()).containsAllEntriesOf(offline);
    assertThat(withState.values()).doesNotHaveDuplicates();
  }

  @Test
  void plansOfOneRootKeepTheirIdsWhateverTheirOrder() {
    assertThat(twice("a.json", "b.json").findings())
        .extracting(Reported::id)
        .doesNotHaveDuplicates();
    assertThat(twice("a.json", "b.json").plans().get(0).findings())
        .isEqualTo(twice("b.json", "a.json").plans().get(1).findings());
  }

  @Test
  void aRoleBelongsToTheClusterWhoseIssuerItTrusts() {
    Report report = withSecondCluster("eks/trust-change-under-churn", "other").report();

    assertThat(report.plans().get(0).owners().clusters())
        .containsExactlyInAnyOrder("shop", "other");
    assertThat(report.findings())
        .anyMatch(it -> it.finding().rule().equals("irsa-trust-lost"))
        .allMatch(it -> it.clusters().equals(List.of("shop")));
  }

  @Test
  void namesakesAreToldApartByTheirAddresses() {
    Case plan =
        Case.of("eks/cluster-replaced")
            .add(
                "module.west.aws_eks_cluster.this",
                "null",
                "{\"name\": \"shop\", \"region\": \"us-west-1\"}",
                "create");

    assertThat(plan.report().findings(Severity.BLOCKER))
        .flatExtracting(Reported::clusters)
        .containsExactly("shop (aws_eks_cluster.main)");
  }

  @ParameterizedTest
  @EnumSource
  void everyFormatHasTheIdAndWithSeveralClustersTheCluster(Format format) {
    Report report = withSecondCluster("eks/al2-to-1-33", "other").report();
    String output = format.render(report, Terminal.PLAIN);

    assertThat(output)
        .contains(report.findings().get(0).id())
        .containsPattern("(?i)(cluster\\W{1,5}|\"owner\">)ledger");
  }

  @ParameterizedTest
  @EnumSource(names = {"TEXT", "MARKDOWN", "HTML"})
  void severalPlansStartWithAVerdictEachTheWorstFirst(Format format) {
    Report report =
        new Report(
            PlanReports.of(
                List.of(subject(TWO, "calm.json"), subject("eks/al2-to-1-33", "blocked.json")),
                Set.of()));

    String output = format.render(report, Terminal.PLAIN).replaceAll("(?s)<select.*</select>", "");
    assertThat(output.substring(0, output.indexOf("nodes-rolled")))
        .containsSubsequence("blocked.json", "1 blocker", "calm.json");
  }

  private static Case withSecondCluster(String fixture, String name) {
    String values = "{\"name\": \"" + name + "\", \"version\": \"1.33\"}";
    return Case.of(fixture).add("aws_eks_cluster.second", values, values, "no-op");
  }

  private static Map<String, String> ids(Report report) {
    return report.findings().stream()
        .collect(
            Collectors.toMap(it -> it.finding().rule() + it.finding().address(), Reported::id));
  }

  private static Report twice(String first, String second) {
    return new Report(PlanReports.of(List.of(subject(TWO, first), subject(TWO, second)), Set.of()));
  }

  private static PlanReports.Subject subject(String fixture, String name) {
    return Reports.subject(name, Case.of(fixture).analysis(), Path.of("fixtures", fixture, "tf"));
  }
}
