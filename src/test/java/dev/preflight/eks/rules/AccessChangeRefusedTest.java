package dev.preflight.eks.rules;

import static dev.preflight.eks.rules.ClusterAccessLostTest.ADMIN;
import static dev.preflight.eks.rules.ClusterAccessLostTest.CLUSTER;
import static dev.preflight.eks.rules.ClusterAccessLostTest.MIXED;
import static dev.preflight.eks.rules.ClusterAccessLostTest.MODE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.List;
import org.junit.jupiter.api.Test;

class AccessChangeRefusedTest {
  private static final String RULE = "access-change-refused";

  private final Case harbor = Variants.unchanged(MIXED);

  @Test
  void theModeTakesOneStepForward() {
    assertThat(Case.of(MIXED).check().of(RULE)).isEmpty();
    Case.of(MIXED)
        .before(CLUSTER, MODE, "\"CONFIG_MAP\"")
        .check()
        .onlyAlarm(RULE, Severity.BLOCKER);
    harbor.after(CLUSTER, MODE, "\"CONFIG_MAP\"").check().onlyAlarm(RULE, Severity.BLOCKER);
  }

  @Test
  void anEntryThatTheClusterListsMustBeImported() {
    assertThat(withEntryFor("harbor-pipeline").check().only(RULE, Severity.BLOCKER).fix())
        .contains("import block whose id is \"harbor:arn:");
  }

  @Test
  void aNewPrincipalPassesOnlyAgainstTheList() {
    assertThat(withEntryFor("newcomer").check()).isEqualTo(new Checked(List.of(), List.of()));
    assertThat(harbor.withoutState().check().unchecked()).containsExactly(RULE);
  }

  @Test
  void aManagedGroupsRoleIsLikelyToHaveOne() {
    withEntryFor("harbor-node").withoutState().check().only(RULE, Severity.WARNING);
  }

  @Test
  void thePlanItselfMayShowTheClash() {
    Variants.unchanged(MIXED)
        .actions(ADMIN, "create", "delete")
        .check()
        .only(RULE, Severity.BLOCKER);
    assertThat(
            withEntryFor("harbor-admin").withoutState().check().only(RULE, Severity.BLOCKER).fix())
        .contains("one of the two");
    assertThat(Edits.delete(harbor, ADMIN).check().only(RULE, Severity.BLOCKER).fix())
        .contains("moved");
  }

  @Test
  void configMapModeTakesNoEntries() {
    assertThat(
            withEntryFor("newcomer")
                .standing(CLUSTER, MODE, "\"CONFIG_MAP\"")
                .check()
                .only(RULE, Severity.BLOCKER)
                .message())
        .contains("CONFIG_MAP");
  }

  @Test
  void awsAuthCannotBeCreatedTwice() {
    String metadata = "'metadata':{'name':'aws-auth','namespace':'kube-system'}";
    Case shop =
        Variants.create(Shop.unchanged(), "kubernetes_config_map.auth", "{" + metadata + "}");
    assertThat(shop.check().of(RULE)).isEmpty();

    shop.addObject(
        Edits.json(
            "{'apiVersion':'v1','kind':'ConfigMap'," + metadata + ",'data':{'mapRoles':'[]'}}"));
    shop.check().onlyAlarm(RULE, Severity.BLOCKER);
  }

  @Test
  void anUnknownModeIsNotChecked() {
    assertThat(Edits.unknown(harbor, CLUSTER, "access_config").check().unchecked())
        .contains(RULE, "cluster-access-lost");
  }

  @Test
  void anUnknownPrincipalIsNotChecked() {
    Variants.create(harbor, "aws_eks_access_entry.new", "{'cluster_name':'harbor'}");

    assertThat(
            Edits.unknown(harbor, "aws_eks_access_entry.new", "principal_arn").check().unchecked())
        .contains(RULE);
  }

  private Case withEntryFor(String role) {
    return Variants.create(
        harbor,
        "aws_eks_access_entry.new",
        "{'cluster_name':'harbor','principal_arn':'%srole/%s'}".formatted(Variants.ACCOUNT, role));
  }

  @Test
  void theFirstModeWithEntriesGivesTheCreatorOne() {
    Variants.without(harbor.withoutState(), "aws_eks_access.*")
        .before(CLUSTER, MODE, "\"CONFIG_MAP\"")
        .actions(CLUSTER, "update");
    assertThat(withEntryFor("ci").check().unchecked()).contains(RULE);

    Variants.existing(
        harbor,
        "data.aws_caller_identity.me",
        "{'arn':'arn:aws:sts::123456789012:assumed-role/ci/run'}");
    harbor.check().only(RULE, Severity.WARNING);
  }
}
