package dev.preflight.model.usage;

import static dev.preflight.rules.Severity.BLOCKER;
import static dev.preflight.rules.Severity.NOTE;
import static dev.preflight.rules.Severity.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.eks.rules.Variants;
import dev.preflight.report.Report;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Edits;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CloudLossesTest {
  private static final String RULE = Loss.RULE;
  private static final String KEY = "aws_kms_key.secrets";
  private static final String AKS = "azurerm_kubernetes_cluster.main";
  private static final String KUBELET = "aa855354-7e4d-5075-b026-2dd6f455b7f9";

  private final Case kubenet = Variants.unchanged("in-use/aks-kubenet-pod-routes-wiped");

  @ParameterizedTest
  @CsvSource({
    "secrets-key-deleted, BLOCKER, cannot be recovered",
    "security-group-in-use-replaced, BLOCKER, DependencyViolation",
    "role-recreated-under-entry, BLOCKER, holds the role's id",
    "auto-mode-turned-off, BLOCKER, 2 running nodes",
    "fargate-profile-replaced, BLOCKER, stay Pending",
    "exclusive-attachment-strips-other-role, WARNING, prod-efs-csi"
  })
  void namesTheUsers(String fixture, Severity severity, String words) {
    assertThat(Case.of("in-use/" + fixture).check().only(RULE, severity).message()).contains(words);
  }

  @ParameterizedTest
  @CsvSource({
    "aws_ecr_repository, repository_url, registry.example/orders, [store/Deployment/orders]",
    "aws_ecr_repository, repository_url, registry.example/order, []",
    "azurerm_container_registry, login_server, registry.exam, []"
  })
  void aRegistryIsUsedByThePodsOfItsImages(
      String type, String attribute, String prefix, String users) {
    Case shop =
        Variants.unchanged("in-use/claim-replaced")
            .add(type + ".it", Edits.json("{'%s':'%s'}", attribute, prefix), "null", "delete");
    assertThat(
            shop.check().of(RULE, BLOCKER).stream().flatMap(it -> it.workloads().stream()).toList())
        .hasToString(users);
    assertThat(shop.withoutState().check().unchecked()).contains(RULE);
  }

  @ParameterizedTest
  @CsvSource({"k8s.io/cluster-autoscaler/enabled, 1", "kubernetes.io/cluster/shop, 1", "team, 0"})
  void controllersFindAnAutoScalingGroupByItsTags(String key, int warnings) {
    Case shop = Variants.unchanged("incidents/auth-mode-api-strands-self-managed-nodes");
    String group = shop.plan().ofType("aws_autoscaling_group").get(0).address().text();
    shop.before(group, "/tag", Edits.json("[{'key':'%s','value':'true'}]", key))
        .after(group, "/tag", "[]");
    assertThat(shop.check().of(RULE, WARNING)).hasSize(warnings);
  }

  @ParameterizedTest
  @CsvSource({"disk, 1", "blob, 0"})
  void aDriverThatAksRunsByDefaultCanBeTurnedOff(String driver, int warnings) {
    kubenet
        .withoutState()
        .after(AKS, "/storage_profile", Edits.json("[{'%s_driver_enabled':false}]", driver));
    assertThat(kubenet.check().of(RULE, WARNING)).hasSize(warnings);
  }

  private static Case ledger() {
    return Variants.without(
        Variants.unchanged("in-use/secrets-key-deleted"), "aws_kms_key.cluster");
  }

  @Test
  void aDisabledKeyIsAsBadAsADeletedOne() {
    assertThat(
            ledger().after(KEY, "/is_enabled", "false").check().onlyAlarm(RULE, BLOCKER).message())
        .contains("disables", "ledger");
  }

  @Test
  void aKeyPolicyMayChangeForOthersButNotForTheAccount() {
    String policy =
        "{'Statement':[{'Effect':'Allow','Action':'kms:*','Resource':'*','Principal':{'AWS':[%s'arn:aws:iam::123456789012:user/ops']}}]}";
    assertThat(
            ledger()
                .after(KEY, "/policy", Variants.quoted(Edits.json(policy, "\"123456789012\",")))
                .check()
                .alarms())
        .isEmpty();
    ledger()
        .after(KEY, "/policy", Variants.quoted(Edits.json(policy, "")))
        .check()
        .onlyAlarm(RULE, WARNING);
  }

  @Test
  void aDriverIsNeededWhileItsVolumesAre() {
    String addon = Edits.json("{'cluster_name':'%s','addon_name':'aws-%s-csi-driver'}", "%s", "%s");
    for (String driver : List.of("ebs", "efs")) {
      Case shop = Variants.unchanged("in-use/claim-replaced");
      shop.add(
          "aws_eks_addon.csi",
          addon.formatted(Edits.id(shop, "aws_eks_cluster.main"), driver),
          "null",
          "delete");
      assertThat(shop.check().of(RULE, BLOCKER)).hasSize(driver.equals("ebs") ? 1 : 0);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sg-0db, NODES, 5432, WARN",
    "NODES, sg-0a1b, 30080, INCOMPLETE",
    "NODES, sg-0a1b, 22, PASS"
  })
  void aRuleThatNodesCanDoWithoutMayStillHaveUsers(
      String group, String peer, int port, Report.Verdict verdict) {
    Case shop = Variants.unchanged("in-use/security-group-in-use-replaced");
    String rule =
        Edits.json(
            "{'security_group_id':'%s','referenced_security_group_id':'%s','ip_protocol':'tcp','from_port':%d,'to_port':%d}",
            group, peer, port, port);
    shop.add(
        "aws_vpc_security_group_ingress_rule.other",
        rule.replace("NODES", Edits.id(shop, "aws_security_group.nodes")),
        "null",
        "delete");
    Report report = shop.report();
    assertThat(report.count(WARNING)).isEqualTo(verdict == Report.Verdict.WARN ? 1 : 0);
    assertThat(report.notUnderstood()).hasSize(verdict == Report.Verdict.INCOMPLETE ? 1 : 0);
  }

  @Test
  void aTemplatesOwnTagsRollNothing() {
    assertThat(Case.of("in-use/template-own-tags-roll-nothing").check().findings()).isEmpty();
  }

  @Test
  void kubenetNeedsItsPodRoutes() {
    assertThat(
            Case.of("in-use/aks-kubenet-pod-routes-wiped")
                .check()
                .onlyAlarm(FilterCuts.RULE, BLOCKER)
                .message())
        .contains("pod routes");
    Edits.delete(kubenet, "azurerm_subnet_route_table_association.nodes")
        .check()
        .onlyAlarm(FilterCuts.RULE, BLOCKER);
  }

  @Test
  void azureKeepsASubnetThatPoolsAreIn() {
    assertThat(
            Edits.delete(kubenet, "azurerm_subnet.nodes")
                .check()
                .onlyAlarm(RULE, BLOCKER)
                .message())
        .contains("aks-shop-prod", "platform");
  }

  @Test
  void anotherOutboundTypeDropsConnections() {
    kubenet
        .after(AKS, "/network_profile/0/outbound_type", "\"loadBalancer\"")
        .check()
        .only(FilterCuts.RULE, WARNING);
  }

  @Test
  void theKubeletNeedsItsRoleUnlessItComesStraightBack() {
    String role = "azurerm_role_assignment.pull";
    Edits.standing(
        kubenet,
        role,
        Edits.json(
            "{'principal_id':'%s','role_definition_name':'AcrPull','scope':'/subscriptions/1/registry'}",
            KUBELET));
    Edits.replace(kubenet, role, "principal_id").check().only(RULE, NOTE);
    Edits.delete(kubenet, role).check().onlyAlarm(RULE, BLOCKER);
    Edits.create(
        kubenet,
        role + "_all",
        Edits.json(
            "{'principal_id':'%s','role_definition_name':'AcrPull','scope':'/subscriptions/1'}",
            KUBELET));
    assertThat(kubenet.report().verdict()).isEqualTo(Report.Verdict.PASS);
  }

  @Test
  void aRoleThatIsSwappedByItsIdDoesNotComeBack() {
    String role = "azurerm_role_assignment.pull";
    Edits.standing(
        kubenet,
        role,
        Edits.json(
            "{'principal_id':'%s','role_definition_name':'Pull','role_definition_id':'/roles/pull','scope':'/subscriptions/1'}",
            KUBELET));
    kubenet.after(role, "/role_definition_id", "\"/roles/read\"");

    Edits.replace(kubenet, role, "role_definition_name").check().onlyAlarm(RULE, BLOCKER);
  }

  @Test
  void anotherIdentitysRoleThatIsSwappedDoesNotPass() {
    String role = "azurerm_role_assignment.team";
    Edits.standing(
        kubenet,
        role,
        Edits.json(
            "{'principal_id':'team','role_definition_name':'Azure Kubernetes Service RBAC Admin','scope':'/subscriptions/1'}"));
    kubenet.after(role, "/role_definition_name", "\"Azure Kubernetes Service RBAC Reader\"");

    assertThat(Edits.replace(kubenet, role).report().notUnderstood()).hasSize(1);
  }

  @Test
  void aSuccessorMayGiveTheSameRoleByItsId() {
    String role =
        Edits.json(
            "{'principal_id':'%s','role_definition_name':'AcrPull','role_definition_id':'/roles/pull','scope':'/subscriptions/1'}",
            KUBELET);
    kubenet.add("azurerm_role_assignment.by_name", role, "null", "delete");
    Edits.create(kubenet, "azurerm_role_assignment.by_id", role, "role_definition_name");

    assertThat(kubenet.check().alarms()).isEmpty();
  }

  @Test
  void aRoleOnAScopeWithASimilarNameIsNoSubstitute() {
    String role =
        "{'principal_id':'%s','role_definition_name':'AcrPull','scope':'/subscriptions/1/registries/%s'}";
    Edits.standing(kubenet, "azurerm_role_assignment.shop", Edits.json(role, KUBELET, "shop"));
    kubenet.add(
        "azurerm_role_assignment.prod", Edits.json(role, KUBELET, "shopprod"), "null", "delete");

    kubenet.check().onlyAlarm(RULE, BLOCKER);
  }

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 0"})
  void adoptingTheDefaultSecurityGroupEmptiesIt(boolean nodesAreInIt, int warnings) {
    Case shop = Variants.unchanged("in-use/security-group-in-use-replaced");
    String id = nodesAreInIt ? Edits.id(shop, "aws_security_group.nodes") : "sg-0a1b";
    shop.standing("aws_vpc.main", "/default_security_group_id", Variants.quoted(id));
    Edits.create(
        shop,
        "aws_default_security_group.it",
        Edits.json("{'vpc_id':'%s'}", Edits.id(shop, "aws_vpc.main")));
    assertThat(shop.check().of(FilterCuts.RULE, WARNING))
        .hasSize(warnings)
        .allSatisfy(
            it ->
                assertThat(it.message()).contains("default security group, in use by node group"));
  }
}
