package dev.preflight.rules.eks.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.rules.eks.identity.Edits;
import dev.preflight.rules.eks.identity.Shop;
import dev.preflight.testing.Case;
import org.junit.jupiter.api.Test;

class NodeRoleBrokenTest {
  private static final String RULE = "node-role-broken";
  private static final String NODE = "aws_iam_role.node";
  private static final String REGISTRY =
      "aws_iam_role_policy_attachment.node[\"AmazonEC2ContainerRegistryReadOnly\"]";
  private static final String CNI = "aws_iam_role_policy_attachment.node[\"AmazonEKS_CNI_Policy\"]";

  private final Case shop = Shop.unchanged();

  @Test
  void aNodeRoleLosesItsRegistryPolicy() {
    Finding broken = Case.of("identity/iam-edits").check().only(RULE);

    assertThat(broken.severity()).isEqualTo(Severity.BLOCKER);
    assertThat(broken.message()).contains("mill-node", "AmazonEC2ContainerRegistryReadOnly");
  }

  @Test
  void anyPolicyThatAllowsTheSameWillDo() {
    shop.after(
            REGISTRY,
            "/policy_arn",
            Edits.quoted(Edits.AWS_POLICY + "AmazonEC2ContainerRegistryPullOnly"))
        .actions(REGISTRY, "delete", "create");
    assertThat(shop.check().findings()).isEmpty();

    shop.after(REGISTRY, "/policy_arn", Edits.quoted(Edits.ACCOUNT + "policy/pull"));
    assertThat(shop.check().only(RULE).severity()).isEqualTo(Severity.WARNING);
  }

  @Test
  void theCniPolicyMayGoOnceTheCniHasARole() {
    assertThat(Edits.delete(shop, CNI).check().only(RULE).severity()).isEqualTo(Severity.BLOCKER);

    shop.standing(
        "aws_eks_addon.core[\"vpc-cni\"]",
        "/service_account_role_arn",
        Edits.quoted(Edits.ACCOUNT + "role/cni"));
    assertThat(shop.check().findings()).isEmpty();
  }

  @Test
  void runningCniPodsShowTheirOwnRole() {
    Edits.delete(shop, CNI)
        .editEach(
            "Pod",
            pod ->
                pod.withObject("/spec/containers/0")
                    .putArray("env")
                    .addObject()
                    .put("name", "AWS_ROLE_ARN")
                    .put("value", Edits.ACCOUNT + "role/cni"));

    assertThat(shop.check().findings()).isEmpty();
  }

  @Test
  void theClusterRoleNeedsItsPolicy() {
    assertThat(
            Edits.delete(shop, "aws_iam_role_policy_attachment.cluster")
                .check()
                .only(RULE)
                .message())
        .contains("control plane", "AmazonEKSClusterPolicy");
  }

  @Test
  void theRoleMustGoOnTrustingEc2() {
    String trust = shop.change(NODE).at("/before/assume_role_policy").toString();

    assertThat(
            shop.after(NODE, "/assume_role_policy", trust.replace("ec2.", "ssm."))
                .check()
                .only(RULE)
                .message())
        .contains("stops trusting ec2.amazonaws.com");
  }

  @Test
  void aRoleMayGoOnlyWithItsNodes() {
    assertThat(shop.actions(NODE, "delete", "create").check().alarms()).containsExactly(RULE);
    assertThat(Edits.delete(shop, NODE).check().alarms()).containsExactly(RULE);
    assertThat(Edits.delete(shop, "aws_eks_node_group.general").check().of(RULE)).isEmpty();
  }

  @Test
  void withoutItsGroupsInThePlanItIsAWarningUnlessAnEntryAdmitsIt() {
    Edits.without(Edits.delete(shop.withoutState(), REGISTRY), "aws_eks_node_group.*");
    assertThat(shop.check().only(RULE).severity()).isEqualTo(Severity.WARNING);

    shop.standing(
        "aws_eks_cluster.main", "/access_config", Edits.json("[{'authentication_mode':'API'}]"));
    Edits.existing(
        shop,
        "aws_eks_access_entry.node",
        "{'cluster_name':'shop','type':'EC2_LINUX','principal_arn':'%srole/shop-node'}"
            .formatted(Edits.ACCOUNT));
    assertThat(shop.check().only(RULE).severity()).isEqualTo(Severity.BLOCKER);
  }

  @Test
  void selfManagedNodesAreFoundThroughTheirProfile() {
    Case harbor = Edits.unchanged(ClusterAccessLostTest.MIXED);
    assertThat(Edits.delete(harbor, REGISTRY.replace("node", "edge")).check().only(RULE).message())
        .contains("harbor-edge");

    harbor = Edits.unchanged(ClusterAccessLostTest.MIXED);
    assertThat(Edits.delete(harbor, "aws_iam_instance_profile.edge").check().alarms())
        .containsExactly(RULE);
  }
}
