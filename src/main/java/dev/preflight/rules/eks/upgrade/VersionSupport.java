package dev.preflight.rules.eks.upgrade;

import dev.preflight.live.Needs;
import dev.preflight.live.aws.AwsTopic;
import dev.preflight.live.aws.Eks;
import dev.preflight.platform.eks.upgrade.ClusterChange;
import dev.preflight.platform.eks.upgrade.SupportCalendar;
import dev.preflight.rules.Finding;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Outcome;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import dev.preflight.rules.Severity;
import java.time.LocalDate;
import java.util.List;

/** The version that the plan moves to costs extra, or is no longer supported at all. */
final class VersionSupport implements Rule {

  @Override
  public String id() {
    return "version-support";
  }

  @Override
  public Needs needs(Scene planOnly) {
    return Needs.ofAws(
        Changes.in(planOnly).stream()
            .filter(VersionSupport::choosesVersion)
            .map(change -> change.asking().with(AwsTopic.RELEASES, AwsTopic.ALL))
            .toList());
  }

  @Override
  public List<Outcome> check(Scene scene) {
    return Changes.checkTarget(
        this, scene, change -> choosesVersion(change) ? check(change, scene) : List.of());
  }

  private static boolean choosesVersion(ClusterChange change) {
    return (change.moves() || change.isNew()) && change.target().isPresent();
  }

  private List<Outcome> check(ClusterChange change, Scene scene) {
    if (scene.today().isEmpty()) {
      return List.of(
          new NotChecked(id(), "the plan has no timestamp; Terraform writes one from version 1.5"));
    }
    LocalDate today = scene.today().get();
    SupportCalendar calendar = scene.view(SupportCalendar.class, same -> new SupportCalendar());
    String fix =
        calendar
            .oldestStandard(today)
            .map(version -> "go on to " + version + " or later, one minor an apply")
            .orElse("go on to a version in standard support, one minor an apply");
    return calendar
        .release(change.target().orElseThrow(), change)
        .filter(release -> !today.isBefore(release.standardEnds()))
        .map(
            release ->
                today.isBefore(release.extendedEnds())
                    ? extended(change, release)
                    : ended(change, release))
        .map(finding -> List.<Outcome>of(finding.withFix(fix).at(change.versionSetting())))
        .orElse(List.of());
  }

  private Finding extended(ClusterChange change, Eks.Release release) {
    Finding finding =
        note(
                change,
                "%s is in extended support, at $0.60 an hour instead of $0.10: about $365 more a month."
                    .formatted(release.version()))
            .withEvidence(dates(release));
    return change.leavesAtEndOfStandardSupport()
        ? finding.withEvidence(
            "the cluster's support type is STANDARD, so EKS will upgrade it again by itself")
        : finding;
  }

  private Finding ended(ClusterChange change, Eks.Release release) {
    return note(
            change,
            "%s is past extended support, so EKS may upgrade the control plane without notice."
                .formatted(release.version()))
        .withEvidence(dates(release), "such an upgrade leaves node groups on their old version");
  }

  private Finding note(ClusterChange change, String message) {
    return Finding.of(this, Severity.NOTE, change.versionSetting().address(), "EKS " + message);
  }

  private static String dates(Eks.Release release) {
    return "standard support until %s, extended support until %s"
        .formatted(release.standardEnds(), release.extendedEnds());
  }
}
