package dev.preflight.eks.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.fact.Facts;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.AttributeRef;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.plan.ResourceAddress;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImdsAccessLostTest {
  private static final String RULE = "imds-access-lost";
  private static final String TEMPLATE = "aws_launch_template.system";
  private static final String SYSTEM = "aws_eks_node_group.system";
  private static final String GENERAL = "aws_eks_node_group.general";
  private static final String HOPS = "/metadata_options/0/http_put_response_hop_limit";
  private static final String TOKENS = "/metadata_options/0/http_tokens";

  private final Case lowered = Case.of("incidents/hop-limit-lowered-to-one");

  @Test
  void aLoweredLimitIsReportedOnTheGroupThatRolls() {
    Finding lost = lowered.check().only(RULE, Severity.WARNING);

    assertThat(lost.address().text()).isEqualTo(SYSTEM);
    assertThat(lost.setting())
        .isEqualTo(
            new AttributeRef(
                new ResourceAddress(TEMPLATE), "metadata_options.http_put_response_hop_limit"));
  }

  @Test
  void aLimitThatWasOneAlreadyMattersOnlyWhenTokensBecomeRequired() {
    assertThat(lowered.before(TEMPLATE, HOPS, "1").check().of(RULE)).isEmpty();
    lowered.before(TEMPLATE, TOKENS, "\"optional\"").check().only(RULE, Severity.WARNING);
    assertThat(lowered.after(TEMPLATE, TOKENS, "\"optional\"").check().of(RULE)).isEmpty();
  }

  @Test
  void aGroupPinnedToTheOldVersionKeepsIt() {
    assertThat(
            lowered
                .after(SYSTEM, "/launch_template/0/version", "\"1\"")
                .actions(SYSTEM, "no-op")
                .check()
                .of(RULE))
        .isEmpty();
  }

  @Test
  void al2023WithoutATemplateIsWeighedAgainstThePods() {
    Case shop =
        Shop.unchanged()
            .before(GENERAL, "/ami_type", "\"AL2_x86_64\"")
            .after(GENERAL, "/ami_type", "\"AL2023_x86_64_STANDARD\"")
            .actions(GENERAL, "delete", "create");
    assertThat(shop.check().only(RULE, Severity.WARNING).workloads()).isEmpty();

    shop.editEach("Pod", pod -> pod.withObject("/spec/containers/0").remove("env"));
    assertThat(shop.check().only(RULE, Severity.WARNING).workloads())
        .extracting(WorkloadId::name)
        .containsExactly("ebs-csi-controller", "external-dns");

    shop.editEach("Pod", pod -> pod.withObject("/spec").put("hostNetwork", true));
    shop.check().only(RULE, Severity.NOTE);
  }

  @Test
  void aNewGroupCountsOnlyWhenAnOpenOneGoes() {
    Case shop = Shop.unchanged().standing(GENERAL, "/ami_type", "\"AL2_x86_64\"");
    Variants.create(
        shop,
        "aws_eks_node_group.next",
        "{'cluster_name':'shop','node_group_name':'next','ami_type':'AL2023_x86_64_STANDARD'}");

    assertThat(shop.check().of(RULE)).isEmpty();
    assertThat(Edits.delete(shop, GENERAL).check().only(RULE, Severity.WARNING).related())
        .contains(new ResourceAddress(GENERAL));
  }

  @Test
  void anUnknownLimitIsNotChecked() {
    assertThat(Edits.unknown(lowered, TEMPLATE, "metadata_options").check().unchecked())
        .contains(RULE);
  }

  @Test
  void aTemplateInAnotherStateIsNotChecked() {
    Variants.without(lowered, TEMPLATE).after(SYSTEM, "/launch_template/0/version", "\"2\"");

    assertThat(lowered.check().unchecked()).contains(RULE);
  }

  @Test
  void aLimitOfOneInPlaceOfTheImagesOwnIsNotChecked() {
    lowered.before(TEMPLATE, HOPS, "0").standing(SYSTEM, "/ami_type", "\"CUSTOM\"");
    assertThat(lowered.check().unchecked()).contains(RULE);
  }

  @Test
  void aSelfManagedGroupOnTheDefaultVersionWaitsForThatToMove() {
    String group = "aws_autoscaling_group.edge";
    String template = "aws_launch_template.edge";
    String options = Edits.json("[{'http_tokens':'required','http_put_response_hop_limit':2}]");
    Case harbor =
        Variants.unchanged(ClusterAccessLostTest.MIXED)
            .standing(group, "/launch_template/0/version", "\"$Default\"")
            .standing(template, "/metadata_options", options)
            .after(template, HOPS, "1");
    assertThat(harbor.check().of(RULE)).isEmpty();
    Edits.unknown(harbor, template, "default_version").check().only(RULE, Severity.WARNING);
  }

  /** The node group moves from version 1 to 2 of a launch template that only AWS shows. */
  private static Checked movedBetween(Ec2.LaunchTemplateVersion... versions) {
    return movedTo("2", versions);
  }

  private static Checked movedTo(String version, Ec2.LaunchTemplateVersion... versions) {
    Case plan = Case.of("incidents/hop-limit-lowered-to-one");
    String id = Edits.id(plan, TEMPLATE);
    Variants.without(plan, TEMPLATE)
        .after(SYSTEM, "/launch_template/0/version", Variants.quoted(version));
    return Variants.withAws(
            plan, Facts.builder().put(AwsTopic.LAUNCH_TEMPLATE, id, List.of(versions)))
        .check();
  }

  private static Ec2.LaunchTemplateVersion version(
      int number, int hops, Optional<Ec2.MetadataOptions> options) {
    return new Ec2.LaunchTemplateVersion(
        number,
        number == 2,
        Optional.empty(),
        Optional.empty(),
        OptionalInt.of(hops),
        options,
        List.of(),
        Optional.empty());
  }

  private static Optional<Ec2.MetadataOptions> tokens(String setting) {
    return Optional.of(new Ec2.MetadataOptions(setting, ""));
  }

  @Test
  void aTemplateInAnotherStateThatBeginsToRequireTokensIsReported() {
    movedBetween(version(1, 1, tokens("optional")), version(2, 1, tokens("required")))
        .only(RULE, Severity.WARNING);
  }

  @Test
  void aTemplateInAnotherStateWithOptionalTokensNeedsOnlyItsEndpoint() {
    var open = version(1, 2, tokens("optional"));
    Checked optional = movedBetween(open, version(2, 1, tokens("optional")));
    assertThat(optional.of(RULE)).isEmpty();
    assertThat(optional.unchecked()).doesNotContain(RULE);
    movedBetween(open, version(2, 2, Optional.of(new Ec2.MetadataOptions("optional", "disabled"))))
        .only(RULE, Severity.WARNING);
  }

  @Test
  void aLimitOfOneInASnapshotWithoutTokensIsNotChecked() {
    assertThat(
            movedBetween(version(1, 1, Optional.empty()), version(2, 1, Optional.empty()))
                .unchecked())
        .contains(RULE);
  }

  @ParameterizedTest
  @CsvSource({"$Latest, 1", "$Default, 0"})
  void aVersionThatIsNamedByAWordIsLookedUp(String version, int warnings) {
    Checked moved =
        movedTo(
            version,
            version(1, 2, tokens("required")),
            version(2, 2, tokens("required")),
            version(3, 1, tokens("required")));
    assertThat(moved.of(RULE, Severity.WARNING)).hasSize(warnings);
    assertThat(moved.unchecked()).doesNotContain(RULE);
  }
}
