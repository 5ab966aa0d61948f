package dev.preflight.eks.rules;

import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdentityAccessTest {
  private static final String LOST = "irsa-trust-lost";
  private static final String BROKEN = "node-role-broken";
  private static final String ASSOCIATION = "aws_eks_pod_identity_association.queue";
  private static final String ROLE = "aws_iam_role.queue";
  private static final String ARN = "arn:aws:iam::123456789012:role/shop-queue";
  private static final String BLOCK = json("{'service_account':'orders','role_arn':'%s'}", ARN);
  private static final String PODS = "{'Service':'pods.eks.amazonaws.com'}";
  private static final String BOTH = "['sts:AssumeRole','sts:TagSession']";
  private static final String ASSUME = "'sts:AssumeRole'";
  private static final String TRUST = "/assume_role_policy";

  /** A new role is associated with store/orders, whose two pods run on EC2 nodes with the agent. */
  private static Case added() {
    return Case.of("identity/new-association");
  }

  /** The same once it is applied. */
  private static Case associated(String trust) {
    Case plan =
        added()
            .after(ROLE, "/arn", '"' + ARN + '"')
            .after(ROLE, TRUST, trust)
            .after(ASSOCIATION, "/role_arn", '"' + ARN + '"');
    Stream.of(ROLE, ASSOCIATION)
        .forEach(address -> plan.change(address).set("before", plan.change(address).get("after")));
    return Edits.keep(plan, ROLE, ASSOCIATION);
  }

  private static String trust(String principal, String actions, String condition) {
    return '"'
        + json("{'Statement':[{'Effect':'Allow','Principal':"
                + principal
                + ",'Action':"
                + actions
                + ",'Condition':{"
                + condition
                + "}}]}")
            .replace("\"", "\\\"")
        + '"';
  }

  private static String says(Case plan, String rule, Severity severity) {
    return Checked.text(plan.check().only(rule, severity));
  }

  private static Case withoutAgent() {
    return added()
        .standing("aws_eks_addon.identity", "/addon_name", "\"other\"")
        .editEach(
            "DaemonSet",
            set -> {
              if (set.at("/metadata/name").asString().contains("identity")) {
                set.withObjectProperty("metadata").put("name", "other");
              }
            });
  }

  @Test
  void aSoundAssociationIsSilent() {
    assertThat(added().check().alarms()).isEmpty();
  }

  @Test
  void podIdentityNeedsItsAgent() {
    assertThat(says(withoutAgent(), LOST, Severity.BLOCKER))
        .contains("eks-pod-identity-agent", "store/orders");
    assertThat(withoutAgent().withoutState().check().unchecked()).contains(LOST);
  }

  @Test
  void fargateHasNoPodIdentity() {
    Case onFargate =
        added()
            .editEach(
                "Node",
                node ->
                    node.withObject("/metadata/labels")
                        .put("eks.amazonaws.com/compute-type", "fargate"));
    assertThat(says(onFargate, LOST, Severity.BLOCKER)).contains("Fargate");
    Case moved =
        Edits.create(
            associated(trust(PODS, BOTH, "")),
            "aws_eks_fargate_profile.store",
            json("{'cluster_name':'shop','selector':[{'namespace':'sto*'}]}"));
    assertThat(says(moved, LOST, Severity.BLOCKER)).contains("aws_eks_fargate_profile.store");
  }

  @Test
  void tagSessionIsNeededOnlyWithTags() {
    assertThat(says(added().after(ROLE, TRUST, trust(PODS, ASSUME, "")), LOST, Severity.BLOCKER))
        .contains("sts:TagSession");
    Case both =
        associated(trust(PODS, BOTH, ""))
            .after(ROLE, TRUST, trust(PODS, ASSUME, ""))
            .after(ASSOCIATION, "/disable_session_tags", "true");
    assertThat(both.check().alarms()).isEmpty();
  }

  @Test
  void aConditionOnATagFailsWithoutTags() {
    Case plan =
        associated(
                trust(PODS, BOTH, "'StringEquals':{'aws:RequestTag/kubernetes-namespace':'store'}"))
            .after(ASSOCIATION, "/disable_session_tags", "true");
    assertThat(says(plan, LOST, Severity.BLOCKER)).contains("disable_session_tags");
    assertThat(
            associated(trust(PODS, BOTH, ""))
                .after(ASSOCIATION, "/disable_session_tags", "true")
                .check()
                .alarms())
        .isEmpty();
  }

  private static Case targeting(String trusted) {
    String target = "arn:aws:iam::123456789012:role/target";
    return Edits.standing(
            associated(trust(PODS, BOTH, "")),
            "aws_iam_role.target",
            json(
                "{'name':'target','arn':'%s','assume_role_policy':%s}",
                target, trust("{'AWS':'" + trusted + "'}", BOTH, "")))
        .after(ASSOCIATION, "/target_role_arn", '"' + target + '"');
  }

  @Test
  void aTargetRoleMustTrustTheFirst() {
    assertThat(targeting(ARN).check().alarms()).isEmpty();
    assertThat(says(targeting(ARN + "-old"), LOST, Severity.BLOCKER))
        .contains("target does not trust shop-queue");
    assertThat(says(targeting("arn:aws:iam::123456789012:root"), LOST, Severity.WARNING))
        .contains("sts:AssumeRole");
  }

  @Test
  void aPrincipalHasNoPartialWildcard() {
    Case plan =
        associated(trust(PODS, BOTH, ""))
            .after(ROLE, TRUST, trust("{'Service':'pods.eks.*'}", BOTH, ""));
    assertThat(says(plan, LOST, Severity.BLOCKER)).contains("stops trusting");
  }

  @Test
  void chinasPrincipalIsEc2s() {
    String china = trust("{'Service':'ec2.amazonaws.com.cn'}", ASSUME, "");
    assertThat(
            added()
                .before("aws_iam_role.node", TRUST, china)
                .actions("aws_iam_role.node", "update")
                .check()
                .alarms())
        .isEmpty();
    Case lost =
        added()
            .before("aws_iam_role.node", TRUST, china)
            .after("aws_iam_role.node", TRUST, trust(PODS, ASSUME, ""));
    assertThat(says(lost, BROKEN, Severity.BLOCKER)).contains("stops trusting ec2");
  }

  @Test
  void autoModeNeedsTagSession() {
    String on = json("[{'enabled':true}]");
    Case lost =
        added()
            .standing("aws_eks_cluster.main", "/compute_config", on)
            .before(
                "aws_iam_role.cluster", TRUST, trust("{'Service':'eks.amazonaws.com'}", BOTH, ""))
            .actions("aws_iam_role.cluster", "update");
    assertThat(says(lost, BROKEN, Severity.BLOCKER)).contains("sts:TagSession");
    assertThat(added().after("aws_eks_cluster.main", "/compute_config", on).check().of(BROKEN))
        .extracting(Finding::severity)
        .containsExactly(Severity.BLOCKER, Severity.WARNING);
  }

  private static Case newRole(String... policies) {
    Case plan =
        Edits.create(
            added(),
            "aws_iam_role.next",
            json(
                "{'name':'next','assume_role_policy':%s}",
                trust("{'Service':'ec2.amazonaws.com'}", ASSUME, "")));
    for (String policy : policies) {
      Edits.create(
          plan,
          "aws_iam_role_policy_attachment." + policy,
          json("{'role':'next','policy_arn':'arn:aws:iam::aws:policy/%s'}", policy));
    }
    Edits.create(plan, "aws_iam_instance_profile.next", json("{'name':'next','role':'next'}"));
    Edits.create(
        plan,
        "aws_launch_template.next",
        json("{'name':'next','iam_instance_profile':[{'name':'next'}]}"));
    return Edits.create(
        plan,
        "aws_autoscaling_group.next",
        json(
            "{'name':'next','launch_template':[{'name':'next'}],'tag':[{'key':'kubernetes.io/cluster/shop'}]}"));
  }

  private static Case admitted(Case plan) {
    return Edits.create(
        plan,
        "aws_eks_access_entry.next",
        json(
            "{'cluster_name':'shop','type':'EC2_LINUX','principal_arn':'arn:aws:iam::123456789012:role/next'}"));
  }

  @Test
  void aNewNodeRoleNeedsItsPoliciesAndAnEntry() {
    String[] all = {
      "AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryReadOnly", "AmazonEKS_CNI_Policy"
    };
    assertThat(admitted(newRole(all)).check().of(BROKEN)).isEmpty();
    assertThat(says(admitted(newRole(all[0], all[2])), BROKEN, Severity.BLOCKER))
        .contains("AmazonEC2ContainerRegistryPullOnly");
    assertThat(
            says(
                newRole(all)
                    .standing(
                        "aws_eks_cluster.main",
                        "/access_config",
                        json("[{'authentication_mode':'API'}]")),
                BROKEN,
                Severity.BLOCKER))
        .contains("no access entry");
  }

  @Test
  void aDriverWithNoRoleFallsBackOnTheNodes() {
    String rule = "addon-credentials-missing";
    Supplier<Case> driver =
        () ->
            Edits.create(
                added(),
                "aws_eks_addon.ebs",
                json("{'cluster_name':'shop','addon_name':'aws-ebs-csi-driver'}"));
    Supplier<Case> allowed =
        () ->
            Edits.create(
                driver.get(),
                "aws_iam_role_policy_attachment.ebs",
                json(
                    "{'role':'eks-node','policy_arn':'arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy'}"));
    assertThat(says(driver.get(), rule, Severity.WARNING))
        .contains("lacks AmazonEBSCSIDriverPolicy");
    assertThat(allowed.get().check().of(rule)).isEmpty();
    assertThat(
            says(
                allowed
                    .get()
                    .standing(
                        "aws_launch_template.web",
                        "/metadata_options/0/http_put_response_hop_limit",
                        "1"),
                rule,
                Severity.WARNING))
        .contains("hop limit is 1");
    assertThat(
            driver
                .get()
                .after("aws_eks_addon.ebs", "/service_account_role_arn", '"' + ARN + '"')
                .check()
                .of(rule))
        .isEmpty();
  }

  @Test
  void aDriverMayGiveUpItsRoleWhereItsNodesServeIt() {
    String addon =
        "{'cluster_name':'shop','addon_name':'aws-ebs-csi-driver','service_account_role_arn':'%s'}";
    Supplier<Case> dropped =
        () ->
            added()
                .withoutState()
                .add(
                    "aws_eks_addon.ebs",
                    json(addon, "arn:aws:iam::123456789012:role/ebs"),
                    json(addon, ""),
                    "update");
    assertThat(says(dropped.get(), LOST, Severity.WARNING))
        .contains("lacks AmazonEBSCSIDriverPolicy");
    Case served =
        Edits.standing(
            dropped.get(),
            "aws_iam_role_policy_attachment.ebs",
            json(
                "{'role':'eks-node','policy_arn':'arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy'}"));
    assertThat(says(served, LOST, Severity.NOTE)).contains("falls back");
  }

  @Test
  void karpentersNewNodeRoleNeedsAnEntry() {
    Supplier<Case> plan =
        () ->
            Edits.create(
                    Edits.create(
                        added(),
                        "aws_iam_role.next",
                        json(
                            "{'name':'next','assume_role_policy':%s}",
                            trust("{'Service':'ec2.amazonaws.com'}", ASSUME, ""))),
                    "kubernetes_manifest.nodes",
                    json(
                        "{'manifest':{'kind':'EC2NodeClass','metadata':{'name':'default'},'spec':{'role':'next'}}}"))
                .standing(
                    "aws_eks_cluster.main",
                    "/access_config",
                    json("[{'authentication_mode':'API'}]"));
    assertThat(says(plan.get(), BROKEN, Severity.BLOCKER))
        .contains("EC2NodeClass default", "no access entry");
    assertThat(admitted(plan.get()).check().of(BROKEN)).isEmpty();
  }

  /** The association is deleted, and an add-on's blocks go from the first to the second. */
  private static Case movedToAddon(String name, String before, String after) {
    String addon = "{'cluster_name':'shop','addon_name':'%s','pod_identity_association':[%s]}";
    return Edits.delete(associated(trust(PODS, BOTH, "")), ASSOCIATION)
        .add("aws_eks_addon.orders", json(addon, name, before), json(addon, name, after), "update");
  }

  @Test
  void anAssociationThatMovesIntoAnAddonIsNoLoss() {
    assertThat(movedToAddon("orders", "", BLOCK).check().alarms()).isEmpty();
  }

  @Test
  void anAssociationThatMovesOutOfAnAddonIsNoLossButRacesWithIt() {
    Case plan = movedToAddon("orders", BLOCK, "");
    String values = plan.change(ASSOCIATION).get("before").toString();
    Edits.create(Variants.without(plan, ASSOCIATION), ASSOCIATION, values);
    plan.check().onlyAlarm("access-change-refused", Severity.WARNING);
  }

  @Test
  void whetherAnAddonTakesAnAssociationOverIsNotKnown() {
    movedToAddon("orders", "", BLOCK).check().only("access-change-refused", Severity.NOTE);
  }

  @Test
  void anAddonsBlockDoesNotStandInForEveryAssociationOfThatName() {
    Stream.of(
            movedToAddon("orders", BLOCK, BLOCK),
            movedToAddon("aws-efs-csi-driver", "", BLOCK),
            movedToAddon("orders", "", BLOCK).before(ASSOCIATION, "/disable_session_tags", "true"),
            movedToAddon("orders", "", BLOCK)
                .before(ASSOCIATION, "/target_role_arn", '"' + ARN + "-far\""))
        .forEach(
            plan ->
                assertThat(says(plan, LOST, Severity.BLOCKER))
                    .contains("No Pod Identity association"));
  }
}
