package dev.preflight.eks.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.plan.ResourceAddress;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClusterAccessLostTest {
  static final String MIXED = "incidents/auth-mode-api-strands-self-managed-nodes";
  static final String API_ONLY = "incidents/only-admin-entry-removed";
  static final String CLUSTER = "aws_eks_cluster.main";
  static final String MODE = "/access_config/0/authentication_mode";
  static final String ADMIN = "aws_eks_access_entry.admin";
  private static final String POLICY = "aws_eks_access_policy_association.admin";
  private static final String MAP = "kubernetes_config_map_v1.aws_auth";
  private static final String RULE = "cluster-access-lost";
  private static final String METADATA = "'metadata':{'name':'aws-auth','namespace':'kube-system'}";

  private final Case mapOnly =
      Variants.without(Variants.unchanged(MIXED).withoutState(), "aws_eks_access.*")
          .standing(CLUSTER, MODE, "\"CONFIG_MAP\"");
  private final String roles = mapOnly.change(MAP).at("/before/data/mapRoles").asString();
  private final Case entries = Variants.unchanged(API_ONLY);

  @Test
  void apiModeStrandsOnlyThoseWithoutAnEntry() {
    Finding stranded = Case.of(MIXED).check().only(RULE, Severity.BLOCKER);
    assertThat(stranded.message())
        .isEqualTo("In cluster harbor, node role harbor-edge loses access.");
  }

  @Test
  void entriesThatWereNotReadLeaveADoubt() {
    Checked checked = Case.of(MIXED).withoutState().check();

    checked.only(RULE, Severity.WARNING);
    assertThat(checked.unchecked()).contains(RULE);
  }

  @Test
  void anEntryInTheSameApplyKeepsThemIn() {
    Case migrated =
        Variants.create(
            Case.of(MIXED),
            "aws_eks_access_entry.edge",
            "{'cluster_name':'harbor','type':'EC2_LINUX','principal_arn':'%srole/harbor-edge'}"
                .formatted(Variants.ACCOUNT));

    assertThat(Edits.delete(migrated, MAP).check().findings()).isEmpty();
  }

  @Test
  void aDeletedMapNamesEveryone() {
    assertThat(Edits.delete(mapOnly, MAP).check().only(RULE, Severity.BLOCKER).message())
        .contains("node role harbor-node", "node role harbor-edge", "administrator harbor-admin");
    assertThat(mapOnly.actions(MAP, "forget").check().findings()).isEmpty();
  }

  @Test
  void aMappingIsLostByAnyEditThatVoidsIt() {
    for (String edited :
        List.of(
            roles.replace("role/harbor-edge", "role/other"),
            roles.replace("role/harbor-edge", "role/eks/harbor-edge"),
            roles.replace("system:nodes", "nodes"),
            roles + "\t]")) {
      Finding lost =
          mapOnly
              .after(MAP, "/data/mapRoles", Variants.quoted(edited))
              .check()
              .only(RULE, Severity.BLOCKER);
      assertThat(lost.message()).contains("harbor-edge");
    }
    assertThat(
            mapOnly
                .after(MAP, "/data/mapRoles", Variants.quoted(roles.replace("\"", "")))
                .check()
                .findings())
        .isEmpty();
  }

  @Test
  void aMappingMayGoWithItsGroup() {
    Edits.delete(mapOnly, "aws_autoscaling_group.edge")
        .after(MAP, "/data/mapRoles", Variants.quoted(roles.replace("harbor-edge", "other")));

    assertThat(mapOnly.check().of(RULE)).isEmpty();
  }

  @Test
  void anUnknownMapIsNotChecked() {
    Checked checked = Edits.unknown(mapOnly, MAP, "data").check();

    assertThat(checked.findings()).isEmpty();
    assertThat(checked.unchecked()).containsExactly(RULE);
  }

  @Test
  void readsEveryKindOfResourceThatWritesTheMap() {
    String body =
        Edits.json("{" + METADATA + ",'data':{'mapRoles':") + Variants.quoted(roles) + "}}";
    Map<String, String> kinds =
        Map.of(
            "kubernetes_config_map_v1_data.auth", body,
            "kubernetes_manifest.auth", "{\"manifest\":" + body + "}",
            "kubectl_manifest.auth", "{\"yaml_body\":" + Variants.quoted(body) + "}");
    kinds.forEach(
        (address, before) -> {
          Variants.without(mapOnly, "kube.*")
              .add(address, before, before.replace("harbor-node", "other"), "update");
          assertThat(mapOnly.check().only(RULE, Severity.BLOCKER).message())
              .contains("harbor-node");
        });
  }

  @Test
  void takingOverTheKeysOverwritesWhatEksWrote() {
    Variants.create(
        Variants.without(mapOnly, "kube.*"),
        "kubernetes_config_map_v1_data.auth",
        "{" + METADATA + ",'data':{'mapRoles':'[]'}}");

    assertThat(mapOnly.check().only(RULE, Severity.BLOCKER).message()).contains("harbor-node");
  }

  @Test
  void aSensitiveMapGivesNoNamesAway() {
    mapOnly
        .before(MAP, "/data/mapRoles", Variants.quoted(roles.replace("harbor-admin", "hush")))
        .actions(MAP, "update");
    mapOnly.change(MAP).putObject("before_sensitive").put("data", true);

    assertThat(Checked.text(mapOnly.check().only(RULE, Severity.WARNING))).doesNotContain("hush");
  }

  @Test
  void theLastManagedGroupTakesASharedRoleOutOfTheMap() {
    mapOnly.standing("aws_iam_instance_profile.edge", "/role", "\"harbor-node\"");

    assertThat(
            Edits.delete(mapOnly, "aws_eks_node_group.general")
                .check()
                .only(RULE, Severity.BLOCKER)
                .address()
                .text())
        .isEqualTo("aws_eks_node_group.general");
  }

  @Test
  void theLastAdministratorBlocksUnlessOneFollows() {
    Case removed = Case.of(API_ONLY);
    removed.check().only(RULE, Severity.BLOCKER);

    removed.after(
        "aws_eks_access_policy_association.viewer",
        "/policy_arn",
        entries.change(POLICY).at("/before/policy_arn").toString());
    removed.check().only(RULE, Severity.WARNING);
  }

  @Test
  void saysWhenItIsTheCaller() {
    Case removed =
        Variants.existing(
            Case.of(API_ONLY),
            "data.aws_caller_identity.me",
            "{'arn':'arn:aws:sts::123456789012:assumed-role/harbor-admin/ci'}");

    assertThat(removed.check().only(RULE, Severity.BLOCKER).message())
        .contains("the caller running this apply");
  }

  @Test
  void aReplacedEntryComesBackWithoutUnchangedAssociations() {
    entries.actions(ADMIN, "delete", "create").check().only(RULE, Severity.BLOCKER);
    assertThat(entries.actions(POLICY, "delete", "create").check().findings()).isEmpty();
  }

  @Test
  void anAssociationIsLostByANarrowerScopeOrByCreateFirst() {
    entries.actions(POLICY, "create", "delete").check().onlyAlarm(RULE, Severity.BLOCKER);

    entries
        .after(POLICY, "/access_scope", Edits.json("[{'type':'namespace','namespaces':['dev']}]"))
        .actions(POLICY, "delete", "create");
    assertThat(entries.check().only(RULE, Severity.BLOCKER).message()).endsWith("loses rights.");
  }

  @Test
  void anEntryDiesWithItsRoleThoughTheArnReturns() {
    String role = "aws_iam_role.admin";

    assertThat(
            Variants.without(Variants.unchanged(MIXED), "kube.*")
                .actions(role, "delete", "create")
                .check()
                .only(RULE, Severity.WARNING)
                .address()
                .text())
        .isEqualTo(role);
  }

  @Test
  void aBareEntryOverridesAnAdministratorsMapping() {
    Variants.create(
        mapOnly.after(CLUSTER, MODE, "\"API_AND_CONFIG_MAP\""),
        ADMIN,
        "{'cluster_name':'harbor','principal_arn':'%srole/harbor-admin'}"
            .formatted(Variants.ACCOUNT));

    assertThat(Checked.text(mapOnly.check().only(RULE, Severity.WARNING)))
        .contains("precedence", "system:masters");
  }

  @Test
  void aNodeEntryGoesWhileTheMapIsNotKnown() {
    String entry = "aws_eks_access_entry.edge";
    Case harbor = Variants.without(Variants.unchanged(MIXED).withoutState(), "kube.*");
    Variants.existing(
        harbor,
        entry,
        "{'cluster_name':'harbor','type':'EC2_LINUX','principal_arn':'%srole/harbor-edge'}"
            .formatted(Variants.ACCOUNT));
    Checked checked = Edits.delete(harbor, entry).check();

    assertThat(checked.only(RULE, Severity.BLOCKER).related())
        .contains(new ResourceAddress("aws_autoscaling_group.edge"));
    assertThat(checked.unchecked()).contains(RULE);
  }

  @Test
  void aRoleOfNoKnownGroupIsWeighedAgainstTheLiveNodes() {
    String metadata = Edits.json("{" + METADATA + ",'data':{'mapRoles':");
    String before = metadata + Variants.quoted(roles) + "}}";
    Case shop =
        Shop.unchanged()
            .standing(CLUSTER, MODE, "\"CONFIG_MAP\"")
            .add(MAP, before, before.replace("harbor-edge", "shop-node"), "update");
    shop.check().only(RULE, Severity.NOTE);

    shop.addObject(Edits.json("{'apiVersion':'v1','kind':'Node','metadata':{'name':'stray'}}"));
    shop.check().only(RULE, Severity.BLOCKER);
    shop.withoutState().check().only(RULE, Severity.WARNING);
  }

  @Test
  void fargateNodesDoNotRunOnANodeGroupsRole() {
    Case shop = Shop.unchanged().standing(CLUSTER, MODE, "\"API\"");
    Variants.existing(
        shop,
        "aws_eks_fargate_profile.dns",
        "{'cluster_name':'shop','pod_execution_role_arn':'%srole/fargate'}"
            .formatted(Variants.ACCOUNT));
    shop.addObject(
        Edits.json(
            "{'apiVersion':'v1','kind':'Node','metadata':{'name':'fargate-1','labels':{'eks.amazonaws.com/compute-type':'fargate'}}}"));
    Edits.delete(shop, "aws_eks_node_group.general", "aws_iam_role.node");
    assertThat(shop.check().of(RULE)).isEmpty();
  }

  @Test
  void aMapThatChangesAddressWithoutAMovedBlockIsARace() {
    mapOnly.add(
        "kubernetes_config_map_v1.next",
        "null",
        mapOnly.change(MAP).get("before").toString(),
        "create");

    assertThat(Edits.delete(mapOnly, MAP).check().only(RULE, Severity.WARNING).fix())
        .contains("moved");
  }

  @Test
  void aMapBelongsToTheClusterThatItsProviderLooksUp() {
    Variants.existing(
        mapOnly,
        "aws_eks_cluster.lab",
        "{'name':'lab','version':'1.33','access_config':[{'authentication_mode':'CONFIG_MAP'}]}");
    Variants.existing(mapOnly, "data.aws_eks_cluster.target", "{'name':'lab'}");
    mapOnly.editPlan(
        plan ->
            plan.withObject("/configuration/provider_config/kubernetes/expressions/host")
                .putArray("references")
                .add("data.aws_eks_cluster.target.endpoint")
                .add("data.aws_eks_cluster.target"));
    assertThat(Edits.delete(mapOnly, MAP).check().only(RULE, Severity.BLOCKER).message())
        .startsWith("In cluster lab,");
  }
}
