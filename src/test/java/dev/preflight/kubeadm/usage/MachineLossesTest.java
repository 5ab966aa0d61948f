package dev.preflight.kubeadm.usage;

import static dev.preflight.rules.Severity.BLOCKER;
import static dev.preflight.rules.Severity.WARNING;
import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.kubeadm.rules.Kubeadm;
import dev.preflight.report.Report;
import dev.preflight.testing.Case;
import dev.preflight.testing.Edits;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Five nodes in 192.168.0.0/24 share a security group, a route table and a role. */
class MachineLossesTest {
  private static final String RULE = "network-path-cut";
  private static final String OLD_RULE = "aws_vpc_security_group_ingress_rule.old";

  private final Case plan = cluster();

  private static Case cluster() {
    Case plan = Kubeadm.quiet();
    for (int n = 1; n <= 5; n++) {
      plan.standing(Kubeadm.node(n), "/vpc_security_group_ids", "[\"sg-0abc1\"]")
          .standing(Kubeadm.node(n), "/iam_instance_profile", "\"nodes\"");
    }
    Edits.standing(plan, "aws_security_group.nodes", json("{'id':'sg-0abc1'}"));
    Edits.standing(plan, "aws_iam_instance_profile.nodes", json("{'name':'nodes','role':'node'}"));
    Edits.standing(
        plan,
        "aws_iam_role.node",
        json("{'name':'node','arn':'arn:aws:iam::123456789012:role/node'}"));
    Edits.standing(plan, "aws_route_table.nodes", json("{'id':'rtb-1a2b'}"));
    return Edits.standing(
        plan,
        "aws_route_table_association.nodes",
        json("{'subnet_id':'%s','route_table_id':'rtb-1a2b'}", Edits.id(plan, "aws_subnet.old")));
  }

  private static String rule(String range, int port) {
    return json(
        "{'security_group_id':'sg-0abc1','cidr_ipv4':'%s','ip_protocol':'tcp','from_port':%s,'to_port':%s}",
        range, port, port);
  }

  private Case deleting(String address, String values) {
    return plan.add(address, values, "null", "delete");
  }

  private List<String> notUnderstood() {
    return plan.report().notUnderstood().stream().map(it -> it.address().text()).toList();
  }

  @ParameterizedTest
  @CsvSource({"6443, API server", "2380, etcd", "10250, kubelets"})
  void aPortBetweenTheNodesHasToStayOpen(int port, String told) {
    assertThat(
            deleting(OLD_RULE, rule("192.168.0.0/24", port))
                .check()
                .onlyAlarm(RULE, BLOCKER)
                .message())
        .contains(told, "tcp " + port);
  }

  @Test
  void anotherRuleMayTakeItsPlace() {
    deleting(OLD_RULE, rule("192.168.0.0/24", 6443));
    Edits.create(plan, "aws_vpc_security_group_ingress_rule.next", rule("192.168.0.0/16", 6443));
    assertThat(plan.report().verdict()).isEqualTo(Report.Verdict.PASS);
  }

  @Test
  void withoutTheClusterAMachineOnlyLooksLikeANode() {
    deleting(OLD_RULE, rule("192.168.0.0/24", 6443))
        .withoutState()
        .standing(Kubeadm.node(1), "/tags", json("{'Name':'control-plane-1'}"));
    plan.check().onlyAlarm(RULE, WARNING);
  }

  @ParameterizedTest
  @CsvSource({"10.0.0.0/8, 6443, 1", "192.168.0.0/24, 8080, 1", "10.0.0.0/8, 22, 0"})
  void whoUsesAnyOtherRuleIsNotKnown(String range, int port, int changes) {
    assertThat(deleting(OLD_RULE, rule(range, port)).check().alarms()).isEmpty();
    assertThat(notUnderstood()).hasSize(changes);
  }

  @Test
  void theDefaultRouteIsAWarningAndAnotherIsNotUnderstood() {
    String route =
        "{'route_table_id':'rtb-1a2b','destination_cidr_block':'%s','nat_gateway_id':'nat-1a2b'}";
    deleting("aws_route.out", json(route, "0.0.0.0/0"));
    deleting("aws_route.office", json(route, "10.0.0.0/8"));
    assertThat(plan.check().onlyAlarm(RULE, WARNING).address().text()).isEqualTo("aws_route.out");
    assertThat(notUnderstood()).containsExactly("aws_route.office");
  }

  @Test
  void aNetworkAclAndALostPolicyAreNotUnderstood() {
    Edits.create(
        plan,
        "aws_network_acl.it",
        json("{'subnet_ids':['%s']}", Edits.id(plan, "aws_subnet.old")));
    deleting(
        "aws_iam_role_policy_attachment.disks",
        json(
            "{'role':'node','policy_arn':'arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy'}"));
    assertThat(notUnderstood())
        .containsExactly("aws_network_acl.it", "aws_iam_role_policy_attachment.disks");
  }
}
