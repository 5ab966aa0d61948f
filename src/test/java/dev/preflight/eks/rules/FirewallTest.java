package dev.preflight.eks.rules;

import static dev.preflight.testing.Edits.delete;
import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Finding;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** A private cluster whose plan narrows control-plane access from 1025-65535 to 10250 alone. */
class FirewallTest {
  private static final Rule<?> RULE = new NetworkPathCut();
  private static final String WIDE = "aws_security_group_rule.from_control_plane";
  private static final String KUBELET = "aws_vpc_security_group_ingress_rule.kubelet";
  private static final String EGRESS = "aws_vpc_security_group_egress_rule.nodes";
  private static final String PLANE = "aws_security_group.control_plane";
  private static final String MORE = "aws_eks_node_group.more";
  private static final String NODES = "aws_security_group.nodes";

  private static Case narrowed() {
    return Case.of("network/security-group-narrowed");
  }

  private static Case quiet() {
    return Edits.keep(narrowed(), WIDE);
  }

  private static Case withWebhook(int port, String failurePolicy) {
    return narrowed()
        .editState("cluster.json", list -> list.put("apiVersion", "v1").put("kind", "List"))
        .addObject(json("{'apiVersion':'v1','kind':'Namespace','metadata':{'name':'edge'}}"))
        .addObject(
            json(
                "{'apiVersion':'v1','kind':'Node','metadata':{'name':'n1','labels':{'eks.amazonaws.com/nodegroup':'main'}},'status':{'allocatable':{'cpu':'2','memory':'7Gi','pods':'29'}}}"))
        .addObject(
            json(
                "{'apiVersion':'v1','kind':'Pod','metadata':{'name':'lb','namespace':'edge','labels':{'app':'lb'}},'status':{'phase':'Running'},'spec':{'nodeName':'n1','containers':[{'name':'lb','ports':[{'name':'hook','containerPort':%s}]}]}}",
                port))
        .addObject(
            json(
                "{'apiVersion':'v1','kind':'Service','metadata':{'name':'hook','namespace':'edge'},'spec':{'selector':{'app':'lb'},'ports':[{'port':443,'targetPort':'hook'}]}}"))
        .addObject(
            json(
                "{'apiVersion':'admissionregistration.k8s.io/v1','kind':'ValidatingWebhookConfiguration','metadata':{'name':'lb'},'webhooks':[{'name':'ingress.lb.example','failurePolicy':'%s','clientConfig':{'service':{'namespace':'edge','name':'hook'}}}]}",
                failurePolicy));
  }

  private static Finding assertCut(
      Case variant, Severity severity, String address, String mention) {
    Finding finding = variant.check(RULE).only(RULE.id(), severity);
    assertThat(finding.address().text()).isEqualTo(address);
    assertThat(Checked.text(finding)).contains(mention);
    return finding;
  }

  private static void assertSilent(Case variant) {
    assertThat(variant.check(RULE)).isEqualTo(new Checked(List.of(), List.of()));
  }

  @Test
  void withoutTheClusterUsualWebhookPortsAreAWarning() {
    assertCut(narrowed(), Severity.WARNING, WIDE, "9443");
    assertThat(narrowed().check(RULE).unchecked()).containsExactly(RULE.id());
  }

  @Test
  void theClusterShowsWhichWebhooksAreCutOff() {
    Finding finding =
        assertCut(withWebhook(9443, "Fail"), Severity.BLOCKER, WIDE, "ingress.lb.example");
    assertThat(finding.workloads()).map(String::valueOf).containsExactly("edge/Pod/lb");

    assertCut(withWebhook(9443, "Ignore"), Severity.WARNING, WIDE, "skip it");
    assertSilent(withWebhook(10250, "Fail"));
  }

  @Test
  void aRuleMovedToAnotherResourceIsNoLoss() {
    assertSilent(
        narrowed().after(KUBELET, "/from_port", "1025").after(KUBELET, "/to_port", "65535"));
  }

  @Test
  void eachStyleOfRuleCanCutAnEssentialFlow() {
    assertCut(
        narrowed().after(KUBELET, "/ip_protocol", "\"udp\""), Severity.BLOCKER, WIDE, "10250");
    assertCut(
        delete(quiet(), "aws_security_group_rule.between_nodes"),
        Severity.BLOCKER,
        "aws_security_group_rule.between_nodes",
        "DNS");
    assertCut(delete(quiet(), EGRESS), Severity.BLOCKER, EGRESS, "API server");
    assertCut(quiet().after(PLANE, "/ingress", "[]"), Severity.BLOCKER, PLANE, "API server");
  }

  @Test
  void aRangeThatCoversTheNodesStandsInForTheirGroup() {
    Function<String, Case> byRange =
        range ->
            Edits.create(
                quiet().after(PLANE, "/ingress", "[]"),
                "aws_vpc_security_group_ingress_rule.api",
                json(
                    "{'security_group_id':'%s','ip_protocol':'tcp','from_port':443,'to_port':443,'cidr_ipv4':'%s'}",
                    Edits.id(quiet(), PLANE), range));

    assertSilent(byRange.apply("10.60.0.0/16"));
    assertCut(byRange.apply("10.60.0.0/22"), Severity.WARNING, PLANE, "10.60.4.0/22");
    assertCut(byRange.apply("10.70.0.0/16"), Severity.BLOCKER, PLANE, "API server");
  }

  @Test
  void outboundRulesNarrowedToTheVpcMayStillDo() {
    assertCut(
        quiet().after(EGRESS, "/cidr_ipv4", "\"10.60.0.0/16\""),
        Severity.WARNING,
        EGRESS,
        "registries");
  }

  @Test
  void aRuleThatNodesDoNotNeedMayGo() {
    String ssh =
        json(
            "{'type':'ingress','security_group_id':'%s','protocol':'tcp','from_port':22,'to_port':22,'cidr_blocks':['203.0.113.0/24']}",
            Edits.id(quiet(), NODES));

    assertSilent(quiet().add("aws_security_group_rule.ssh", ssh, "null", "delete"));
  }

  @Test
  void detachingTheControlPlanesGroupCutsItsRules() {
    String cluster = "aws_eks_cluster.main";

    assertCut(
        quiet().after(cluster, "/vpc_config/0/security_group_ids", "[]"),
        Severity.BLOCKER,
        cluster,
        "API server");
  }

  @Test
  void anIsolatedSubnetNeedsItsEndpoints() {
    String registry = "aws_vpc_endpoint.service[\"ecr.dkr\"]";
    assertCut(delete(quiet(), registry), Severity.BLOCKER, registry, "ecr.dkr");
    assertCut(
        quiet().after(registry, "/private_dns_enabled", "false"),
        Severity.BLOCKER,
        registry,
        "ecr.dkr");
    assertCut(
        quiet().after("aws_vpc_endpoint.s3", "/route_table_ids", "[]"),
        Severity.BLOCKER,
        "aws_vpc_endpoint.s3",
        "s3");

    assertSilent(Edits.replace(quiet(), registry));
    assertSilent(
        delete(quiet(), registry)
            .standing(
                "aws_route_table.nodes",
                "/route",
                json("[{'cidr_block':'0.0.0.0/0','transit_gateway_id':'tgw-1'}]")));
  }

  @Test
  void anIsolatedSubnetCannotUseThePublicEndpoint() {
    String cluster = "aws_eks_cluster.main";
    Case variant =
        quiet()
            .after(cluster, "/vpc_config/0/endpoint_private_access", "false")
            .after(cluster, "/vpc_config/0/endpoint_public_access", "true");

    assertCut(variant, Severity.BLOCKER, cluster, "no route out");
  }

  /** The API server lets in 10.60.0.0/21, and a copy of the node group goes into these subnets. */
  private static Case newGroupIn(String... subnets) {
    String group = "aws_eks_node_group.main";
    Case plan = Variants.unchanged("network/security-group-narrowed");
    Variants.without(plan, KUBELET)
        .standing(
            PLANE,
            "/ingress",
            json(
                "[{'protocol':'tcp','from_port':443,'to_port':443,'cidr_blocks':['10.60.0.0/21']}]"));
    Variants.existing(plan, "aws_subnet.in", "{'id':'subnet-in','cidr_block':'10.60.1.0/24'}");
    Variants.existing(plan, "aws_subnet.out", "{'id':'subnet-out','cidr_block':'10.60.8.0/22'}");
    ObjectNode copy = (ObjectNode) plan.change(group).get("before").deepCopy();
    Stream.of(subnets).forEach(copy.put("node_group_name", "more").putArray("subnet_ids")::add);
    return Edits.create(plan, MORE, copy.toString());
  }

  @Test
  void aNewGroupInASubnetThatTheRangesLeaveOutIsCutOff() {
    assertSilent(newGroupIn("subnet-in"));
    assertCut(newGroupIn("subnet-out"), Severity.BLOCKER, MORE, "API server");
  }

  @Test
  void aNewGroupWithOnlySomeSubnetsLeftOutIsAWarning() {
    assertCut(newGroupIn("subnet-in", "subnet-out"), Severity.WARNING, MORE, "10.60.8.0/22");
  }

  @Test
  void aNewGroupInASubnetOfUnknownRangeIsNotChecked() {
    assertThat(newGroupIn("subnet-elsewhere").check(RULE).unchecked()).containsExactly(RULE.id());
  }

  @Test
  void whoElsePodsReachThroughAnEgressRuleIsNotKnown() {
    Case plan = quiet();
    String database =
        json(
            "{'security_group_id':'%s','cidr_ipv4':'10.50.0.0/16','ip_protocol':'tcp','from_port':5432,'to_port':5432}",
            Edits.id(plan, NODES));
    plan.add("aws_vpc_security_group_egress_rule.database", database, "null", "delete");
    assertThat(plan.report().notUnderstood()).as("a wider rule stays").isEmpty();

    plan.standing(EGRESS, "/cidr_ipv4", "\"10.0.0.0/12\"").standing(NODES, "/egress", "[]");
    assertThat(plan.report().notUnderstood())
        .singleElement()
        .satisfies(it -> assertThat(it.why()).contains("goes out by tcp 5432 to 10.50.0.0/16"));
  }

  @Test
  void whoElseCallsTheApiServerIsNotKnown() {
    Case plan = quiet();
    String vpn =
        json(
            "{'security_group_id':'%s','cidr_ipv4':'172.16.0.0/12','ip_protocol':'tcp','from_port':443,'to_port':443}",
            Edits.id(plan, PLANE));
    assertThat(
            plan.add("aws_vpc_security_group_ingress_rule.vpn", vpn, "null", "delete")
                .report()
                .notUnderstood())
        .singleElement()
        .satisfies(it -> assertThat(it.why()).contains("comes in by tcp 443 from 172.16.0.0/12"));
  }

  @ParameterizedTest
  @CsvSource({"$Latest, true", "1, false"})
  void theNextNodeOfAGroupWithNoRefreshNeedsItsSecurityGroupsToo(String version, boolean warns) {
    Case harbor =
        Variants.unchanged(ClusterAccessLostTest.MIXED)
            .standing(
                "aws_autoscaling_group.edge",
                "/launch_template/0/version",
                Variants.quoted(version))
            .after("aws_launch_template.edge", "/vpc_security_group_ids", "[\"sg-0abc1\"]");
    assertThat(
            harbor.check(RULE).of(RULE.id(), Severity.WARNING).stream()
                .anyMatch(it -> it.message().contains("the next nodes of")))
        .isEqualTo(warns);
  }

  @Test
  void whatReachesTheControlPlanesOwnSubnetThroughAnAclIsNotKnown() {
    String cluster = "aws_eks_cluster.main";
    Case harbor =
        Variants.unchanged(ClusterAccessLostTest.MIXED)
            .standing(cluster, "/vpc_config/0/subnet_ids", "[\"subnet-0aa1\"]");
    Edits.standing(harbor, "aws_subnet.plane", json("{'id':'subnet-0aa1'}"));
    Edits.create(harbor, "aws_network_acl.closed", json("{'subnet_ids':['subnet-0aa1']}"));
    assertThat(harbor.report().notUnderstood())
        .singleElement()
        .matches(it -> it.why().contains("control plane's subnet"));
  }
}
