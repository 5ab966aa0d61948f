package dev.preflight.model.usage;

import static dev.preflight.rules.Severity.BLOCKER;
import static dev.preflight.rules.Severity.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.eks.rules.Variants;
import dev.preflight.report.Report;
import dev.preflight.rules.Finding;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ObjectLossesTest {
  private static final String RULE = Loss.RULE;
  private static final String ORDERS = "kubernetes_deployment_v1.orders";
  private static final String SETTINGS = "kubernetes_config_map_v1.orders";

  private final Case addons = Variants.unchanged("estate/ami-alias-bumped");

  @Test
  void aReplacedClaimLosesItsData() {
    Finding lost = Case.of("in-use/claim-replaced").check().onlyAlarm(RULE, BLOCKER);
    assertThat(Checked.text(lost)).contains("lost for good: volume pvc-", "100Gi");
  }

  @Test
  void aRetainedVolumeIsNotCalledLost() {
    Case retained =
        Case.of("in-use/claim-replaced")
            .editEach(
                "PersistentVolume",
                it -> it.withObject("/spec").put("persistentVolumeReclaimPolicy", "Retain"));
    assertThat(Checked.text(retained.check().onlyAlarm(RULE, BLOCKER)))
        .doesNotContain("lost for good");
  }

  @Test
  void aConfigMapIsMissedByTheNextPod() {
    assertThat(Edits.delete(addons, SETTINGS).check().onlyAlarm(RULE, WARNING).workloads())
        .hasToString("[default/Deployment/orders]");
  }

  @Test
  void aUserThatGoesTooDoesNotCount() {
    assertThat(Edits.delete(addons, SETTINGS, ORDERS).check().onlyAlarm(RULE, WARNING).address())
        .hasToString(ORDERS);
  }

  @Test
  void aReplacedDeploymentIsAnOutage() {
    assertThat(Edits.replace(addons, ORDERS).check().onlyAlarm(RULE, BLOCKER).message())
        .contains("at once");
  }

  @Test
  void aNodeClassIsUsedByItsNodePool() {
    assertThat(
            Edits.delete(addons, "kubernetes_manifest.node_class")
                .check()
                .onlyAlarm(RULE, BLOCKER)
                .message())
        .contains("NodePool \"default\"");
  }

  @Test
  void aNodePoolTakesItsNodes() {
    assertThat(
            Edits.delete(addons, "kubectl_manifest.node_pool")
                .check()
                .onlyAlarm(RULE, BLOCKER)
                .message())
        .contains("2 running nodes");
  }

  @Test
  void aManifestThatIsOnlyEverAppliedDeletesNothing() {
    addons.before("kubectl_manifest.node_pool", "/apply_only", "true");
    assertThat(Edits.delete(addons, "kubectl_manifest.node_pool").check().alarms()).isEmpty();
  }

  @Test
  void aDefinitionTakesItsObjects() {
    String definition =
        "{'manifest':{'apiVersion':'apiextensions.k8s.io/v1','kind':'CustomResourceDefinition','metadata':{'name':'nodepools.karpenter.sh'}}}";
    addons.add("kubernetes_manifest.crd", Edits.json(definition), "null", "delete");
    assertThat(Checked.text(addons.check().onlyAlarm(RULE, BLOCKER)))
        .contains("NodePool \"default\"", "2 running nodes");
  }

  @Test
  void aDefinitionLeavesAKindThatItsNameOnlyStartsWith() {
    String definition =
        "{'manifest':{'apiVersion':'apiextensions.k8s.io/v1','kind':'CustomResourceDefinition','metadata':{'name':'certificaterequests.cert-manager.io'}}}";
    String certificate =
        "{'manifest':{'apiVersion':'cert-manager.io/v1','kind':'Certificate','metadata':{'name':'web','namespace':'default'}}}";
    Edits.standing(addons, "kubernetes_manifest.certificate", Edits.json(certificate));
    addons.addObject(
        Edits.json(
            "{'apiVersion':'cert-manager.io/v1','kind':'Certificate','metadata':{'name':'web','namespace':'default'}}"));
    addons.add("kubernetes_manifest.crd", Edits.json(definition), "null", "delete");

    assertThat(addons.check().of(RULE, BLOCKER)).isEmpty();
    assertThat(addons.check().unchecked()).contains(RULE);
  }

  @Test
  void aServiceThatIsNotKnownUntilApplyLosesNothingForSure() {
    String service =
        "{'apiVersion':'v1','kind':'Service','metadata':{'name':'orders','namespace':'default'},'spec':{'type':'LoadBalancer','selector':{'app':'orders'}}}";
    String address = "kubectl_manifest.service";
    addons.addObject(Edits.json(service));
    Edits.standing(addons, address, "{\"yaml_body\":" + Variants.quoted(Edits.json(service)) + "}");
    Edits.unknown(addons, address, "yaml_body");

    assertThat(addons.check().alarms()).isEmpty();
    assertThat(addons.report().notUnderstood()).hasSize(1);
  }

  @Test
  void anIdleReleaseOfAnUnknownChartIsAWarningThatNamesItsWorkloads() {
    Finding lost = Edits.delete(addons, "helm_release.ingress").check().onlyAlarm(RULE, WARNING);
    assertThat(lost.workloads()).hasToString("[ingress/Deployment/ingress-nginx-controller]");
  }

  @Test
  void aWebhookThatStaysNeedsItsBackend() {
    addons.addObject(
        Edits.json(
            "{'apiVersion':'admissionregistration.k8s.io/v1','kind':'ValidatingWebhookConfiguration','metadata':{'name':'ingress'},"
                + "'webhooks':[{'name':'check.example.com','clientConfig':{'service':{'namespace':'ingress','name':'ingress-nginx-controller'}}}]}"));
    assertThat(
            Edits.delete(addons, "helm_release.ingress").check().onlyAlarm(RULE, BLOCKER).message())
        .contains("check.example.com", "fails closed");
  }

  @Test
  void fewerReplicasCloseThePdb() {
    Finding closed =
        addons.after(ORDERS, "/spec/0/replicas", "\"1\"").check().onlyAlarm("pdb-closed", WARNING);
    assertThat(closed.evidence()).containsExactly("minAvailable is 1, with 1 replica");
  }

  @Test
  void aPdbThatAllowsNothingIsSeenInThePlanAlone() {
    addons
        .after("kubernetes_pod_disruption_budget_v1.orders", "/spec/0/min_available", "\"100%\"")
        .withoutState();
    addons.check().onlyAlarm("pdb-closed", WARNING);
  }

  @Test
  void aNewImageIsJudgedAndQuiet() {
    addons.after(ORDERS, "/spec/0/template/0/spec/0/container/0/image", "\"example.com/orders:2\"");
    assertThat(addons.check().unchecked()).containsExactly("object-change-refused");
    addons.addObject(
        Edits.json(
            "{'apiVersion':'v1','kind':'ResourceQuota','metadata':{'namespace':'default','name':'any'},'spec':{}}"));
    assertThat(addons.report().verdict()).isEqualTo(Report.Verdict.PASS);
  }

  @Test
  void aTolerationIsNeededBeforeTheTaint() {
    Finding stuck =
        Case.of("in-use/every-node-tainted").check().onlyAlarm("pods-stay-pending", WARNING);
    assertThat(stuck.workloads()).hasToString("[kube-system/Deployment/coredns]");
  }

  @Test
  void aSelectorThatNoNodeHasLeavesPodsPending() {
    addons.editState(
        "cluster.json",
        list ->
            list.withArrayProperty("items")
                .removeIf(it -> it.path("kind").asString().equals("NodePool")));
    addons
        .after(ORDERS, "/spec/0/template/0/spec/0/node_selector", "{\"role\":\"gpu\"}")
        .check()
        .onlyAlarm("pods-stay-pending", WARNING);
  }

  @Test
  void aPdbThatIsOpenedInTheSameApplyBlocksNothing() {
    assertThat(Case.of("in-use/pdb-opened-during-roll").check().alarms()).isEmpty();
  }

  @Test
  void unlessItWaitsForTheNodeGroup() {
    Case late =
        Case.of("in-use/pdb-opened-during-roll")
            .editPlan(
                plan -> {
                  for (JsonNode block : plan.at("/configuration/root_module/resources")) {
                    if (block.path("type").asString().startsWith("kubernetes_")) {
                      ((ObjectNode) block).putArray("depends_on").add("aws_eks_node_group.workers");
                    }
                  }
                });
    late.check().onlyAlarm("pdb-blocks-drain", BLOCKER);
  }

  @Test
  void moreReplicasInTheSameApplyOpenThePdb() {
    Case drifting =
        Case.of("estate/ami-alias-bumped")
            .editEach("PodDisruptionBudget", pdb -> pdb.withObject("/spec").put("minAvailable", 2));
    assertThat(drifting.after(ORDERS, "/spec/0/replicas", "\"3\"").check().alarms())
        .containsExactly("nodes-rolled");
  }

  @ParameterizedTest
  @CsvSource({"tier, 1", "app, 0"})
  void aServiceNeedsThePodLabelThatItSelects(String selected, int blockers) {
    String labels = "/spec/0/template/0/metadata/0/labels";
    addons
        .before(ORDERS, labels + "/tier", "\"orders\"")
        .after(ORDERS, labels + "/tier", "\"backend\"")
        .editEach(
            "Pod",
            pod ->
                pod.withObject("/metadata/labels")
                    .put("tier", pod.at("/metadata/labels/app").asString()));
    String namespace = addons.change(ORDERS).at("/before/metadata/0/namespace").asString();
    addons.addObject(
        Edits.json(
            "{'apiVersion':'v1','kind':'Service','metadata':{'name':'api','namespace':'%s'},'spec':{'selector':{'%s':'orders'}}}",
            namespace, selected));
    assertThat(addons.check().of(RULE, BLOCKER))
        .hasSize(blockers)
        .allSatisfy(it -> assertThat(it.message()).contains("Service", "/api", "matches none"));
  }

  @ParameterizedTest
  @CsvSource({
    "NodePort, ClusterIP, 1",
    "ClusterIP, ExternalName, 1",
    "ClusterIP, NodePort, 0",
    "NodePort, LoadBalancer, 0"
  })
  void aServiceOfAnotherTypeMayLoseAnAddress(String before, String after, int warnings) {
    String service =
        "{'manifest':{'apiVersion':'v1','kind':'Service','metadata':{'name':'api','namespace':'default'},'spec':{'type':'%s'}}}";
    addons.add(
        "kubernetes_manifest.api",
        Edits.json(service, before),
        Edits.json(service, after),
        "update");

    assertThat(addons.check().of(RULE, WARNING)).hasSize(warnings);
  }

  @ParameterizedTest
  @CsvSource({"Recreate, 1", "RollingUpdate, 0"})
  void aTemplateEditUnderRecreateStopsEveryPod(String strategy, int warnings) {
    addons
        .after(ORDERS, "/spec/0/strategy", Edits.json("[{'type':'%s'}]", strategy))
        .after(ORDERS, "/spec/0/template/0/spec/0/container/0/image", "\"orders:2\"");

    assertThat(addons.check().of(RULE, WARNING)).hasSize(warnings);
  }

  @ParameterizedTest
  @CsvSource({"Retain, Delete, 1", "Delete, Retain, 0"})
  void aVolumeThatIsNoLongerRetainedIsNotPassed(String before, String after, int doubts) {
    String volume =
        "{'manifest':{'apiVersion':'v1','kind':'PersistentVolume','metadata':{'name':'data'},'spec':{'persistentVolumeReclaimPolicy':'%s'}}}";
    addons.add(
        "kubernetes_manifest.data",
        Edits.json(volume, before),
        Edits.json(volume, after),
        "update");

    assertThat(addons.report().notUnderstood()).hasSize(doubts);
  }
}
