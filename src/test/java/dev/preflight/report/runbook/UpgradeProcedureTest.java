package dev.preflight.report.runbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.report.render.Format;
import dev.preflight.report.render.Terminal;
import dev.preflight.testing.Case;
import java.util.List;
import org.approvaltests.Approvals;
import org.junit.jupiter.api.Test;

class UpgradeProcedureTest {
  private static final String CLUSTER = "aws_eks_cluster.main";

  private static List<String> titles(Case given) {
    return given.report().plans().get(0).runbook().procedures().stream()
        .filter(procedure -> procedure.title().startsWith("Upgrade"))
        .flatMap(procedure -> procedure.steps().stream())
        .map(Runbook.Step::title)
        .toList();
  }

  @Test
  void theDemo() {
    assertThat(Case.of("demo").check().alarms())
        .containsExactlyInAnyOrder(
            "subnet-ips-exhausted", "pdb-missing", "node-version-pinned", "node-ami-pinned");
    Approvals.verify(Format.MARKDOWN.renderRunbook(Case.of("demo").report(), Terminal.PLAIN));
  }

  @Test
  void aJumpBecomesOneRoundAMinor() {
    assertThat(
            titles(
                Case.of("eks/a-upgrade-thumbprint-churn").after(CLUSTER, "/version", "\"1.29\"")))
        .containsSubsequence(
            "Control plane to 1.28",
            "Add-ons for 1.28",
            "Nodes of general to 1.28",
            "Control plane to 1.29",
            "Add-ons for 1.29",
            "Nodes of general to 1.29");
  }

  @Test
  void aStrategyThatComesTooLateGoesInAnEarlierApply() {
    assertThat(titles(Case.of("joined/ips-minimal-set-too-late")))
        .containsSubsequence(
            "Fix subnet-ips-exhausted first",
            "Apply the settings that the upgrade needs",
            "Note what is healthy now");
  }

  @Test
  void aPlanThatRaisesNothingHasNoUpgrade() {
    assertThat(titles(Case.of("eks/p-user-data-forced-roll"))).isEmpty();
  }

  @Test
  void aHostileNameStaysOneWord() {
    assertThat(Shell.command("kubectl", "a'; rm -rf $HOME"))
        .isEqualTo("kubectl 'a'\\''; rm -rf $HOME'");
  }
}
