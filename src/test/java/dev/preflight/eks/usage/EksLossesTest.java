package dev.preflight.eks.usage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.eks.rules.Shop;
import dev.preflight.eks.rules.Variants;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EksLossesTest {
  @ParameterizedTest
  @CsvSource({
    "no-such-label,BLOCKER",
    "eks.amazonaws.com/fargate-profile,WARNING",
    "no-such-*,BLOCKER",
    "eks.*/fargate-profil?,WARNING"
  })
  void anotherFargateProfileTakesOnlyPodsThatHaveItsLabels(String label, Severity severity) {
    Case plan =
        Edits.standing(
            Case.of("in-use/fargate-profile-replaced"),
            "aws_eks_fargate_profile.other",
            Edits.json(
                "{'cluster_name':'shop','selector':[{'namespace':'store','labels':{'%s':'*'}}]}",
                label));
    assertThat(plan.check().only("resource-in-use", severity).message()).contains("Fargate");
  }

  private static Case retagged(String type, String id, String key, String before, String after) {
    String values = "{'id':'%s','tags':{'%s':'%s'}}";
    return Shop.unchanged()
        .add(
            type + ".tagged",
            Edits.json(values, id, key, before),
            Edits.json(values, id, key, after),
            "update");
  }

  private static Case sharedSecurityGroup() {
    return retagged("aws_security_group", "sg-1", "kubernetes.io/cluster/shop", "owned", "shared");
  }

  @Test
  void theLoadBalancerControllerTakesAnyValueOfTheClusterTag() {
    assertThat(sharedSecurityGroup().check().of("resource-in-use")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"'', 0", "0, 1"})
  void aSubnetsRoleTagIsOneOrEmpty(String value, int warnings) {
    Case plan = retagged("aws_subnet", "subnet-1", "kubernetes.io/role/elb", "1", value);
    assertThat(plan.check().of("resource-in-use", Severity.WARNING)).hasSize(warnings);
  }

  @Test
  void aSubnetForLoadBalancersMayHoldOne() {
    String subnet = Edits.json("{'id':'subnet-1','tags':{'kubernetes.io/role/elb':'1'}}");
    Case plan = Shop.unchanged().add("aws_subnet.public", subnet, "null", "delete");
    assertThat(plan.report().notUnderstood())
        .singleElement()
        .matches(it -> it.why().contains("load balancers"));
  }

  @Test
  void aNodeClassMaySelectByTheClusterTagsValue() {
    String nodeClass =
        "{'apiVersion':'karpenter.k8s.aws/v1','kind':'EC2NodeClass','metadata':{'name':'default'},'spec':{'securityGroupSelectorTerms':[{'tags':{'kubernetes.io/cluster/shop':'owned'}}]}}";
    Case plan = sharedSecurityGroup().addObject(Edits.json(nodeClass));
    assertThat(plan.check().only("resource-in-use", Severity.BLOCKER).message())
        .contains("changes the tag", "EC2NodeClass");

    Checked unread = plan.withoutState().check();
    assertThat(unread.alarms()).isEmpty();
    assertThat(unread.unchecked()).contains("resource-in-use");
  }

  /** Of the pods in store, those of "files" mount an EBS volume. */
  @ParameterizedTest
  @CsvSource({"*, 1", "orders, 0"})
  void aNewFargateProfileStrandsThePodsThatNeedANode(String app, int warnings) {
    Case plan = Variants.unchanged("in-use/claim-replaced");
    String cluster = plan.model().clusters().get(0).name();
    Variants.create(
        plan,
        "aws_eks_fargate_profile.store",
        "{'cluster_name':'%s','fargate_profile_name':'store','selector':[{'namespace':'store','labels':{'app':'%s'}}]}"
            .formatted(cluster, app));
    assertThat(plan.check().of("resource-in-use", Severity.WARNING))
        .hasSize(warnings)
        .allSatisfy(it -> assertThat(it.workloads()).hasToString("[store/Deployment/files]"));
  }
}
