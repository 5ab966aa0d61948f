package dev.preflight.model.change;

import static dev.preflight.model.change.Change.Status.HARMLESS;
import static dev.preflight.model.change.Change.Status.JUDGED;
import static dev.preflight.model.change.Change.Status.NOT_UNDERSTOOD;
import static dev.preflight.model.change.Change.Status.UNRELATED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.eks.rules.Variants;
import dev.preflight.report.PlanReport;
import dev.preflight.report.Report;
import dev.preflight.testing.Case;
import dev.preflight.testing.Edits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangesTest {
  private static final String CLUSTER = "aws_eks_cluster.main";

  private final Case shop = Variants.unchanged("in-use/claim-replaced");

  private static Change only(Case variant) {
    List<Change> changes = variant.report().across(PlanReport::changes);
    assertThat(changes).hasSize(1);
    return changes.get(0);
  }

  @Test
  void tagsAndLogsAreHarmless() {
    shop.after(CLUSTER, "/tags", "{\"team\":\"a\"}")
        .after(CLUSTER, "/enabled_cluster_log_types", "[\"audit\"]");
    assertThat(only(shop).status()).isEqualTo(HARMLESS);
    assertThat(shop.report().verdict()).isEqualTo(Report.Verdict.PASS);
  }

  @Test
  void anUnknownAttributeIsNamedAndIsNoPass() {
    shop.after(CLUSTER, "/tags", "{\"team\":\"a\"}")
        .after(CLUSTER, "/vpc_config/0/egress_mode", "\"CUSTOMER\"");
    assertThat(only(shop).status()).isEqualTo(NOT_UNDERSTOOD);
    assertThat(only(shop).attributes()).containsExactly("vpc_config.egress_mode");
    assertThat(shop.report().verdict()).isEqualTo(Report.Verdict.INCOMPLETE);
  }

  @Test
  void aDefaultThatANewProviderSpellsOutIsNoChange() {
    assertThat(only(shop.after(CLUSTER, "/new_switch", "false")).status()).isEqualTo(HARMLESS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      aws_s3_bucket.logs | {'bucket':'CLUSTER'} | UNRELATED
      aws_db_subnet_group.db | {'subnet_ids':['SUBNET']} | UNRELATED
      aws_iam_role_policy_attachment.ci | {'role':'ci','policy_arn':'arn:aws:iam::aws:policy/ReadOnlyAccess'} | UNRELATED
      aws_eks_future_thing.new | {'name':'x'} | NOT_UNDERSTOOD
      vendor_agent.main | {'cluster_name':'CLUSTER'} | NOT_UNDERSTOOD
      aws_route53_resolver_rule_association.corp | {'vpc_id':'VPC'} | NOT_UNDERSTOOD
      aws_route53_resolver_rule_association.corp | {'vpc_id':'vpc-0123456789'} | UNRELATED
      aws_ebs_default_kms_key.all | {'key_arn':'arn:aws:kms:eu-west-1:1:key/1'} | NOT_UNDERSTOOD
      aws_vpc_dhcp_options_association.dns | {'vpc_id':'VPC'} | NOT_UNDERSTOOD
      kubernetes_network_policy_v1.deny | {'metadata':[{'name':'deny','namespace':'store'}]} | NOT_UNDERSTOOD
      kubernetes_cluster_role_v1.view | {'metadata':[{'name':'view'}]} | HARMLESS
      helm_release.mesh | {'name':'mesh','chart':'mesh'} | NOT_UNDERSTOOD
      """)
  void aNewResourceIsTiedByWhatItActsOn(String address, String values, Change.Status status) {
    String json =
        Edits.json(values)
            .replace("CLUSTER", Edits.id(shop, CLUSTER))
            .replace("VPC", Edits.id(shop, "aws_vpc.main"))
            .replace("SUBNET", Edits.id(shop, "aws_subnet.private[\"a\"]"));
    assertThat(only(Edits.create(shop, address, json)).status()).isEqualTo(status);
  }

  @Test
  void whatATiedResourceUsesIsTied() {
    assertThat(only(shop.after("aws_vpc.main", "/enable_dns_support", "false")).status())
        .isNotIn(UNRELATED, HARMLESS, JUDGED);
  }

  @Test
  void aReleasesValuesAreNotUnderstoodAndItsWorkloadsAreNamed() {
    Case addons =
        Variants.unchanged("estate/ami-alias-bumped")
            .after("helm_release.ingress", "/values", "[\"replicas: 0\"]");
    assertThat(only(addons).attributes()).containsExactly("values");
    assertThat(only(addons).why())
        .contains("ingress/ingress-nginx-controller")
        .doesNotContain("replicas");
  }

  @Test
  void onlyTheAddonSettingsThatRulesReadAreJudged() {
    for (String name : List.of("WARM_IP_TARGET", "AWS_VPC_ENI_MTU")) {
      Case cni = Variants.unchanged("in-use/claim-replaced");
      Variants.existing(
          cni,
          "aws_eks_addon.cni",
          "{'addon_name':'vpc-cni','cluster_name':'" + Edits.id(cni, CLUSTER) + "'}");
      cni.after(
          "aws_eks_addon.cni",
          "/configuration_values",
          Variants.quoted("env:\n  " + name + ": \"1500\""));
      assertThat(only(cni).status())
          .as("%s", cni.check())
          .isEqualTo(name.startsWith("WARM") ? JUDGED : NOT_UNDERSTOOD);
    }
  }

  @Test
  void theTablesKnowEveryTypeAndAttributeInTheFixtures() throws IOException {
    try (Stream<Path> plans = Files.walk(Path.of("fixtures"))) {
      assertThat(
              plans.filter(
                  it -> it.endsWith("plan.json") && Files.isDirectory(it.resolveSibling("tf"))))
          .hasSizeGreaterThan(50)
          .allSatisfy(
              plan ->
                  assertThat(
                          Case.of(Path.of("fixtures").relativize(plan.getParent()).toString())
                              .withoutState()
                              .analysis()
                              .changes(List.of()))
                      .noneMatch(it -> it.why().contains("does not know this")));
    }
  }

  @ParameterizedTest
  @CsvSource({"50, NOT_UNDERSTOOD", "200, HARMLESS"})
  void aVolumeOnlyGrows(int size, Change.Status status) {
    String volume = "{'size':%s,'tags':{'kubernetes.io/cluster/shop':'owned'}}";
    shop.add("aws_ebs_volume.data", Edits.json(volume, 100), Edits.json(volume, size), "update");
    assertThat(only(shop).status()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "LAUNCHING, ABANDON, NOT_UNDERSTOOD",
    "LAUNCHING, CONTINUE, HARMLESS",
    "TERMINATING, ABANDON, HARMLESS"
  })
  void aLaunchHookMayAbandonEachNewNode(String transition, String result, Change.Status status) {
    Case harbor = Variants.unchanged("incidents/auth-mode-api-strands-self-managed-nodes");
    String hook =
        Edits.json(
            "{'autoscaling_group_name':'%s','lifecycle_transition':'autoscaling:EC2_INSTANCE_%s','default_result':'%s'}",
            harbor.change("aws_autoscaling_group.edge").at("/before/name").asString(),
            transition,
            result);
    assertThat(only(Edits.create(harbor, "aws_autoscaling_lifecycle_hook.it", hook)).status())
        .isEqualTo(status);
  }

  @Test
  void anElasticIpTakesThePlaceOfANodesPublicOne() {
    Case lab = Variants.unchanged("kubeadm/all-nodes-moved");
    String link = Edits.json("{'instance_id':'%s'}", Edits.id(lab, "aws_instance.node_1"));
    assertThat(only(Edits.create(lab, "aws_eip_association.it", link)).status())
        .isEqualTo(NOT_UNDERSTOOD);
  }
}
