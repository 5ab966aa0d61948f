package dev.preflight.aks;

import static dev.preflight.aks.AksCases.CLUSTER;
import static dev.preflight.aks.AksCases.CLUSTER_ID;
import static dev.preflight.aks.AksCases.POOL;
import static dev.preflight.aks.AksCases.steady;
import static dev.preflight.aks.AksCases.steadyWithState;
import static dev.preflight.aks.AksCases.tight;
import static dev.preflight.aks.AksCases.unknown;
import static dev.preflight.aks.AksCases.without;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.azure.client.MockArm;
import dev.preflight.fact.Facts;
import dev.preflight.model.AttributeRef;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.plan.ResourceAddress;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The resources here have the shapes that Azure's two AKS modules give them. */
class AzapiTest {
  private static final String TYPE = "Microsoft.ContainerService/managedClusters";
  private static final String PATCH = "azapi_update_resource.version";
  private static final String OWN_POOL = "azapi_resource.pool";

  private static String patch(String pool, String body) {
    return "{\"type\": \"%s@2025-09-01\", \"resource_id\": \"%s\", \"body\": %s}"
        .formatted(
            pool.isEmpty() ? TYPE : TYPE + "/agentPools",
            pool.isEmpty() ? CLUSTER_ID : CLUSTER_ID + "/agentPools/" + pool,
            body);
  }

  private static String body(String property, String value) {
    return "{\"properties\": {\"%s\": \"%s\"}}".formatted(property, value);
  }

  private static Case upgradedTo(String version) {
    return steady()
        .add(
            PATCH,
            patch("", body("kubernetesVersion", "1.35")),
            patch("", body("kubernetesVersion", version)),
            "delete",
            "create");
  }

  /** A cluster and a pool that azapi declares, as the verified module does. */
  private static Case declared() {
    String cluster =
        """
        {"type": "%s@2026-03-01", "id": "%s", "name": "aks-shop-prod", "location": "Korea Central",
         "output": {"properties": {"currentKubernetesVersion": "1.35.2"}},
         "body": {"properties": {"kubernetesVersion": "1.33", "networkProfile": {"networkPlugin": "azure"},
           "agentPoolProfiles": [{"name": "system", "mode": "System", "count": 3, "maxPods": 30,
             "orchestratorVersion": "1.35", "vnetSubnetID": "%s"}]}}}
        """
            .formatted(TYPE, CLUSTER_ID, MockArm.SUBNET);
    String pool =
        """
        {"type": "%s/agentpools@2026-03-01", "parent_id": "%s", "name": "apps",
         "body": {"properties": {"count": 4, "maxPods": 30, "vmSize": "Standard_D4s_v5",
           "orchestratorVersion": "1.35", "upgradeSettings": {"maxSurge": "2"}}}}
        """
            .formatted(TYPE, CLUSTER_ID);
    return without(without(tight(), CLUSTER), POOL)
        .add("azapi_resource.cluster", cluster, cluster, "no-op")
        .add(OWN_POOL, pool, pool, "no-op");
  }

  @Test
  void aReplacedPatchUpgradesTheControlPlaneAndDestroysNothing() {
    assertThat(upgradedTo("1.36").check().alarms())
        .containsExactly("node-version-pinned", "node-version-pinned");
    assertThat(upgradedTo("1.37").check().only("version-skipped", Severity.BLOCKER).setting())
        .isEqualTo(
            new AttributeRef(new ResourceAddress(PATCH), "body.properties.kubernetesVersion"));
  }

  @Test
  void poolsMayFollowAControlPlaneThatAPatchUpgrades() {
    Case edited =
        upgradedTo("1.36")
            .after(POOL, "/orchestrator_version", "\"1.36\"")
            .add(
                PATCH + "_system",
                "null",
                patch("system", body("orchestratorVersion", "1.36")),
                "create");
    Checked checked = edited.check();

    assertThat(checked.alarms()).isEmpty();
    assertThat(checked.of("nodes-rolled", Severity.NOTE)).hasSize(2);
  }

  @Test
  void aBodyMayBeAStringOfJson() {
    String body = '"' + body("kubernetesVersion", "1.37").replace("\"", "\\\"") + '"';

    assertThat(steady().add(PATCH, "null", patch("", body), "create").check().alarms())
        .contains("version-skipped");
  }

  @ParameterizedTest
  @ValueSource(strings = {"no-op", "delete"})
  void aPatchThatIsNotAppliedChangesNothing(String action) {
    String stale = patch("", body("kubernetesVersion", "1.30"));

    assertThat(
            steady()
                .add(PATCH, stale, action.equals("delete") ? "null" : stale, action)
                .check()
                .findings())
        .isEmpty();
  }

  @Test
  void aNodeImageUpgradeSurges() {
    String action =
        patch("platform", "null")
            .replace("\"body\": null", "\"action\": \"upgradeNodeImageVersion\"");
    Checked checked = tight().add("azapi_resource_action.image", "null", action, "create").check();

    assertThat(checked.only("nodes-rolled", Severity.NOTE).severity()).isEqualTo(Severity.NOTE);
    assertThat(checked.alarms()).containsExactly("subnet-ips-exhausted");
  }

  @Test
  void aDeclaredClusterIsAtTheVersionThatAzureLastReported() {
    String byName =
        "{\"type\": \"%s@2026-03-01\", \"name\": \"aks-shop-prod\", \"parent_id\": \"%s\", \"body\": %s}"
            .formatted(
                TYPE,
                CLUSTER_ID.replaceFirst("/providers/.*", ""),
                body("kubernetesVersion", "1.36"));

    assertThat(declared().check().findings()).isEmpty();
    assertThat(declared().add(PATCH, "null", byName, "create").check().alarms())
        .containsExactly("node-version-pinned", "node-version-pinned");
  }

  @Test
  void aDeclaredPoolRollsForANewSizeAndIsRefusedANewPodLimit() {
    Checked resized =
        declared().after(OWN_POOL, "/body/properties/vmSize", "\"Standard_E4s_v5\"").check();

    assertThat(resized.alarms()).containsExactlyInAnyOrder("nodes-rolled", "subnet-ips-exhausted");
    assertThat(resized.only("subnet-ips-exhausted", Severity.BLOCKER).message())
        .contains("62", "34");
    assertThat(declared().after(OWN_POOL, "/body/properties/maxPods", "50").check().alarms())
        .containsExactly("node-change-refused");
  }

  @Test
  void aDeleteMayBeToldToIgnoreBudgets() {
    Case edited =
        declared()
            .before(
                OWN_POOL,
                "/delete_query_parameters",
                "{\"ignore-pod-disruption-budget\": [\"true\"]}")
            .after(OWN_POOL, "", "null")
            .actions(OWN_POOL, "delete");

    assertThat(edited.check().alarms())
        .containsExactlyInAnyOrder("nodes-destroyed", "pdb-bypassed");
  }

  @Test
  void anUnknownBodyIsNotChecked() {
    Checked checked = unknown(declared(), OWN_POOL, "body").check();

    assertThat(checked.findings()).isEmpty();
    assertThat(checked.notChecked().toString()).contains("the body of " + OWN_POOL);
  }

  @Test
  void aPatchToAnUnknownVersionIsNotChecked() {
    Case edited = upgradedTo("1.36");
    edited
        .change(PATCH)
        .withObject("/after_unknown/body/properties")
        .put("kubernetesVersion", true);

    assertThat(edited.check().unchecked()).contains("version-skipped", "version-downgraded");
  }

  private static Case reimagedByPatch(Case base) {
    return without(base, POOL)
        .add(
            PATCH,
            patch("platform", body("osSKU", "Ubuntu")),
            patch("platform", body("osSKU", "AzureLinux")),
            "update");
  }

  @Test
  void aPatchedPoolIsSpotIfItsNodesAre() {
    Case patched = reimagedByPatch(steadyWithState());
    assertThat(patched.check().alarms()).doesNotContain("pdb-bypassed");

    patched.editEach(
        "Node",
        node ->
            node.withObject("/metadata/labels")
                .put("kubernetes.azure.com/scalesetpriority", "spot"));
    assertThat(patched.check().of("pdb-bypassed", Severity.WARNING)).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource({"Regular, 1", "Spot, 0"})
  void aPatchedPoolDoesNotSurgeIfAzureCallsItSpot(String priority, int blockers)
      throws IOException {
    Case patched = reimagedByPatch(tight());
    try (MockArm arm = new MockArm()) {
      arm.subnetHolds(217, 251);
      arm.serve(
          MockArm.CLUSTER + "/agentPools",
          Edits.json(
              "{'value':[{'name':'platform','properties':{'count':4,'maxPods':50,'vnetSubnetID':'%s','scaleSetPriority':'%s'}}]}",
              MockArm.SUBNET, priority));
      Facts azure = arm.answer(patched.needs());

      assertThat(
              patched
                  .withFacts(facts -> facts.merge(azure))
                  .check()
                  .of("subnet-ips-exhausted", Severity.BLOCKER))
          .hasSize(blockers);
    }
  }
}
