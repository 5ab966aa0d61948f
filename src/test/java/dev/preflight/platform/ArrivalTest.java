package dev.preflight.platform;

import static dev.preflight.rules.Severity.BLOCKER;
import static dev.preflight.rules.Severity.NOTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.cli.Catalogue;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.model.Cluster;
import dev.preflight.rehearsal.lab.Lab;
import dev.preflight.rehearsal.lab.Unread;
import dev.preflight.rules.Finding;
import dev.preflight.rules.SharedRules;
import dev.preflight.rules.arrival.NotArrived;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class ArrivalTest {
  private static final String ROLL = "drain/roll-healthy";
  private static final String ARRIVED = NotArrived.ID;

  private static Checked verify(Case now, Optional<Case> before) {
    Arrival arrival =
        new Arrival(
            Catalogue.PLATFORMS, now.plan(), before.map(it -> it.analysis().shared().facts()));
    return Checked.by(arrival.analysis(now.analysis().shared().facts()).checks());
  }

  private static Case upgraded() {
    return Case.of("demo")
        .editEach(
            "Node",
            node -> {
              if (node.at("/metadata/labels").toString().contains("initial")) {
                node.withObject("/status/nodeInfo").put("kubeletVersion", "v1.31.13-eks-1");
              }
            })
        .editEach(
            "DaemonSet",
            it ->
                it.setAll(
                    (ObjectNode)
                        Case.json(
                            it.toString()
                                .replaceAll("kube-proxy:v[\\d.]+", "kube-proxy:v1.31.13"))));
  }

  @Test
  void aGroupAndAnAddonThatAreBehindAreNamed() {
    assertThat(verify(Case.of("demo"), Optional.empty()).of(ARRIVED, BLOCKER))
        .extracting(Finding::message)
        .satisfiesExactly(
            it -> assertThat(it).contains("\"initial\"", "2 nodes not on 1.31"),
            it -> assertThat(it).contains("kube-proxy"));
  }

  @Test
  void aListingThatHasCaughtUpIsStillOfThisCluster() {
    Checked checked = verify(upgraded(), Optional.empty());
    assertThat(checked.findings()).isEmpty();
    assertThat(checked.notChecked()).isEmpty();
  }

  @Test
  void whatWasAlreadyBrokenIsNotBlamedOnTheApply() {
    UnaryOperator<Case> broken =
        it ->
            it.editEach(
                    "Node",
                    node ->
                        node.withObject("/spec")
                            .put("unschedulable", node.toString().contains("custom")))
                .editEach("Deployment", one -> one.withObject("/spec").put("replicas", 9));
    assertThat(verify(broken.apply(upgraded()), Optional.empty()).alarms())
        .containsExactly("node-not-ready", "workload-not-back");

    Checked known = verify(broken.apply(upgraded()), Optional.of(broken.apply(Case.of("demo"))));
    known.only("node-not-ready", NOTE);
    known.only("workload-not-back", NOTE);
  }

  @Test
  void theSameMachinesAsBeforeWereNotRolled() {
    assertThat(verify(Case.of(ROLL), Optional.of(Case.of(ROLL))).only(ARRIVED, BLOCKER).message())
        .contains("3 nodes from before the apply");
    assertThat(verify(Case.of(ROLL), Optional.empty()).unchecked()).contains(ARRIVED);
  }

  @Test
  void aStuckDrainNamesTheNodeThePodAndThePdbAndTheForecastCameTrue() {
    String fixture = "drain/roll-pdb-arithmetic";
    Case stuck =
        Case.of(fixture)
            .editEach(
                "Node",
                node ->
                    node.withObject("/spec")
                        .put("unschedulable", node.toString().contains("ip-10-0-1-10")));
    Checked checked = verify(stuck, Optional.of(Case.of(fixture)));
    assertThat(checked.of("roll-stuck", BLOCKER))
        .extracting(Finding::message)
        .anyMatch(
            it -> it.matches(".*ip-10-0-1-10.* pod min-1-of-1/web-.*PDB web.*never allows.*"));
    assertThat(checked.of("forecast-outcome", NOTE))
        .extracting(Finding::message)
        .contains("The forecast pdb-blocks-drain came true.");
  }

  @Test
  void aPdbThatLetsUnreadyPodsGoHoldsNoDrain() {
    String fixture = "drain/roll-pdb-arithmetic";
    Case draining =
        Case.of(fixture)
            .editEach("Node", node -> node.withObject("/spec").put("unschedulable", true))
            .editEach("Pod", pod -> pod.withObject("/status").remove("conditions"))
            .editEach(
                "PodDisruptionBudget",
                pdb -> pdb.withObject("/spec").put("unhealthyPodEvictionPolicy", "AlwaysAllow"));
    assertThat(verify(draining, Optional.of(Case.of(fixture))).of("roll-stuck")).isEmpty();
  }

  @Test
  void statefulSetsThatCouldNotBeReadAreNotTakenToBeBack() {
    Cluster cluster = upgraded().model().clusters().get(0);
    ClusterState state = Unread.kind(Kind.STATEFUL_SETS, cluster.state().known().orElseThrow());
    assertThat(
            Lab.outcomes(cluster.withState(Fact.of(state)), SharedRules.arrival(Optional.empty()))
                .unchecked())
        .contains("workload-not-back");
  }

  @Test
  void aGroupThatWasToGoHasNodesLeft() {
    assertThat(
            verify(Case.of("drain/remove-selectors"), Optional.empty())
                .only(ARRIVED, BLOCKER)
                .message())
        .contains("left of the old group");
  }

  @Test
  void aServiceAccountMustMatchItsRolesNewTrust() {
    assertThat(
            verify(Case.of("joined/irsa-trust-lost-in-use"), Optional.empty())
                .only("irsa-trust-lost", BLOCKER)
                .workloads())
        .isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource({"InProgress, 1", "Failed, 1", "Successful, 0"})
  void anInstanceRefreshIsFollowed(String status, int blockers) {
    Case refreshed = Case.of("new-nodes/refresh-onto-al2023");
    Arrival arrival = new Arrival(Catalogue.PLATFORMS, refreshed.plan(), Optional.empty());
    Facts.Builder aws = Facts.builder();
    for (Query query : arrival.needs(Facts.none("")).ofType(Query.class)) {
      query
          .names(AwsTopic.INSTANCE_REFRESH)
          .forEach(
              name ->
                  aws.put(
                      AwsTopic.INSTANCE_REFRESH,
                      query.scope(),
                      name,
                      Fact.of(
                          List.of(
                              new Ec2.InstanceRefresh(status, 40, "", Optional.of(Instant.MAX))))));
    }
    assertThat(Checked.by(arrival.analysis(aws.build()).checks()).of(ARRIVED, BLOCKER))
        .hasSize(blockers)
        .allMatch(it -> it.message().contains(status + ", at 40%"));
  }

  @Test
  void anAksPoolOfTheOldSizeHasNotArrived() {
    assertThat(
            verify(Case.of("aks/double-memory"), Optional.empty()).only(ARRIVED, BLOCKER).message())
        .contains("\"platform\"", "another instance type");
  }
}
