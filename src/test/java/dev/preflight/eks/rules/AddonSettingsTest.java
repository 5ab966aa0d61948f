package dev.preflight.eks.rules;

import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsTopic;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The VPC CNI is given a role, or other settings, while its three m5.large nodes run on. */
class AddonSettingsTest {
  private static final String RULE = "addon-credentials-missing";
  private static final String CNI = "aws_eks_addon.core[\"vpc-cni\"]";
  private static final String ROLE = "/service_account_role_arn";
  private static final String TRUST = "assume_role_policy";

  private static Case onOrdersRole() {
    return Shop.unchanged().after(CNI, ROLE, Variants.quoted(Shop.ORDERS_ARN));
  }

  private static Case onOwnRole(String policy) {
    String arn = Variants.ACCOUNT + "role/cni";
    String trust =
        Shop.present(Shop.ORDERS, TRUST).replace(":shop:orders", ":kube-system:aws-node");
    return Variants.existing(
            Shop.unchanged(),
            "aws_iam_role.cni",
            "{'name':'cni','arn':'%s','managed_policy_arns':['%s']}"
                .formatted(arn, Variants.AWS_POLICY + policy))
        .standing("aws_iam_role.cni", "/" + TRUST, Variants.quoted(trust))
        .after(CNI, ROLE, Variants.quoted(arn));
  }

  private static Case setting(String name, int value) {
    return Shop.unchanged()
        .after(
            CNI,
            "/configuration_values",
            Variants.quoted(json("{'env':{'%s':'%s'}}", name, value)));
  }

  @Test
  void itsFirstRoleHasToTrustIt() {
    assertThat(onOrdersRole().check().only(RULE, Severity.BLOCKER).message())
        .contains("shop-orders", "kube-system/aws-node");
  }

  @Test
  void itsFirstRoleHasToAllowWhatItDoes() {
    assertThat(onOwnRole("AmazonEKS_CNI_Policy").check().alarms()).isEmpty();
    assertThat(onOwnRole("AmazonS3FullAccess").check().onlyAlarm(RULE, Severity.WARNING).fix())
        .contains("AmazonEKS_CNI_Policy");
  }

  @Test
  void aRoleFromElsewhereIsAskedOfAws() {
    Case plan = Shop.unchanged().after(CNI, ROLE, Variants.quoted(Variants.ACCOUNT + "role/other"));
    assertThat(plan.check().unchecked()).contains(RULE);
    assertThat(
            plan.needs(new AddonCredentialsMissing()).from(AwsTopic.AWS).stream()
                .flatMap(it -> it.names(AwsTopic.ROLE).stream()))
        .containsExactly(Variants.ACCOUNT + "role/other");
  }

  @Test
  void fewerEnisLeaveKubeletsWithPodsThatGetNoIp() {
    assertThat(
            setting("MAX_ENI", 2).check().onlyAlarm("resource-in-use", Severity.WARNING).message())
        .contains("3 running nodes");
    assertThat(setting("MAX_ENI", 3).check().alarms()).isEmpty();
  }

  @Test
  void aMinimumWithoutAWarmTargetIsAllThatANodeGets() {
    assertThat(
            setting("MINIMUM_IP_TARGET", 5)
                .check()
                .onlyAlarm("resource-in-use", Severity.WARNING)
                .fix())
        .contains("WARM_IP_TARGET");
    assertThat(setting("MINIMUM_IP_TARGET", 250).check().of("resource-in-use")).isEmpty();
    String both = json("{'env':{'MINIMUM_IP_TARGET':'5','WARM_IP_TARGET':'1'}}");
    assertThat(
            Shop.unchanged()
                .after(CNI, "/configuration_values", Variants.quoted(both))
                .check()
                .alarms())
        .isEmpty();
  }

  private static Case withFree(Case plan, int addresses) {
    return plan.editState(
        "subnets.json",
        listing ->
            plan.plan()
                .ofType("aws_subnet")
                .forEach(
                    subnet ->
                        listing
                            .withArrayProperty("Subnets")
                            .addObject()
                            .put("SubnetId", subnet.before().get("id").shown())
                            .put("VpcId", subnet.before().get("vpc_id").shown())
                            .put("CidrBlock", subnet.before().get("cidr_block").shown())
                            .put(
                                "AvailabilityZone",
                                subnet.before().get("availability_zone").shown())
                            .put("AvailableIpAddressCount", addresses)));
  }

  @Test
  void largerWarmPoolsAreTakenFromTheSubnetsAtOnce() {
    assertThat(
            Checked.text(
                withFree(setting("WARM_ENI_TARGET", 2), 9)
                    .check()
                    .onlyAlarm("subnet-ips-exhausted", Severity.WARNING)))
        .contains("warm pools", "× 10 more each");
    assertThat(withFree(setting("WARM_ENI_TARGET", 2), 10).check().alarms()).isEmpty();
    assertThat(withFree(setting("WARM_IP_TARGET", 2), 0).check().alarms()).isEmpty();
  }

  @Test
  void largerWarmPoolsAlsoCountWhileAGroupGrows() {
    Case plan = withFree(setting("WARM_ENI_TARGET", 2), 35);
    String group = plan.plan().ofType("aws_eks_node_group").get(0).address().text();
    plan.after(group, "/scaling_config/0/desired_size", "6").actions(group, "update");

    assertThat(Checked.text(plan.check().onlyAlarm("subnet-ips-exhausted", Severity.WARNING)))
        .contains("warm pools");
  }

  /** The nodes run four and three pods that need an IP address, and then one of them goes. */
  @ParameterizedTest
  @CsvSource({"6, 0, true", "7, 0, false", "6, 1, false", "3, 0, false"})
  void aCniThatStopsAtItsMinimumStartsNoFurtherPod(int minimum, int warm, boolean fails) {
    String group = "aws_eks_node_group.web";
    Case shop = Variants.unchanged("in-use/claim-replaced");
    shop.after(group, "/scaling_config/0/desired_size", "1")
        .after(group, "/scaling_config/0/min_size", "1")
        .editEach("Pod", pod -> pod.withObject("/spec").remove("volumes"))
        .editEach(
            "DaemonSet",
            set -> {
              var env = set.withArray("/spec/template/spec/containers/0/env");
              env.addObject()
                  .put("name", "MINIMUM_IP_TARGET")
                  .put("value", String.valueOf(minimum));
              env.addObject().put("name", "WARM_IP_TARGET").put("value", String.valueOf(warm));
            });
    assertThat(
            shop.check().of("pod-start-fails").stream()
                .map(it -> it.severity() + " " + Checked.text(it)))
        .hasSize(fails ? 1 : 0)
        .allSatisfy(
            it ->
                assertThat(it)
                    .startsWith("BLOCKER")
                    .contains("IP addresses for 6 pods", "WARM_IP_TARGET"));
  }
}
