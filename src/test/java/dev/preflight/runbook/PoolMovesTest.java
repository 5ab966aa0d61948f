package dev.preflight.runbook;

import static dev.preflight.aks.AksCases.GREEN;
import static dev.preflight.aks.AksCases.POOL;
import static dev.preflight.aks.AksCases.rolling;
import static dev.preflight.aks.AksCases.steady;
import static dev.preflight.aks.AksCases.steadyWithState;
import static dev.preflight.aks.AksCases.tight;
import static dev.preflight.runbook.Advice.changed;
import static dev.preflight.runbook.Advice.commands;
import static dev.preflight.runbook.Advice.procedures;
import static dev.preflight.runbook.Advice.sequence;
import static dev.preflight.runbook.Advice.step;
import static dev.preflight.runbook.Advice.titles;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aks.AksCases;
import dev.preflight.report.render.Format;
import dev.preflight.report.render.Terminal;
import dev.preflight.runbook.Runbook.Procedure;
import dev.preflight.testing.Case;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolMovesTest {
  private static List<String> row(Procedure procedure, String label) {
    return procedure.comparison().orElseThrow().rows().stream()
        .filter(row -> row.label().equals(label))
        .findFirst()
        .orElseThrow()
        .cells();
  }

  @ParameterizedTest
  @CsvSource({
    "double-memory, node-pool-rotated, blue/green.",
    "keep-old-nodes, subnet-ips-exhausted, in place"
  })
  void story(String fixture, String rule, String recommendation) throws IOException {
    Case story = Case.of("aks/" + fixture);
    String runbook = Format.MARKDOWN.renderRunbook(story.report(), Terminal.PLAIN);

    assertThat(story.check().alarms()).contains(rule);
    assertThat(runbook)
        .contains("Recommended for \"platform\": " + recommendation, "pdb/ledger")
        .doesNotContain("pdb/search");
    Advice.assertRunbook("aks/" + fixture);
  }

  @Test
  void aPlanThatMovesNoPodHasNoProcedure() {
    assertThat(procedures(steady().after(POOL, "/node_count", "5"))).isEmpty();
    assertThat(
            procedures(
                AksCases.withPool(steady(), GREEN, "gpu", "create")
                    .after(GREEN, "/node_labels", "{}")))
        .isEmpty();
  }

  @Test
  void aRollThatFitsStaysInPlace() {
    Procedure procedure =
        sequence(
            rolling(steady())
                .standing(
                    POOL,
                    "/upgrade_settings",
                    "[{\"max_surge\": \"2\", \"node_soak_duration_in_minutes\": 10}]"));

    assertThat(procedure.summary()).contains("\"platform\": in place");
    assertThat(row(procedure, "Extra nodes")).containsExactly("2", "4");
    assertThat(row(procedure, "Least duration").get(0))
        .isEqualTo("2 batches, with 20 min of pauses");
    assertThat(row(procedure, "Fits")).allMatch(cell -> cell.contains("unchecked"));
  }

  @Test
  void aNewPoolOnAVersionThatTheOldOneCannotGoBackToGetsItsSteps() {
    Case green =
        AksCases.withPool(steady(), GREEN, "platformg", "create")
            .after(GREEN, "/orchestrator_version", "\"1.31\"");

    assertThat(titles(green)).contains("Add \"platformg\" beside \"platform\"");
  }

  @Test
  void whenNeitherFitsRoomComesFirst() {
    assertThat(sequence(tight().after(POOL, "/max_pods", "40")).steps().get(0).action().points())
        .anyMatch(it -> it.startsWith("Blocker subnet-ips-exhausted"));
  }

  @Test
  void aRefusedRotationStillGetsItsSteps() {
    assertThat(
            titles(
                Case.of("aks/double-memory").after(POOL, "/temporary_name_for_rotation", "null")))
        .contains("Add \"platformg\" beside \"platform\"");
  }

  @Test
  void autoscalingIsTurnedOffByACommandThatHasAWayBack() {
    Runbook.Step cordon =
        step(
            sequence(
                Case.of("aks/double-memory")
                    .standing(POOL, "/auto_scaling_enabled", "true")
                    .standing(POOL, "/min_count", "2")
                    .standing(POOL, "/max_count", "9")),
            "Cordon");

    assertThat(commands(cordon.action()))
        .startsWith("az aks nodepool update")
        .contains("--name=platform --disable-cluster-autoscaler");
    assertThat(commands(cordon.wayBack()))
        .contains("--enable-cluster-autoscaler --min-count=2 --max-count=9");
  }

  @Test
  void aDeleteIsPrecededByADrainAndByAHomeForEveryPod() {
    Case variant = steadyWithState().after(POOL, "", "null").actions(POOL, "delete");

    assertThat(String.join("\n", sequence(variant).steps().get(0).action().points()))
        .contains("Blocker", "shop/StatefulSet/ledger");
    assertThat(titles(variant))
        .containsSubsequence("Cordon \"platform\"", "Drain \"platform\"", "Delete \"platform\"");
  }

  @Test
  void podsThatSelectThePoolByNameMustChangeFirst() {
    String selector = "kubernetes.azure.com/agentpool";
    Case variant =
        Case.of("aks/double-memory")
            .editEach("Pod", pod -> pod.withObject("/spec/nodeSelector").put(selector, "platform"))
            .editEach(
                "StatefulSet",
                set ->
                    set.withObject("/spec/template/spec/nodeSelector").put(selector, "platform"));

    assertThat(sequence(variant).steps().get(0).action().points())
        .anyMatch(it -> it.startsWith("Blocker") && it.contains("Drain \"platform\""));
  }

  @Test
  void valuesStayValuesInHclAndInTheShell() {
    Procedure runbook =
        sequence(
            Case.of("aks/double-memory").withoutState().standing(POOL, "/name", "\"a'; ${x}\""));

    assertThat(changed(step(runbook, "Add"))).contains("+name = \"axg\"");
    assertThat(commands(step(runbook, "Cordon").action()))
        .contains("kubectl cordon '--selector=kubernetes.azure.com/agentpool=a'\\''; ${x}'");
  }

  @Test
  void aSensitiveValueIsLeftForTheUserToWrite() {
    Case variant =
        Case.of("aks/double-memory")
            .before(POOL, "/node_labels", "{\"key\": \"s3\\\"cr3t-value\"}");
    variant
        .change(POOL)
        .withObjectProperty("before_sensitive")
        .putObject("node_labels")
        .put("key", true);

    assertThat(step(sequence(variant), "Add").action().toString())
        .contains("By hand, set node_labels")
        .doesNotContain("cr3t");
  }

  @Test
  void theDefaultPoolIsRebuiltEmptyBehindAStandInThatKeepsItsVariables() {
    Procedure runbook =
        sequence(
            steady()
                .after(AksCases.CLUSTER, AksCases.DEFAULT_POOL + "vm_size", "\"Standard_D8s_v5\""));

    assertThat(runbook.steps())
        .extracting(Runbook.Step::title)
        .endsWith(
            "Add \"systemg\" beside \"system\"",
            "Cordon \"system\"",
            "Drain \"system\"",
            "Rebuild \"system\"",
            "Drain \"systemg\"",
            "Delete \"systemg\"");
    assertThat(changed(step(runbook, "Add")))
        .contains(
            "+mode = \"System\"",
            "+node_taints = [\"CriticalAddonsOnly=true:NoSchedule\"]",
            "+orchestrator_version = var.kubernetes_version")
        .noneMatch(it -> it.contains("only_critical_addons_enabled"));
    assertThat(commands(step(runbook, "Delete").action()))
        .contains(
            "--expect=azurerm_kubernetes_cluster_node_pool.main_stand_in",
            "--accept=nodes-destroyed=");
  }

  @Test
  void aPoolWithNoStepOfItsOwnIsExpectedInTheFirstApply() {
    Case variant =
        AksCases.withPool(Case.of("aks/double-memory"), GREEN, "idle", "delete")
            .after(GREEN, "", "null")
            .before(GREEN, "/node_count", "0");

    assertThat(commands(step(sequence(variant), "Add").action())).contains("--expect=" + GREEN);
  }
}
