package dev.preflight.rules.drain;

import static dev.preflight.rehearsal.lab.App.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.io.json.Value;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Cluster;
import dev.preflight.rehearsal.lab.App;
import dev.preflight.rehearsal.lab.Change;
import dev.preflight.rehearsal.lab.Lab;
import dev.preflight.rehearsal.lab.LabObjects;
import dev.preflight.rehearsal.lab.Pool;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.rules.objects.PodsStayPending;
import dev.preflight.testing.Checked;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Software that looks as if it breaks a drain and does not, and what hides behind an operator. */
class CommonSoftwareTest extends DrainLab {
  private static final String BLOCKS = "pdb-blocks-drain";
  private static final String CLOSED = "'maxUnavailable': 0";

  private static App operator(String image) {
    return deployment("operator", "other-1").in("operators").image(image);
  }

  private static Lab gaining(String taint, App... apps) {
    return new Lab(Change.replace(OLD, Pool.of("new", 3).tainted(taint, "true"), true))
        .with(web())
        .with(apps);
  }

  @Test
  void aStartupTaintIsTakenOffOnlyByAnAgentThatCanRunUnderIt() {
    String taint = "ebs.csi.aws.com/agent-not-ready";
    App agent = App.of("DaemonSet", "ebs-csi-node", "old-1", "old-2", "old-3");

    assertThat(gaining(taint, agent).finding("pod-unschedulable").severity())
        .isEqualTo(Severity.BLOCKER);
    agent.spec("'tolerations': [{'operator': 'Exists'}]");
    assertThat(gaining(taint, agent).findings()).isEmpty();
    assertThat(gaining("dedicated", agent).finding("pod-unschedulable").severity())
        .isEqualTo(Severity.BLOCKER);
  }

  @Test
  void aTaintThatTheGroupDeclaresAndNoNodeHasIsTakenOff() {
    List<Value> untainted = rolling(web()).objects();

    assertThat(
            Lab.outcomes(
                    new Lab(Change.roll(OLD.tainted("example.com/warming", "true")), OTHER)
                        .cluster(untainted))
                .findings())
        .isEmpty();
  }

  @Test
  void aStartupTaintStaysOffWhenALabelIsEdited() {
    Pool declared = OLD.tainted("example.com/warming", "true");
    Lab lab = new Lab(Change.edit(declared.labelled("team", "red"), declared), OTHER);
    Cluster cluster = lab.cluster(rolling(web()).objects());

    assertThat(Lab.outcomes(cluster, List.of(new PodsStayPending())))
        .isEqualTo(new Checked(List.of(), List.of()));
  }

  @ParameterizedTest
  @CsvSource({
    "cnpg.io/cluster, cnpg.io/instanceRole, primary, ghcr.io/cloudnative-pg/cloudnative-pg:1",
    "spilo-role, spilo-role, master, ghcr.io/zalando/postgres-operator:1"
  })
  void anOperatorMovesItsPrimaryIfThereIsAReplica(
      String ofAll, String key, String value, String image) {
    Function<App, App> database =
        app ->
            app.label(ofAll, "replica").primary(key, value).budget(key, value, "'minAvailable': 1");
    App three = database.apply(App.of("Cluster", "db", "old-1", "old-2", "old-3"));

    only(rolling(three, operator(image)), BLOCKS, Severity.NOTE);
    only(rolling(three), BLOCKS, Severity.WARNING);
    only(
        rolling(database.apply(App.of("Cluster", "db", "old-1")), operator(image)),
        BLOCKS,
        Severity.BLOCKER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pods/eviction", "*/eviction"})
  void strimziRollsItsBrokersOnlyWithDrainCleaner(String resource) {
    App kafka =
        App.of("StrimziPodSet", "kafka", "old-1", "old-1", "old-3")
            .label("strimzi.io/cluster", "main")
            .budget("'minAvailable': 3");
    Lab lab = rolling(kafka);

    assertThat(only(lab, BLOCKS, Severity.BLOCKER).fix())
        .startsWith("install Strimzi Drain Cleaner");
    only(
        lab.withObject(
            LabObjects.webhook(
                "strimzi", "strimzi-drain-cleaner", resource, "'failurePolicy': 'Ignore'", "shop")),
        BLOCKS,
        Severity.NOTE);
  }

  private static Lab longhorn(Change change) {
    return new Lab(change, OTHER)
        .with(
            operator("longhornio/longhorn-manager:1"),
            App.of("InstanceManager", "manager", "old-1")
                .label("longhorn.io/component", "instance-manager")
                .spec("'restartPolicy': 'Never'")
                .budget("'minAvailable': 1"));
  }

  @Test
  void storageHoldsADrainOnPurposeAndMustNotBeOverridden() {
    only(longhorn(Change.roll(OLD)), BLOCKS, Severity.NOTE);
    only(longhorn(Change.remove(OLD)), "pdb-bypassed", Severity.WARNING);
  }

  @Test
  void rooksDisksStandInForOneAnotherUnderAPdbForEachZone() {
    Lab lab = rolling(operator("rook/ceph:1"));
    for (int disk = 1; disk <= 3; disk++) {
      lab.with(
          deployment("osd-" + disk, "old-" + disk)
              .partOf("ceph", true)
              .label("disk", "d" + disk)
              .budget("disk", "d" + disk, CLOSED)
              .label("app", "rook-ceph-osd"));
    }

    only(lab, BLOCKS, Severity.NOTE);
  }

  @Test
  void anUnknownOperatorsClosedPdbSaysWhoHasToAct() {
    App db = deployment("db", "old-1", "old-2").budget(CLOSED);

    assertThat(only(rolling(db.partOf("main", true)), BLOCKS, Severity.WARNING).message())
        .contains("may stall", "the operator of Suite (example.com/v1)");
    only(rolling(db.partOf("main", false)), BLOCKS, Severity.BLOCKER);
    only(
        rolling(App.of("Broker", "queue", "old-1", "old-2").budget("'minAvailable': 2")),
        BLOCKS,
        Severity.WARNING);
  }

  @Test
  void runOncePodsAreLostWorkAndGetNoAdviceOnReplicas() {
    Finding finding =
        only(
            rolling(App.of("Workflow", "build", "old-1", "old-1").spec("'restartPolicy': 'Never'")),
            "pod-not-recreated",
            Severity.WARNING);

    assertThat(finding.fix()).doesNotContain("replica", "PDB");
  }

  @Test
  void controllersOfOneOwnerDoNotStandInForOneAnotherEvenUnderOnePdb() {
    Lab lab =
        rolling(
            deployment("web", "old-1")
                .image("web:1")
                .partOf("main", false)
                .label("suite", "main")
                .budget("suite", "main", ONE),
            deployment("db", "old-2").image("db:1").partOf("main", false).label("suite", "main"));

    Finding finding = only(lab, "workload-outage", Severity.WARNING);
    assertThat(finding.workloads()).containsExactly(new WorkloadId("shop", "Suite", "main"));
    assertThat(finding.evidence())
        .hasSize(2)
        .first()
        .asString()
        .startsWith("shop/Deployment/db of Suite main: ");
  }

  @Test
  void whatMattersMostIsNamedFirst() {
    Lab lab =
        rolling(
                deployment("v-urgent", "old-1").spec("'priority': 1000"),
                deployment("w-dns", "old-1").label("k8s-app", "kube-dns"),
                deployment("x-db", "old-1")
                    .spec("'volumes': [{'name': 'd', 'emptyDir': {}}]")
                    .container("'volumeMounts': [{'name': 'd', 'mountPath': '/var/lib/mysql'}]"),
                deployment("y-site", "old-1"),
                deployment("z-gate", "old-1"))
            .withObject(LabObjects.service("shop", "z-gate", "LoadBalancer"))
            .withObject(LabObjects.service("shop", "y-site", "ClusterIP"))
            .withObject(
                "{'apiVersion': 'networking.k8s.io/v1', 'kind': 'Ingress', 'metadata': {'namespace': 'shop', 'name': 'site'}, 'spec': {'defaultBackend': {'service': {'name': 'y-site'}}}}");
    IntStream.range(0, 14).forEach(number -> lab.with(deployment("a" + number, "old-1")));

    assertThat(lab.finding("workload-outage").evidence())
        .map(line -> line.replaceAll("shop/Deployment/|:.*", ""))
        .startsWith(
            "y-site (behind an Ingress)",
            "z-gate (behind a load balancer)",
            "x-db (holds data)",
            "w-dns (serves DNS)",
            "v-urgent",
            "a0");
    assertThat(lab.finding("workload-outage").workloads())
        .extracting(WorkloadId::name)
        .startsWith("y-site", "z-gate");
  }
}
