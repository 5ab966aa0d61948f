package dev.preflight.eks.addon;

import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.kube.Controller;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Severity;
import java.util.List;
import java.util.Optional;

/** kube-proxy against the control plane: its skew, its order in the apply, and its proxy mode. */
public record KubeProxyFit(EksCluster cluster, Findings out) {
  private static final KubeVersion IPVS_DEPRECATED = new KubeVersion(1, 35);
  private static final KubeVersion IPVS_OFF = new KubeVersion(1, 40);
  private static final List<WorkloadId> DAEMONS =
      List.of(new WorkloadId("kube-system", "DaemonSet", PlannedAddon.KUBE_PROXY));

  /** Returns whether it found kube-proxy outside the skew that the control plane allows. */
  public boolean check() {
    if (cluster.target().isEmpty()) {
      return false;
    }
    boolean uninstalled = false;
    for (PlannedAddon addon : cluster.addons()) {
      if (addon.name().equals(PlannedAddon.KUBE_PROXY)) {
        if (addon.stays()) {
          return (cluster.moves() || addon.getsVersion()) && check(addon);
        }
        uninstalled |= addon.isUninstalled();
      }
    }
    return !uninstalled
        && cluster.moves()
        && out.require("kube-proxy's version", running())
            .flatMap(version -> skew(version, cluster.versionSetting()))
            .map(finding -> finding.workloads(DAEMONS))
            .isPresent();
  }

  private boolean check(PlannedAddon addon) {
    Optional<KubeVersion> known = addon.versionAfter().flatMap(KubeVersion::parse);
    KubeVersion after = known.orElse(cluster.target().orElseThrow());
    boolean skewed = known.isPresent() && skew(after, addon.versionSetting()).isPresent();
    if (known.isPresent() && !skewed) {
      race(after, addon);
    }
    boolean rises =
        addon.versionBefore().flatMap(KubeVersion::parse).filter(after::isAbove).isPresent();
    if (rises && !IPVS_DEPRECATED.isAbove(after) && mode(addon).equals(Optional.of("ipvs"))) {
      ipvs(after, addon);
    }
    return skewed;
  }

  private Fact<KubeVersion> running() {
    Fact<Controller> daemons =
        cluster.systemWorkload(Controller.Kind.DAEMON_SET, PlannedAddon.KUBE_PROXY);
    return cluster
        .installedAddon(PlannedAddon.KUBE_PROXY)
        .known()
        .flatMap(addon -> KubeVersion.parse(addon.version()))
        .map(Fact::of)
        .orElseGet(() -> daemons.flatMap(KubeProxyFit::imageVersion));
  }

  private static Fact<KubeVersion> imageVersion(Controller daemons) {
    return daemons.template().spec().images().stream()
        .limit(1)
        .map(image -> image.replaceFirst("@.*", ""))
        .flatMap(image -> KubeVersion.parse(image.substring(image.lastIndexOf(':') + 1)).stream())
        .findFirst()
        .map(Fact::of)
        .orElse(Fact.unavailable("its image's tag is not a version"));
  }

  private Optional<Draft> skew(KubeVersion proxy, AttributeRef setting) {
    KubeVersion target = cluster.target().orElseThrow();
    int lag = target.minorsAbove(proxy);
    // kube-proxy before 1.25 may trail by two minors only, which is the limit up to 1.27.
    if (lag >= 0 && lag <= target.allowedNodeLag()) {
      return Optional.empty();
    }
    String message =
        lag < 0
            ? "kube-proxy %s would be newer than the control plane, at %s.".formatted(proxy, target)
            : "kube-proxy %s would be %s behind the control plane, at %s."
                .formatted(proxy, Phrases.count(lag, "minor"), target);
    return Optional.of(
        out.blocker(setting.address(), message)
            .related(cluster.cause())
            .evidence(
                "%s supports kube-proxy %s to %s"
                    .formatted(target, target.plus(-target.allowedNodeLag()), target))
            .fix(
                lag > 0 && cluster.rises()
                    ? "move kube-proxy to " + cluster.from().orElseThrow() + " before this upgrade"
                    : "use a kube-proxy of " + target)
            .at(setting));
  }

  private void race(KubeVersion proxy, PlannedAddon addon) {
    if (!cluster.reaches(proxy)
        || !addon.isUnorderedWith(cluster.versionSetting().address(), cluster.plan())) {
      return;
    }

    out.warning(
            addon.address(),
            "kube-proxy %s may be applied while the control plane is still %s, and be refused."
                .formatted(proxy, cluster.from().orElseThrow()))
        .related(cluster.cause())
        .evidence("the add-on neither refers to the cluster's resource nor depends on it")
        .fix("take cluster_name from the cluster's resource, so that Terraform waits for it")
        .at(AttributeRef.of(addon.resource(), "cluster_name"));
  }

  private void ipvs(KubeVersion proxy, PlannedAddon addon) {
    boolean off = !IPVS_OFF.isAbove(proxy);

    out.add(
            off ? Severity.WARNING : Severity.NOTE,
            addon.address(),
            "kube-proxy moves to %s in IPVS mode, which is %s."
                .formatted(proxy, off ? "due to be off by default by then" : "deprecated"))
        .evidence("deprecated in 1.35; Kubernetes plans to turn it off in 1.40")
        .fix("change the mode to nftables or iptables, in an apply of its own")
        .at(addon.configurationSetting());
  }

  private Optional<String> mode(PlannedAddon addon) {
    return addon
        .configurationAfter(cluster.plan())
        .get("mode")
        .text()
        .or(() -> cluster.state().flatMap(state -> state.configMaps().kubeProxyMode()).known());
  }
}
