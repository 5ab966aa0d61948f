package dev.preflight.rules.objects;

import static dev.preflight.rules.Severity.BLOCKER;
import static dev.preflight.rules.Severity.WARNING;
import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.eks.rules.Variants;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.NodePool;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Objects that the plan writes to a cluster of two nodes, whose group can grow to eight. */
class PlannedObjectsTest {
  private static final String REFUSED = "object-change-refused";
  private static final String PENDING = "pods-stay-pending";
  private static final String GROUP = "aws_eks_node_group.web";
  private static final String MANIFEST = "kubernetes_manifest.it";

  private final Case shop = Variants.unchanged("in-use/claim-replaced");

  private static String object(
      String apiVersion, String kind, String namespace, String name, String spec) {
    return json(
        "{'manifest':{'apiVersion':'%s','kind':'%s','metadata':{'namespace':'%s','name':'%s'},'spec':{%s}}}",
        apiVersion, kind, namespace, name, spec.replace('\'', '"'));
  }

  private static String workload(
      String kind, String namespace, String name, String spec, String pod) {
    return object(
        "apps/v1",
        kind,
        namespace,
        name,
        spec + "'template':{'metadata':{'labels':{'app':'" + name + "'}},'spec':{" + pod + "}}");
  }

  private static String orders(int replicas, String cpu, String podFields) {
    return workload(
        "Deployment",
        "store",
        "orders",
        "'replicas':" + replicas + ",",
        podFields
            + "'containers':[{'name':'app','image':'orders:2','resources':{'requests':{'cpu':'"
            + cpu
            + "'}}}]");
  }

  private Checked editingOrders(int replicas, String cpu, String podFields) {
    return shop.add(MANIFEST, orders(2, "100m", ""), orders(replicas, cpu, podFields), "update")
        .check();
  }

  private Case creating(String address, String after) {
    return shop.add(address, "null", after, "create");
  }

  @ParameterizedTest
  @CsvSource({
    "v1, Namespace, payments",
    "v1, ServiceAccount, orders",
    "policy/v1, PodDisruptionBudget, orders",
    "v1, PersistentVolumeClaim, uploads"
  })
  void aNameThatIsTakenIsRefused(String apiVersion, String kind, String name) {
    creating("kubernetes_manifest.free", object(apiVersion, kind, "store", "other", ""));
    assertThat(shop.check().alarms()).isEmpty();
    creating(MANIFEST, object(apiVersion, kind, "store", name, ""));
    assertThat(shop.check().only(REFUSED, BLOCKER).message()).contains(kind, name);
  }

  @Test
  void aNameIsFreeIfItsHolderGoesOrIsAdopted() {
    creating(
        "kubectl_manifest.it",
        json("{'yaml_body':'{apiVersion: v1, kind: Namespace, metadata: {name: payments}}'}"));
    assertThat(shop.check().of(REFUSED)).isEmpty();
    Edits.replace(
        creating(MANIFEST, object("v1", "ServiceAccount", "store", "orders", "")),
        "kubernetes_namespace.store");
    assertThat(shop.check().of(REFUSED)).isEmpty();
  }

  @Test
  void helmRefusesAReleaseThatIsInstalledUnlessItMayUpgrade() {
    String release = "helm_release.ingress";
    Case addons = Variants.unchanged("estate/ami-alias-bumped").actions(release, "create");
    addons.change(release).putNull("before");
    assertThat(Checked.text(addons.check().onlyAlarm(REFUSED, BLOCKER))).contains("Helm release");
    assertThat(addons.after(release, "/upgrade_install", "true").check().alarms()).isEmpty();
  }

  @Test
  void anImmutableFieldIsRefusedInPlace() {
    UnaryOperator<String> selecting =
        app ->
            workload(
                "Deployment",
                "store",
                "orders",
                "'selector':{'matchLabels':{'app':'" + app + "'}},",
                "");
    shop.add(MANIFEST, selecting.apply("orders"), selecting.apply("other"), "update");
    assertThat(shop.check().onlyAlarm(REFUSED, BLOCKER).message()).contains("spec.selector");
    assertThat(shop.actions(MANIFEST, "delete", "create").check().of(REFUSED)).isEmpty();
  }

  @Test
  void aTemplateThatNamesAMissingServiceAccountIsNotAdmitted() {
    assertThat(
            editingOrders(2, "100m", "'serviceAccountName':'new',")
                .onlyAlarm(REFUSED, WARNING)
                .evidence())
        .containsExactly("ServiceAccount new does not exist in store");
    creating("kubernetes_manifest.account", object("v1", "ServiceAccount", "store", "new", ""));
    assertThat(shop.check().alarms()).isEmpty();
  }

  @Test
  void limitRangesAreReadForAnEditedWorkload() {
    editingOrders(2, "200m", "");
    assertThat(ClusterQuery.in(shop.needs(new ObjectChangeRefused())))
        .singleElement()
        .matches(it -> it.extras().stream().anyMatch(Kind.LIMIT_RANGES::isOnlyFor));
  }

  @Test
  void aReleaseThatIsNotRenderedMayBringWhatATemplateNames() {
    creating("helm_release.base", json("{'name':'base','namespace':'store','chart':'base'}"));
    assertThat(
            editingOrders(
                    2,
                    "100m",
                    "'serviceAccountName':'new','volumes':[{'name':'d','persistentVolumeClaim':{'claimName':'new'}}],")
                .alarms())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"uploads, 0", "upload, 1"})
  void aClaimHasToExist(String claim, int warnings) {
    assertThat(
            editingOrders(
                    2,
                    "100m",
                    "'volumes':[{'name':'d','persistentVolumeClaim':{'claimName':'"
                        + claim
                        + "'}}],")
                .of(PENDING, WARNING))
        .hasSize(warnings);
  }

  @ParameterizedTest
  @CsvSource({"2, 1, 0", "2, 2, 1", "8, 1, 0", "9, 1, 1", "2000000000, 1, 1"})
  void thePodsHaveToFitTheGroupAtItsLargest(int replicas, String cpu, int warnings) {
    assertThat(editingOrders(replicas, cpu, "").of(PENDING, WARNING)).hasSize(warnings);
  }

  @ParameterizedTest
  @CsvSource({
    "kubernetes.io/hostname, 8, 0",
    "kubernetes.io/hostname, 9, 1",
    "topology.kubernetes.io/zone, 2, 0",
    "topology.kubernetes.io/zone, 3, 1"
  })
  void podsThatKeepApartNeedADomainEach(String key, int replicas, int warnings) {
    String apart =
        "'affinity':{'podAntiAffinity':{'requiredDuringSchedulingIgnoredDuringExecution':[{'labelSelector':{'matchLabels':{'app':'orders'}},'topologyKey':'"
            + key
            + "'}]}},";
    assertThat(editingOrders(replicas, "100m", apart).of(PENDING, WARNING))
        .hasSize(warnings)
        .allSatisfy(
            it ->
                assertThat(it.evidence().get(0)).contains((replicas - 1) + " of " + replicas, key));
  }

  @Test
  void thePodsThatItWantsToBeNearMayComeWithIt() {
    String near =
        "'affinity':{'podAffinity':{'requiredDuringSchedulingIgnoredDuringExecution':[{'labelSelector':{'matchLabels':{'app':'cache'}},'topologyKey':'kubernetes.io/hostname'}]}},";
    assertThat(editingOrders(2, "100m", near).alarms()).isEmpty();
  }

  /** Another workload of the namespace has one pod of 100m. */
  @ParameterizedTest
  @CsvSource({"3, 300m, 0", "4, 300m, 1", "2, 451m, 1"})
  void thePodsHaveToFitTheQuota(int replicas, String cpu, int warnings) {
    shop.addObject(
        json(
            "{'apiVersion':'v1','kind':'ResourceQuota','metadata':{'namespace':'store','name':'team'},'spec':{'hard':{'requests.cpu':'1'}}}"));
    assertThat(editingOrders(replicas, cpu, "").of(REFUSED, WARNING))
        .hasSize(warnings)
        .allSatisfy(
            it -> assertThat(Checked.text(it)).contains("ResourceQuota team", "raise the quota"));
  }

  private Checked creatingAgent(String cpu, String podFields) {
    String pod =
        podFields
            + "'containers':[{'name':'c','image':'c','resources':{'requests':{'cpu':'"
            + cpu
            + "'}}}]";
    return creating(MANIFEST, workload("DaemonSet", "store", "agent", "", pod)).check();
  }

  /** The first node has 1530m free, and the second 1630m. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "1530m | \"\" | 0",
        "1600m | \"\" | 1",
        "1600m | 'priorityClassName':'system-node-critical', | 0",
        "9 | 'nodeSelector':{'gpu':'yes'}, | 0"
      })
  void aDaemonSetNeedsRoomOnEachNodeThatSuitsIt(String cpu, String podFields, int warnings) {
    assertThat(creatingAgent(cpu, podFields).of(PENDING, WARNING))
        .hasSize(warnings)
        .allSatisfy(
            it ->
                assertThat(Checked.text(it))
                    .contains("ip-10-40-0-20")
                    .doesNotContain("ip-10-40-16-21"));
  }

  @Test
  void aDaemonSetsPodsHaveToBeAdmittedToo() {
    assertThat(
            creatingAgent("10m", "'serviceAccountName':'new',")
                .onlyAlarm(REFUSED, WARNING)
                .evidence())
        .containsExactly("ServiceAccount new does not exist in store");
  }

  @Test
  void aGroupGrowsNoFurtherThanItsMaximum() {
    shop.standing(GROUP, "/scaling_config/0/max_size", "3");
    assertThat(editingOrders(4, "1", "").only(PENDING, WARNING).evidence())
        .containsExactly(
            "With every node group at its maximum, 3 of 4 replicas fit, at 1000m of cpu and 0Mi of memory each.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "'resources':{'limits':{'nvidia.com/gpu':'1'}} | 0 of 9 replicas | 1 of nvidia.com/gpu",
        "'ports':[{'containerPort':80,'hostPort':80}] | 8 of 9 replicas | host port 80"
      })
  void devicesAndHostPortsTakeRoomToo(String container, String fit, String need) {
    creating(
        MANIFEST,
        workload(
            "Deployment",
            "store",
            "new",
            "'replicas':9,",
            "'containers':[{'name':'c','image':'c'," + container + "}]"));
    assertThat(Checked.text(shop.check().only(PENDING, WARNING))).contains(fit, need);
  }

  @ParameterizedTest
  @CsvSource({"m6i.xlarge, 0", "m6i.large, 1"})
  void aReplacedGroupHasTheLabelsOfItsNewMachines(String selected, int warnings) {
    shop.after(GROUP, "/instance_types", "[\"m6i.xlarge\"]").actions(GROUP, "delete", "create");
    String selector = "'nodeSelector':{'node.kubernetes.io/instance-type':'" + selected + "'},";
    assertThat(editingOrders(2, "100m", selector).of(PENDING, WARNING)).hasSize(warnings);
  }

  @ParameterizedTest
  @CsvSource({"orders, 1", "files, 0"})
  void aSecondPdbOverTheSamePodsStopsEveryEviction(String app, int warnings) {
    creating(
        MANIFEST,
        object(
            "policy/v1",
            "PodDisruptionBudget",
            "store",
            "second",
            "'maxUnavailable':1,'selector':{'matchLabels':{'app':'" + app + "'}}"));
    assertThat(shop.check().of("pdb-closed", WARNING)).hasSize(warnings);
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "2, 0"})
  void aNewPdbMayBeClosedOverANewWorkload(int replicas, int warnings) {
    creating(
        "kubernetes_manifest.pdb",
        object(
            "policy/v1",
            "PodDisruptionBudget",
            "store",
            "new",
            "'minAvailable':1,'selector':{'matchLabels':{'app':'new'}}"));
    creating(
        MANIFEST,
        workload(
            "Deployment",
            "store",
            "new",
            "'replicas':" + replicas + ",",
            "'containers':[{'name':'c','image':'c'}]"));
    assertThat(shop.check().of("pdb-closed", WARNING)).hasSize(warnings);
  }

  @Test
  void aPdbWhoseAmountIsUnknownIsNotChecked() {
    Case rolling =
        Case.of("in-use/pdb-opened-during-roll")
            .editEach("PodDisruptionBudget", it -> it.withObject("/spec").put("maxUnavailable", 1));
    ObjectNode pdb = rolling.change("kubernetes_pod_disruption_budget_v1.web");
    pdb.withObject("/after/spec/0").remove("max_unavailable");
    pdb.withObject("/after_unknown/spec/0").put("max_unavailable", true);
    assertThat(rolling.check().alarms()).isEmpty();
    assertThat(rolling.check().unchecked()).contains("pdb-closed");
  }

  @Test
  void aNewImageDoesNotBringBackAMissingReplica() {
    Case drifting =
        Case.of("estate/ami-alias-bumped")
            .editEach("Deployment", it -> it.withObject("/spec").put("replicas", 3))
            .editEach(
                "PodDisruptionBudget",
                it -> it.withObject("/spec").put("maxUnavailable", 1).remove("minAvailable"))
            .after(
                "kubernetes_deployment_v1.orders",
                "/spec/0/template/0/spec/0/container/0/image",
                "\"orders:2\"");
    assertThat(drifting.check().only("pdb-blocks-drain", BLOCKER).workloads())
        .hasToString("[default/Deployment/orders]");
  }

  private static Case editingThePool(String metadata, String spec) {
    String yaml =
        "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: default}, spec: {template: {metadata: {%s}, spec: {%s"
            + " nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}}}}";
    return Case.of("estate/ami-alias-bumped")
        .after(
            "kubectl_manifest.node_pool",
            "/yaml_body",
            Variants.quoted(yaml.formatted(metadata, spec)));
  }

  @Test
  void aNewGracePeriodDoesNotHoldForTheNodesThatDrift() {
    Case drifting =
        editingThePool("", "terminationGracePeriod: 1h,")
            .editEach("PodDisruptionBudget", it -> it.withObject("/spec").put("minAvailable", 2));
    assertThat(Checked.text(drifting.check().only("pdb-blocks-drain", BLOCKER)))
        .contains("waits without limit");
  }

  @Test
  void anEditedNodePoolStillCountsItsNodesAgainstItsLimits() {
    Case edited =
        editingThePool("", "terminationGracePeriod: 1h,")
            .editEach("NodePool", it -> it.withObject("/status/resources").put("cpu", "4"));
    ClusterState applied =
        edited.analysis().shared().model().clusters().get(0).state().known().orElseThrow();
    NodePool pool = applied.get(Kind.NODE_POOLS).known().orElseThrow().get(0);

    assertThat(pool.terminationGracePeriod()).contains("1h");
    assertThat(pool.inUse().cpuMillis()).isEqualTo(4000);
  }

  @Test
  void aLabelThatANodePoolDropsIsNotOnItsNewNodes() {
    Case drifting =
        editingThePool("labels: {role: web}", "")
            .editEach(
                "NodePool", it -> it.withObject("/spec/template/metadata/labels").put("team", "a"))
            .editEach("Node", it -> it.withObject("/metadata/labels").put("team", "a"))
            .editEach("Pod", it -> it.withObject("/spec/nodeSelector").put("team", "a"));
    assertThat(Checked.text(drifting.check().only("pdb-blocks-drain", BLOCKER)))
        .contains("fits no node", "team=a");
  }

  @ParameterizedTest
  @CsvSource({"linux, 0", "windows, 1"})
  void theCniHasToStayOnItsNodes(String os, int blockers) {
    UnaryOperator<String> cni =
        pod ->
            workload(
                "DaemonSet",
                "kube-system",
                "aws-node",
                "",
                pod + "'containers':[{'name':'cni','image':'cni:1'}]");
    shop.add(
        MANIFEST,
        cni.apply(""),
        cni.apply("'nodeSelector':{'kubernetes.io/os':'" + os + "'},"),
        "update");
    assertThat(shop.check().of("resource-in-use", BLOCKER)).hasSize(blockers);
  }

  /** Its volume has 100Gi. */
  @ParameterizedTest
  @CsvSource({
    "100Gi, 10Gi, 1",
    "100Gi, 200Gi, 0",
    "1Ti, 200Gi, 0",
    "1Ti, 100Gi, 1",
    "100Gi, 102400Mi, 0"
  })
  void aClaimCannotShrink(String before, String after, int blockers) {
    UnaryOperator<String> claim =
        size ->
            object(
                "v1",
                "PersistentVolumeClaim",
                "store",
                "uploads",
                "'resources':{'requests':{'storage':'" + size + "'}}");
    shop.add(MANIFEST, claim.apply(before), claim.apply(after), "update");

    assertThat(shop.check().of(REFUSED, BLOCKER)).hasSize(blockers);
  }

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 0"})
  void anImmutableConfigMapKeepsItsData(boolean immutable, int blockers) {
    String map =
        "{'manifest':{'apiVersion':'v1','kind':'ConfigMap','metadata':{'namespace':'store','name':'it'},'immutable':%s,'data':{'a':'%s'}}}";
    shop.add(MANIFEST, json(map, immutable, "1"), json(map, immutable, "2"), "update");

    assertThat(shop.check().of(REFUSED, BLOCKER)).hasSize(blockers);
  }
}
