package dev.preflight.runbook;

import static dev.preflight.runbook.Advice.changed;
import static dev.preflight.runbook.Advice.commands;
import static dev.preflight.runbook.Advice.procedures;
import static dev.preflight.runbook.Advice.sequence;
import static dev.preflight.runbook.Advice.step;
import static dev.preflight.runbook.Advice.titles;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.io.Shell;
import dev.preflight.report.render.Format;
import dev.preflight.report.render.Terminal;
import dev.preflight.runbook.Runbook.Procedure;
import dev.preflight.runbook.Runbook.Step;
import dev.preflight.testing.Case;
import dev.preflight.testing.Preflight;
import dev.preflight.testing.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SequenceTest {
  private static final String UPGRADE = "eks/upgrade-thumbprint-churn";
  private static final String CLUSTER = "aws_eks_cluster.main";

  @Test
  void theDemo() throws IOException {
    Advice.assertRunbook("demo");
  }

  @Test
  void whatTheAddedRollsRunIntoComesFirstAndOnlyThatPassesTheCheck() {
    Procedure runbook = sequence(Case.of("demo"));

    assertThat(runbook.steps().get(0).action().points())
        .anyMatch(
            it ->
                it.contains("Nodes of \"custom\"") && it.contains("checkout/Deployment/checkout"));
    assertThat(commands(step(runbook, "Prepare the Pod").action()))
        .contains("patch pdb/orders-mysql", "create pdb ui");
    assertThat(commands(step(runbook, "Nodes of \"custom\"").action()))
        .contains(
            "--live --fail-on=warning", "--accept=workload-outage=checkout/Deployment/checkout")
        .doesNotContain("orders", "-target");
    assertThat(commands(step(runbook, "Nodes of \"initial\"").action()))
        .doesNotContain("workload-outage");
  }

  @Test
  void aNodeGroupWithNoAmiForTheVersionIsReplaced() {
    Procedure runbook = sequence(Case.of("eks/al2-to-1-33"));

    assertThat(changed(step(runbook, "Add \"legacy-green\"")))
        .contains(
            "+ami_type = \"AL2023_x86_64_STANDARD\"", "+version = aws_eks_cluster.main.version");
    assertThat(step(runbook, "Add ").action().text()).contains("bootstrap.sh");
  }

  @Test
  void aJumpBecomesOneRoundAMinor() {
    assertThat(
            titles(
                Case.of(UPGRADE)
                    .after(CLUSTER, "/version", "\"1.29\"")
                    .after("aws_eks_node_group.general", "/version", "\"1.29\"")))
        .containsSubsequence(
            "Control plane to 1.28",
            "Nodes of \"general\" to 1.28",
            "Control plane to 1.29",
            "Nodes of \"general\" to 1.29");
  }

  @Test
  void aStrategyThatComesTooLateGoesInAnEarlierApplyWhoseCheckCanPass() {
    Procedure runbook = sequence(Case.of("joined/ips-minimal-set-too-late"));

    assertThat(runbook.steps())
        .extracting(Step::title)
        .containsExactly(
            "Note what is healthy now", "Set how \"web\" rolls", "Nodes of \"web\" to 1.33");
    assertThat(changed(runbook.steps().get(1)))
        .containsExactly("-web_version = \"1.33\"", "+web_version = \"1.32\"");
    assertThat(commands(runbook.steps().get(1).action())).contains("--expect=none");
  }

  @Test
  void aFixThatMustComeFirstIsAppliedWithTheVersionHeld() {
    Step first =
        step(sequence(Case.of("eks/identity-provider-own-issuer")), "Apply what has to come first");

    assertThat(changed(first))
        .contains(
            "-resource \"aws_eks_identity_provider_config\" \"self\" {",
            "+cluster_version = \"1.29\"");
    assertThat(commands(first.action())).contains("terraform apply");
  }

  @Test
  void aGroupThatStopsShortOfTheControlPlaneIsNotTakenFurther() {
    assertThat(
            titles(
                Case.of(UPGRADE)
                    .before(CLUSTER, "/version", "\"1.29\"")
                    .after(CLUSTER, "/version", "\"1.29\"")))
        .contains("Nodes of \"general\" to 1.28")
        .doesNotContain("Nodes of \"general\" to 1.29");
  }

  @Test
  void aGroupThatWouldPassTheControlPlaneIsStoppedFirst() {
    assertThat(
            sequence(Case.of(UPGRADE).after(CLUSTER, "/version", "\"1.27\""))
                .steps()
                .get(0)
                .action()
                .points())
        .anyMatch(it -> it.startsWith("Blocker version-skew"));
  }

  @Test
  void aFindingOutsideTheClusterItselfIsSettledFirstToo() {
    String role = "aws_iam_role.app[\"orders\"]";
    Case given = Case.of(UPGRADE).actions(role, "delete");
    given.change(role).putNull("after");
    Procedure runbook = sequence(given);

    assertThat(runbook.steps().get(0).action().points())
        .anyMatch(it -> it.startsWith("Warning irsa-role-replaced"));
    assertThat(commands(step(runbook, "Control plane").action()))
        .contains("--accept=irsa-role-replaced=");
  }

  @Test
  void theDefaultPoolIsHeldWhileItsControlPlaneMoves() {
    Procedure runbook = sequence(Case.of("aks/upgrade-flat-surge-does-not-fit"));

    assertThat(changed(step(runbook, "Control plane")))
        .filteredOn(it -> it.startsWith("+"))
        .containsExactly("+orchestrator_version = \"1.35\"", "+orchestrator_version = \"1.35\"");
    assertThat(commands(step(runbook, "Control plane").action()))
        .contains("--expect=control-plane")
        .doesNotContain("--expect=azurerm");
    assertThat(changed(step(runbook, "Set how \"platform\""))).contains("+max_unavailable = \"1\"");
  }

  @Test
  void aBlockedPlanWithNoProcedurePointsToItsFindings() {
    assertThat(
            Format.TEXT.renderRunbook(
                Case.of(UPGRADE).actions(CLUSTER, "delete", "create").report(), Terminal.PLAIN))
        .contains("cluster-destroyed")
        .doesNotContain("no special order");
  }

  @Test
  void aGroupThatOnlyChangesItsAddressIsNotRetired() {
    assertThat(procedures(Case.of("eks/renamed-without-moved"))).isEmpty();
  }

  @Test
  void theNewGroupIsASiblingEntryAndOnlyTheOldEntryGoes() {
    Procedure runbook = sequence(Case.of("eks/instance-types-destroy-first"));

    assertThat(changed(step(runbook, "Add ")))
        .contains("+blue-mng-green = {", "+subnet_ids = [aws_subnet.private[\"a\"].id]")
        .noneMatch(it -> it.contains("resource "));
    assertThat(changed(step(runbook, "Delete "))).startsWith("-blue-mng = {").hasSize(8);
  }

  @Test
  void aGroupThatThePlanDropsIsPutBackAndItsSuccessorInheritsItsPlacement() {
    assertThat(changed(step(sequence(Case.of("eks/blue-green-missing-taint-and-label")), "Add ")))
        .contains("+blue-mng = {", "+version = \"1.30\"")
        .filteredOn(it -> it.equals("+labels = { type = \"OrdersMNG\" }"))
        .hasSize(2);
  }

  @Test
  void aChangeOfUserDataIsHeldByTheTemplatesVersionAndNeverPrinted() {
    assertThat(changed(step(sequence(Case.of("eks/user-data-forced-roll")), "Add ")))
        .contains("+launch_template_version = each.key == \"custom\" ? \"1\" : null")
        .noneMatch(it -> it.contains("NodeConfig"));
  }

  @Test
  void theAlternativeKeepsTheNewGroupOutOfAFullSubnet(@TempDir Path root) throws IOException {
    String runbook =
        new Workspace(root, "demo").command("runbook", "--alternative", "--context=prod").out();

    assertThat(runbook)
        .contains(
            "Add \"initial-green\" beside \"initial\"",
            "kubectl --context=prod cordon",
            "--fail-on=warning --context=prod")
        .containsPattern(
            "\\+ +subnet_ids += \\[aws_subnet.private\\[\"[ac]\"].id, aws_subnet.private\\[\"[ac]\"].id]");
  }

  @Test
  void everyCommandGoesToTheClusterAndAccountThatWereRead(@TempDir Path root) throws IOException {
    String kubeadm =
        new Workspace(root.resolve("kubeadm"), "kubeadm/all-nodes-moved")
            .command("runbook", "--context=lab")
            .out();
    String eks =
        new Workspace(root.resolve("eks"), "demo")
            .command("runbook", "--profile=prod", "--region=eu-west-1")
            .out();

    assertThat(kubeadm)
        .contains("kubectl --context=lab drain", "| kubectl --context=lab replace")
        .doesNotContainPattern("kubectl (?!--context=lab)");
    assertThat(eks)
        .contains("aws --profile=prod ")
        .doesNotContainPattern("aws (ec2|eks)|aws .*--region.*--region");
  }

  @Test
  void aVariableThatNoFileHoldsIsAskedFor() {
    Case plan =
        Case.of("demo").editPlan(it -> it.withObject("/variables/team").put("value", "web"));
    assertThat(sequence(plan).summary()).contains("Give each plan var.team as you did this one");
  }

  @Test
  void aPlanOfOpenTofuIsAppliedWithOpenTofu() {
    Case tofu =
        Case.of("demo")
            .editPlan(
                plan ->
                    plan.put("terraform_version", "1.7.3")
                        .without("complete")
                        .withObject("/configuration/provider_config/aws")
                        .put("full_name", "registry.opentofu.org/hashicorp/aws"));

    assertThat(commands(step(sequence(tofu), "Control plane").action()))
        .contains("tofu plan -out=tfplan", "tofu apply tfplan")
        .doesNotContain("terraform ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "markdown", "html"})
  void codeWithCrlfShowsTheSamePatches(String format, @TempDir Path root) throws IOException {
    Workspace demo = new Workspace(root, "demo");
    String clean = demo.command("runbook", "--format=" + format).out();
    demo.replace("nodes.tf", "\n", "\r\n");

    assertThat(demo.command("runbook", "--format=" + format).out()).isEqualTo(clean);
  }

  @Test
  void patchesAreSavedUnderTheirStepsNumbersAndNeverAmongOlderOnes(@TempDir Path root)
      throws IOException {
    Workspace demo = new Workspace(root, "demo");

    assertThat(demo.command("runbook", "--patches", demo.path("steps").toString()).status())
        .isZero();
    assertThat(demo.path("steps").toFile().list())
        .containsExactlyInAnyOrder("04.patch", "05.patch", "07.patch", "08.patch");
    assertThat(demo.command("runbook", "--patches", demo.path("steps").toString()).err())
        .contains("holds patches already");
  }

  @Test
  void withoutTheCodeEachEditIsSaidInWords(@TempDir Path root) {
    assertThat(
            Preflight.run(
                    "runbook",
                    "fixtures/" + UPGRADE + "/plan.json",
                    "--offline",
                    "--source",
                    root.toString())
                .out())
        .contains(
            "By hand, set version of aws_eks_node_group.general to 1.27",
            "By hand, undo the earlier edit");
  }

  @Test
  void aHostileNameStaysOneWord() {
    assertThat(Shell.command("kubectl", "a'; rm -rf $HOME"))
        .isEqualTo("kubectl 'a'\\''; rm -rf $HOME'");
  }
}
