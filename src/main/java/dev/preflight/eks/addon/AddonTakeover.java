package dev.preflight.eks.addon;

import dev.preflight.aws.Eks;
import dev.preflight.aws.StoredAddonSettings;
import dev.preflight.eks.capacity.VpcCniSettings;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.kube.Controller;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What happens when EKS applies an add-on over software that is already on the cluster. */
public record AddonTakeover(EksCluster cluster, Findings out) {

  /** The CNI's variables as its stock manifest sets them; it leaves the others out. */
  private static final Map<String, String> STOCK_CNI =
      Map.of(
          "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", "false",
          "AWS_VPC_K8S_CNI_EXTERNALSNAT", "false",
          "ENABLE_POD_ENI", "false",
          "ENABLE_PREFIX_DELEGATION", "false",
          "ENABLE_SUBNET_DISCOVERY", "true",
          "WARM_ENI_TARGET", "1",
          "WARM_PREFIX_TARGET", "1");

  private static final String OVERWRITE = "OVERWRITE";

  public static boolean needsState(PlannedAddon addon) {
    return mayConflict(addon) || mayResetCni(addon);
  }

  private static boolean mayConflict(PlannedAddon addon) {
    return addon.isCreated()
        && !addon.isUninstalled()
        && addon.hasKnownWorkload()
        && !addon.onConflict().equals(OVERWRITE);
  }

  private static boolean mayResetCni(PlannedAddon addon) {
    return addon.name().equals(PlannedAddon.CNI)
        && addon.isReapplied()
        && addon.onConflict().equals(OVERWRITE);
  }

  public void check() {
    List<PlannedAddon> addons = cluster.isNew() ? List.of() : cluster.addons();
    for (PlannedAddon addon : addons) {
      Optional<Eks.Addon> installed =
          addon.isCreated() && !isVacated(addon.name(), addons)
              ? out.require("add-on versions", cluster.installedAddon(addon.name()))
              : Optional.empty();
      if (installed.isPresent()) {
        exists(addon, installed.get());
      } else if (mayConflict(addon)) {
        appliedOver(addon).ifPresent(running -> conflict(addon, running));
      } else if (mayResetCni(addon)) {
        appliedOver(addon).ifPresent(running -> reset(addon, running));
      }
    }
  }

  private static boolean isVacated(String name, List<PlannedAddon> addons) {
    return addons.stream()
        .anyMatch(old -> old.name().equals(name) && old.resource().action().destroys());
  }

  private Optional<Controller> appliedOver(PlannedAddon addon) {
    return out.require(
        "what add-on " + addon.name() + " is applied over", addon.workloadIn(cluster));
  }

  private void exists(PlannedAddon addon, Eks.Addon found) {
    out.blocker(
            addon.address(),
            "Add-on %s exists on %s already, so creating it fails."
                .formatted(addon.name(), cluster.quotedName()))
        .evidence("installed: " + found.version() + ", " + found.status())
        .fix("import it, with the id %s:%s".formatted(cluster.name(), addon.name()));
  }

  private void conflict(PlannedAddon addon, Controller running) {
    List<String> others =
        running.fieldManagers().stream()
            .filter(manager -> !manager.equals("eks") && !manager.equals("kube-controller-manager"))
            .toList();
    if (others.isEmpty() && !running.fieldManagers().isEmpty()) {
      return;
    }
    out.warning(
            addon.address(),
            "Add-on %s is created over the copy that runs already, and fails on any field that differs."
                .formatted(addon.name()))
        .workloads(List.of(running.id()))
        .evidence(
            addon.conflictSetting().path() + " is " + addon.onConflict(),
            "running: " + Phrases.list(running.template().spec().images()))
        .evidence(others.isEmpty() ? List.of() : List.of("written by " + Phrases.list(others)))
        .fix(
            "put your own settings in configuration_values, then set %s = \"OVERWRITE\""
                .formatted(addon.conflictSetting().path()))
        .at(addon.conflictSetting());
  }

  private void reset(PlannedAddon addon, Controller running) {
    Map<String, String> before = VpcCniSettings.envIn(addon.configurationBefore());
    Value after = addon.configurationAfter(cluster.plan());
    List<String> lost = new ArrayList<>();
    for (String name : StoredAddonSettings.CNI_VARIABLES) {
      running
          .template()
          .spec()
          .env(name)
          .filter(value -> !value.equals(stock(name, running)) && !value.equals(before.get(name)))
          .filter(value -> !VpcCniSettings.envIn(after).containsKey(name))
          .ifPresent(value -> lost.add(name + "=" + value));
    }
    if (lost.isEmpty()) {
      return;
    }
    if (after.isUnknown()) {
      out.notChecked("the configuration of " + addon.address() + " is not known until apply");
      return;
    }
    out.warning(
            addon.address(),
            "Overwriting the VPC CNI may undo %s set on aws-node by hand."
                .formatted(Phrases.count(lost.size(), "variable")))
        .workloads(List.of(running.id()))
        .evidence(lost.stream().map(it -> it + " is not in configuration_values").toList())
        .fix("put them under env in configuration_values")
        .at(addon.configurationSetting());
  }

  /** EKS turns prefixes on by itself in an IPv6 cluster. */
  private static String stock(String variable, Controller cni) {
    boolean ipv6 = cni.template().spec().env("ENABLE_IPv6").equals(Optional.of("true"));
    return ipv6 && variable.equals("ENABLE_PREFIX_DELEGATION")
        ? "true"
        : STOCK_CNI.getOrDefault(variable, "");
  }
}
