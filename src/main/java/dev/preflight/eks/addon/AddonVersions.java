package dev.preflight.eks.addon;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Query;
import dev.preflight.io.Shell;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Compares each add-on's final version with those that EKS offers for the target. */
public record AddonVersions(EksCluster cluster, Findings out) {
  private static final String WHAT = "add-on versions";

  public static Query query(EksCluster cluster) {
    String target = cluster.target().map(KubeVersion::toString).orElse(AwsTopic.ALL);
    List<String> names = new ArrayList<>();
    for (PlannedAddon addon : cluster.addons()) {
      if (isAtRisk(addon, cluster)) {
        names.add(AwsTopic.addonFor(addon.name(), target));
      }
    }
    Query query = cluster.asking();
    if (cluster.moves()) {
      query = cluster.asking(AwsTopic.ADDONS);
      names.add(AwsTopic.addonFor(AwsTopic.ALL, target));
    } else if (cluster.target().isEmpty() && !names.isEmpty()) {
      query = cluster.asking(AwsTopic.CLUSTER);
    }
    return query.with(AwsTopic.ADDON_VERSIONS, names);
  }

  private static boolean isAtRisk(PlannedAddon addon, EksCluster cluster) {
    return addon.stays() && (cluster.moves() || addon.getsVersion());
  }

  /** {@code reported} names the add-ons that have a finding already. */
  public void check(Set<String> reported) {
    Set<String> done = new HashSet<>(reported);
    for (PlannedAddon addon : cluster.addons()) {
      if (isAtRisk(addon, cluster) && !reported.contains(addon.name())) {
        checkPlanned(addon);
      }
      done.add(addon.name());
    }
    if (cluster.moves()) {
      out.require(WHAT, cluster.live(AwsTopic.ADDONS)).stream()
          .flatMap(List::stream)
          .filter(addon -> !done.contains(addon.name()))
          .forEach(
              addon -> compare(addon.name(), addon.version(), false, cluster.versionSetting()));
    }
  }

  private void checkPlanned(PlannedAddon addon) {
    Optional<String> version = addon.versionAfter();
    if (version.isEmpty()) {
      if (!addon.takesVersionFromEks(cluster.plan())) {
        out.notChecked("the version of " + addon.address() + " is not known until apply");
      }
    } else if (cluster.target().isEmpty()) {
      out.notChecked(
          "%s: the version of cluster %s is not known; use --live, or add a data \"aws_eks_cluster\""
              .formatted(WHAT, cluster.quotedName()));
    } else {
      compare(addon.name(), version.get(), addon.getsVersion(), addon.versionSetting());
    }
  }

  private void compare(String name, String version, boolean requested, AttributeRef setting) {
    KubeVersion target = cluster.target().orElseThrow();
    String key = AwsTopic.addonFor(name, target.toString());
    if (PlannedAddon.wasLookedUp(cluster.plan(), name, target.toString(), version)) {
      return;
    }
    Fact<List<Eks.AddonVersion>> answer =
        cluster.aws().get(AwsTopic.ADDON_VERSIONS, cluster.scope(), key);
    List<Eks.AddonVersion> offered = out.require(WHAT, answer).orElse(List.of());
    if (answer.missing().isPresent()
        || offered.stream().anyMatch(one -> one.version().equals(version))) {
      return;
    }
    String message =
        requested
            ? "EKS does not offer add-on %s %s for %s, and refuses to install it."
            : "Add-on %s stays on %s, which EKS does not support on %s.";
    out.add(
            requested ? Severity.BLOCKER : Severity.WARNING,
            setting.address(),
            message.formatted(name, version, target))
        .related(cluster.cause())
        .evidence(
            "EKS offers %s of it for %s"
                .formatted(Phrases.count(offered.size(), "version"), target))
        .fix(fix(name, target, offered))
        .at(setting);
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
            "pick one from the output of `aws eks describe-addon-versions --addon-name %s --kubernetes-version %s`"
                .formatted(Shell.quote(name), target));
  }
}
