package dev.preflight.rules.eks.upgrade;

import dev.preflight.live.Fact;
import dev.preflight.live.aws.AwsQuery;
import dev.preflight.live.aws.AwsTopic;
import dev.preflight.live.aws.Eks;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Phrases;
import dev.preflight.model.Setting;
import dev.preflight.plan.Plan;
import dev.preflight.platform.eks.upgrade.ClusterChange;
import dev.preflight.platform.eks.upgrade.PlannedAddon;
import dev.preflight.rules.Finding;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Outcome;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Compares each add-on's final version with those that EKS offers for the target. */
final class AddonVersions {
  private static final String WHAT = "add-on versions";

  private final Rule rule;
  private final Plan plan;
  private final Set<String> lookedUp;

  AddonVersions(Rule rule, Plan plan) {
    this.rule = rule;
    this.plan = plan;
    this.lookedUp = PlannedAddon.versionsLookedUp(plan);
  }

  static AwsQuery query(ClusterChange change) {
    AwsQuery query = change.moves() ? change.asking(AwsTopic.ADDONS) : change.asking();
    List<String> names = new ArrayList<>(atRisk(change).stream().map(PlannedAddon::name).toList());
    if (change.moves()) {
      names.add(AwsTopic.ALL);
    }
    if (change.target().isEmpty()) {
      query = names.isEmpty() ? query : change.asking(AwsTopic.CLUSTER);
    }
    String target = change.target().map(KubeVersion::toString).orElse(AwsTopic.ALL);
    return query.with(
        AwsTopic.ADDON_VERSIONS,
        names.stream().map(name -> AwsTopic.addonFor(name, target)).toList());
  }

  private static List<PlannedAddon> atRisk(ClusterChange change) {
    return PlannedAddon.of(change).stream()
        .filter(addon -> addon.stays() && (change.moves() || addon.getsVersion()))
        .toList();
  }

  List<Outcome> check(ClusterChange change, boolean skipKubeProxy) {
    List<Outcome> outcomes = new ArrayList<>();
    Set<String> done = new HashSet<>(skipKubeProxy ? Set.of(PlannedAddon.KUBE_PROXY) : Set.of());
    for (PlannedAddon addon : atRisk(change)) {
      if (!done.contains(addon.name())) {
        outcomes.addAll(checkPlanned(addon, change));
      }
    }
    if (change.moves()) {
      PlannedAddon.of(change).forEach(addon -> done.add(addon.name()));
      Fact<List<Eks.Addon>> installed = change.live(AwsTopic.ADDONS);
      outcomes.addAll(Changes.gap(rule, WHAT, installed));
      for (Eks.Addon addon : installed.known().orElse(List.of())) {
        if (!done.contains(addon.name())) {
          outcomes.addAll(
              compare(addon.name(), addon.version(), false, change.versionSetting(), change));
        }
      }
    }
    return outcomes;
  }

  private List<Outcome> checkPlanned(PlannedAddon addon, ClusterChange change) {
    Optional<String> version = addon.versionAfter();
    if (version.isEmpty()) {
      return addon.takesVersionFromEks(plan)
          ? List.of()
          : List.of(
              new NotChecked(
                  rule.id(), "the version of " + addon.address() + " is not known until apply"));
    }
    if (change.target().isEmpty()) {
      return List.of(
          new NotChecked(
              rule.id(),
              "%s: the version of cluster %s is not known; use --live, or add a data \"aws_eks_cluster\""
                  .formatted(WHAT, change.quotedName())));
    }
    return compare(
        addon.name(), version.get(), addon.getsVersion(), addon.versionSetting(), change);
  }

  private List<Outcome> compare(
      String name, String version, boolean requested, Setting setting, ClusterChange change) {
    KubeVersion target = change.target().orElseThrow();
    String key = AwsTopic.addonFor(name, target.toString());
    Fact<List<Eks.AddonVersion>> answer =
        change.aws().get(AwsTopic.ADDON_VERSIONS, change.eks().scope(), key);
    List<Eks.AddonVersion> offered = answer.known().orElse(List.of());
    if (lookedUp.contains(key + "=" + version)
        || offered.stream().anyMatch(one -> one.version().equals(version))) {
      return List.of();
    }
    if (answer.whyUnavailable().isPresent()) {
      return Changes.gap(rule, WHAT, answer);
    }
    String message =
        requested
            ? "EKS does not offer add-on %s %s for %s, and refuses to install it."
            : "Add-on %s stays on %s, which EKS does not support on %s.";
    return List.of(
        Finding.of(
                rule,
                requested ? Severity.BLOCKER : Severity.WARNING,
                setting.address(),
                message.formatted(name, version, target))
            .withRelated(change.cause())
            .withEvidence(
                "EKS offers %s of it for %s"
                    .formatted(Phrases.count(offered.size(), "version"), target))
            .withFix(fix(name, target, offered))
            .at(setting));
  }

  private static String fix(String name, KubeVersion target, List<Eks.AddonVersion> offered) {
    if (offered.isEmpty()) {
      return "check the add-on's name, or wait until it supports " + target;
    }
    return offered.stream()
        .filter(Eks.AddonVersion::isDefault)
        .findFirst()
        .map(one -> "move %s to %s, the default for %s".formatted(name, one.version(), target))
        .orElse(
            "pick one from: aws eks describe-addon-versions --addon-name %s --kubernetes-version %s"
                .formatted(name, target));
  }
}
