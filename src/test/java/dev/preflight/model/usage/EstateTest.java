package dev.preflight.model.usage;

import static dev.preflight.rules.Severity.BLOCKER;
import static dev.preflight.rules.Severity.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.cli.Catalogue;
import dev.preflight.eks.rules.Variants;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.Kind;
import dev.preflight.kube.WorkloadId;
import dev.preflight.platform.PlanAnalysis;
import dev.preflight.report.Report;
import dev.preflight.rules.Finding;
import dev.preflight.snapshot.StateFiles;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Network and add-ons in roots of their own, neither of which holds the cluster. */
class EstateTest {
  private static final String RULE = Loss.RULE;
  private static final WorkloadId ORDERS = new WorkloadId("default", "Deployment", "orders");

  @Test
  void aNewAmiAliasRollsEveryKarpenterNode() {
    Finding roll = Case.of("estate/ami-alias-bumped").check().onlyAlarm("nodes-rolled", WARNING);
    assertThat(roll.address()).hasToString("kubernetes_manifest.node_class");
    assertThat(roll.message()).contains("NodePool default", "2 nodes", "amiSelectorTerms");
  }

  @Test
  void theDriftIsRehearsed() {
    Case closed =
        Case.of("estate/ami-alias-bumped")
            .editEach("PodDisruptionBudget", pdb -> pdb.withObject("/spec").put("minAvailable", 2));
    assertThat(closed.check().only("pdb-blocks-drain", BLOCKER).workloads())
        .containsExactly(ORDERS);
  }

  @Test
  void theDiscoveryTagIsSelectedByTheNodeClass() {
    Finding lost = Case.of("estate/discovery-tag-dropped").check().onlyAlarm(RULE, BLOCKER);
    assertThat(lost.message()).contains("karpenter.sh/discovery", "EC2NodeClass \"default\"");
    assertThat(lost.related()).hasSize(1);
  }

  @Test
  void oneSubnetOfTwoOnlyMakesNodesDrift() {
    Case one = Edits.keep(Case.of("estate/discovery-tag-dropped"), "aws_subnet.private[\"b\"]");
    assertThat(one.check().onlyAlarm(RULE, WARNING).message()).contains("drift");
  }

  @Test
  void aTagThatNoClassSelectsMayGo() {
    Case byId =
        Case.of("estate/discovery-tag-dropped")
            .editEach(
                "EC2NodeClass",
                it ->
                    it.withObject("/spec")
                        .putArray("subnetSelectorTerms")
                        .addObject()
                        .put("id", "subnet-0a1b"));
    assertThat(byId.report().verdict()).isEqualTo(Report.Verdict.PASS);
  }

  @Test
  void karpentersReleaseRunsTheNodes() {
    Finding lost = Case.of("estate/karpenter-release-deleted").check().onlyAlarm(RULE, BLOCKER);
    assertThat(lost.message()).contains("2 running nodes");
    assertThat(lost.workloads()).contains(ORDERS);
  }

  @Test
  void aRenamedNamespaceTakesItsReleaseAndLoadBalancerAlong() {
    Finding lost = Case.of("estate/ingress-namespace-renamed").check().onlyAlarm(RULE, BLOCKER);
    assertThat(lost.address()).hasToString("kubernetes_namespace_v1.ingress");
    assertThat(Checked.text(lost)).contains("Helm release", "another DNS name");
  }

  @Test
  void aRenderedReleaseIsJudgedByItsObjects() {
    Case rendered = Case.of("estate/rendered-release-loses-load-balancer");
    assertThat(rendered.check().onlyAlarm(RULE, WARNING).message()).contains("load balancer");
    assertThat(rendered.report().notUnderstood()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ami-alias-bumped",
        "discovery-tag-dropped",
        "karpenter-release-deleted",
        "ingress-namespace-renamed"
      })
  void thePlanAloneShowsEnoughForAnAlarmAndAsksForTheCluster(String name) {
    Case alone = Case.of("estate/" + name).withoutState();
    assertThat(alone.check().alarms()).hasSize(1);
    assertThat(alone.check().unchecked()).isNotEmpty();
    assertThat(ClusterQuery.in(PlanAnalysis.needs(Catalogue.PLATFORMS, alone.plan())))
        .singleElement()
        .matches(
            query ->
                query.eks().isPresent()
                    || query.endpoints().equals(List.of("https://127.0.0.1:6443")));
  }

  @Test
  void aListingWithoutThePlansNamespaceIsOfAnotherCluster() {
    Case other =
        Case.of("estate/karpenter-release-deleted")
            .editState(
                "cluster.json",
                list ->
                    list.withArrayProperty("items")
                        .removeIf(it -> it.toString().contains("\"ingress\"")));
    assertThat(other.check().onlyAlarm(RULE, WARNING).workloads()).isEmpty();
    assertThat(other.check().notChecked())
        .singleElement()
        .matches(gap -> gap.reason().contains("no Namespace ingress"));
  }

  @Test
  void anOldSnapshotDoesNotSayThatAReleaseOwnsNothing() {
    Facts old = StateFiles.read(List.of(Path.of("fixtures/state/snapshot-v1.json")));
    assertThat(ClusterFacts.states(old))
        .isNotEmpty()
        .allSatisfy(
            state -> {
              assertThat(state.get(Kind.OWNERSHIP).missing()).isPresent();
              assertThat(
                      Dependents.in(
                              Fact.of(state),
                              live -> live.ofVolumes(any -> true, Use.Stake.BREAKS, ""))
                          .missing())
                  .isPresent();
            });
  }

  @Test
  void aSubnetWithRunningNodesCannotGo() {
    String subnet = "aws_subnet.private[\"a\"]";
    Case network = Edits.delete(Variants.unchanged("estate/discovery-tag-dropped"), subnet);
    assertThat(network.check().onlyAlarm(RULE, BLOCKER).workloads()).contains(ORDERS);
  }

  @Test
  void aNetworkAclMustLetAnswersBackIn() {
    String rule = "aws_network_acl_rule.all[\"in\"]";
    Case narrowed =
        Variants.unchanged("estate/discovery-tag-dropped")
            .after(rule, "/cidr_block", "\"10.40.0.0/16\"");
    assertThat(narrowed.check().onlyAlarm(FilterCuts.RULE, WARNING).message())
        .contains("ephemeral");
  }

  @Test
  void aDenyOfOtherTrafficIsNotUnderstood() {
    Case denied = Variants.unchanged("estate/discovery-tag-dropped");
    Edits.create(
        denied,
        "aws_network_acl_rule.smtp",
        Edits.json(
            "{'network_acl_id':'%s','egress':true,'rule_number':50,'rule_action':'deny','protocol':'tcp','from_port':25,'to_port':25,'cidr_block':'0.0.0.0/0'}",
            Edits.id(denied, "aws_network_acl.private")));
    assertThat(denied.check().alarms()).isEmpty();
    assertThat(denied.report().notUnderstood()).hasSize(1);
  }

  @Test
  void aDenyThatOnlyMovesAheadOfAnAllowCutsTraffic() {
    String deny = "aws_network_acl_rule.rest";
    Case moved = Variants.unchanged("estate/discovery-tag-dropped");
    Edits.standing(
        moved,
        deny,
        Edits.json(
            "{'network_acl_id':'%s','egress':true,'rule_number':900,'rule_action':'deny','protocol':'-1','cidr_block':'0.0.0.0/0'}",
            Edits.id(moved, "aws_network_acl.private")));
    assertThat(moved.after(deny, "/rule_number", "800").check().alarms()).isEmpty();

    Edits.replace(moved.after(deny, "/rule_number", "50"), deny);
    assertThat(moved.check().onlyAlarm(FilterCuts.RULE, WARNING).address()).hasToString(deny);
  }
}
