package dev.preflight.eks.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class NodeRoleBrokenTest {
  private static final String RULE = "node-role-broken";
  private static final String NODE = "aws_iam_role.node";
  private static final String REGISTRY =
      "aws_iam_role_policy_attachment.node[\"AmazonEC2ContainerRegistryReadOnly\"]";
  private static final String CNI = "aws_iam_role_policy_attachment.node[\"AmazonEKS_CNI_Policy\"]";

  private final Case shop = Shop.unchanged();

  @Test
  void aNodeRoleLosesItsRegistryPolicy() {
    Finding broken = Case.of("identity/iam-edits").check().only(RULE, Severity.BLOCKER);
    assertThat(broken.message()).contains("mill-node", "AmazonEC2ContainerRegistryReadOnly");
  }

  @Test
  void anyPolicyThatAllowsTheSameWillDo() {
    shop.after(
            REGISTRY,
            "/policy_arn",
            Variants.quoted(Variants.AWS_POLICY + "AmazonEC2ContainerRegistryPullOnly"))
        .actions(REGISTRY, "delete", "create");
    assertThat(shop.check().findings()).isEmpty();

    shop.after(REGISTRY, "/policy_arn", Variants.quoted(Variants.ACCOUNT + "policy/pull"));
    shop.check().only(RULE, Severity.WARNING);
  }

  @Test
  void theCniPolicyMayGoOnceTheCniHasARole() {
    Edits.delete(shop, CNI).check().only(RULE, Severity.BLOCKER);

    shop.standing(
        "aws_eks_addon.core[\"vpc-cni\"]",
        "/service_account_role_arn",
        Variants.quoted(Variants.ACCOUNT + "role/cni"));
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
                    .put("value", Variants.ACCOUNT + "role/cni"));

    assertThat(shop.check().findings()).isEmpty();
  }

  @Test
  void anAddonsOwnAssociationNeedsTheNodesToFetchCredentials() {
    String policy = "aws_iam_role_policy.agent";
    String document =
        Edits.json("{'Statement':{'Effect':'Allow','Action':'eks-auth:*','Resource':'*'}}");
    Variants.without(shop, ".*AmazonEKSWorkerNodePolicy.*")
        .standing(NODE, "/managed_policy_arns", "[]")
        .add(
            policy,
            Edits.json(
                "{'name':'agent','role':'shop-node','policy':%s}", Variants.quoted(document)),
            "null",
            "delete");
    assertThat(shop.check().of(RULE)).isEmpty();
    shop.standing(
        "aws_eks_addon.core[\"vpc-cni\"]",
        "/pod_identity_association",
        Edits.json("[{'service_account':'aws-node','role_arn':'%srole/cni'}]", Variants.ACCOUNT));
    assertThat(Checked.text(shop.check().only(RULE, Severity.BLOCKER))).contains("Pod Identity");
  }

  @Test
  void theClusterRoleNeedsItsPolicy() {
    assertThat(
            Edits.delete(shop, "aws_iam_role_policy_attachment.cluster")
                .check()
                .only(RULE, Severity.BLOCKER)
                .message())
        .contains("control plane", "AmazonEKSClusterPolicy");
  }

  @Test
  void theRoleMustGoOnTrustingEc2() {
    String trust = shop.change(NODE).at("/before/assume_role_policy").toString();

    assertThat(
            shop.after(NODE, "/assume_role_policy", trust.replace("ec2.", "ssm."))
                .check()
                .only(RULE, Severity.BLOCKER)
                .message())
        .contains("stops trusting ec2.amazonaws.com");
  }

  @Test
  void aRoleMayGoOnlyWithItsNodes() {
    shop.actions(NODE, "delete", "create").check().onlyAlarm(RULE, Severity.BLOCKER);
    Edits.delete(shop, NODE).check().onlyAlarm(RULE, Severity.BLOCKER);
    assertThat(Edits.delete(shop, "aws_eks_node_group.general").check().of(RULE)).isEmpty();
  }

  @Test
  void withoutItsGroupsInThePlanItIsAWarningUnlessAnEntryAdmitsIt() {
    Variants.without(Edits.delete(shop.withoutState(), REGISTRY), "aws_eks_node_group.*");
    shop.check().only(RULE, Severity.WARNING);

    shop.standing(
        "aws_eks_cluster.main", "/access_config", Edits.json("[{'authentication_mode':'API'}]"));
    Variants.existing(
        shop,
        "aws_eks_access_entry.node",
        "{'cluster_name':'shop','type':'EC2_LINUX','principal_arn':'%srole/shop-node'}"
            .formatted(Variants.ACCOUNT));
    shop.check().only(RULE, Severity.BLOCKER);
  }

  @Test
  void selfManagedNodesAreFoundThroughTheirProfile() {
    Case harbor = Variants.unchanged(ClusterAccessLostTest.MIXED);
    assertThat(
            Edits.delete(harbor, REGISTRY.replace("node", "edge"))
                .check()
                .only(RULE, Severity.BLOCKER)
                .message())
        .contains("harbor-edge");

    harbor = Variants.unchanged(ClusterAccessLostTest.MIXED);
    Edits.delete(harbor, "aws_iam_instance_profile.edge").check().onlyAlarm(RULE, Severity.BLOCKER);
  }

  @Test
  void aNodeRoleOfNoPlannedGroupIsNotPassedUnseen() {
    String role = "aws_iam_role.karpenter";
    String values =
        "{'name':'spot','arn':'%srole/spot','managed_policy_arns':['%sAmazonEKSWorkerNodePolicy']}";
    Edits.delete(
        Variants.existing(shop, role, values.formatted(Variants.ACCOUNT, Variants.AWS_POLICY)),
        role);
    assertThat(shop.check().unchecked()).doesNotContain(RULE);
    assertThat(shop.withoutState().check().unchecked()).contains(RULE);
    assertThat(shop.check().findings()).isEmpty();
  }

  @Test
  void aRoleMeantForTheCniLeavesADoubtInAnyPartition() {
    String trust =
        Shop.present(Shop.ORDERS, "assume_role_policy")
            .replace("shop:orders", "kube-system:aws-node");
    Edits.delete(shop.withoutState(), CNI)
        .standing(Shop.ORDERS, "/assume_role_policy", Variants.quoted(trust));
    shop.check().only(RULE, Severity.WARNING);
    shop.editPlan(
        plan ->
            plan.setAll(
                (ObjectNode) Case.json(plan.toString().replace("arn:aws:", "arn:aws-us-gov:"))));
    shop.check().only(RULE, Severity.WARNING);
  }

  @Test
  void anotherRoleInTheProfileOfRunningNodesIsNotPassed() {
    Case swapped =
        Variants.unchanged(ClusterAccessLostTest.MIXED)
            .after("aws_iam_instance_profile.edge", "/role", "\"other\"");
    assertThat(swapped.report().notUnderstood())
        .singleElement()
        .matches(it -> it.why().contains("new role"));
  }

  private static Case withHopLimit(int hops) {
    return Variants.unchanged(ClusterAccessLostTest.MIXED)
        .standing(
            "aws_launch_template.edge",
            "/metadata_options",
            Edits.json("[{'http_tokens':'required','http_put_response_hop_limit':%s}]", hops));
  }

  @ParameterizedTest
  @CsvSource({"2, 1", "1, 0"})
  void podsThatReachImdsMayUseAPolicyThatTheTeamWrote(int hops, int notUnderstood) {
    Case harbor = withHopLimit(hops);
    String role = harbor.change("aws_iam_role.edge").at("/before/name").asString();
    String policy =
        Variants.quoted(
            Edits.json("{'Statement':{'Effect':'Allow','Action':'s3:GetObject','Resource':'*'}}"));
    harbor.add(
        "aws_iam_role_policy.assets",
        Edits.json("{'name':'assets','role':'%s','policy':%s}", role, policy),
        "null",
        "delete");
    harbor.add(
        "aws_iam_role_policy_attachment.ssm",
        Edits.json(
            "{'role':'%s','policy_arn':'%sAmazonSSMManagedInstanceCore'}",
            role, Variants.AWS_POLICY),
        "null",
        "delete");
    assertThat(harbor.check().alarms()).isEmpty();
    assertThat(
            harbor.report().notUnderstood().stream()
                .filter(it -> it.address().text().endsWith("assets")))
        .hasSize(notUnderstood);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[]", "[{\"name\":\"elsewhere\"}]"})
  void theNextNodesRoleHasToBeInThePlan(String profile) {
    Case harbor =
        Variants.unchanged(ClusterAccessLostTest.MIXED)
            .standing("aws_autoscaling_group.edge", "/launch_template/0/version", "\"$Latest\"")
            .after("aws_launch_template.edge", "/iam_instance_profile", profile);
    assertThat(harbor.report().notUnderstood())
        .singleElement()
        .matches(it -> it.why().contains("role of the next node"));
  }

  @Test
  void aNewDenyOnTheNodeRoleMayStopAPod() {
    Case harbor = withHopLimit(2);
    String role = harbor.change("aws_iam_role.edge").at("/before/name").asString();
    String policy =
        Variants.quoted(
            Edits.json("{'Statement':{'Effect':'Deny','Action':'s3:*','Resource':'*'}}"));
    harbor.add(
        "aws_iam_role_policy.fence",
        "null",
        Edits.json("{'name':'fence','role':'%s','policy':%s}", role, policy),
        "create");

    assertThat(harbor.report().notUnderstood())
        .singleElement()
        .matches(it -> it.why().contains("through the node role"));
  }
}
