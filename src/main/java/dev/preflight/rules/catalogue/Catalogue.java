package dev.preflight.rules.catalogue;

import dev.preflight.rules.Rule;
import dev.preflight.rules.aks.AksRules;
import dev.preflight.rules.capacity.CapacityRules;
import dev.preflight.rules.drain.DrainRules;
import dev.preflight.rules.eks.access.AccessRules;
import dev.preflight.rules.eks.identity.IdentityRules;
import dev.preflight.rules.eks.network.NetworkRules;
import dev.preflight.rules.eks.upgrade.UpgradeRules;
import dev.preflight.rules.inputs.InputRules;
import dev.preflight.rules.kubeadm.KubeadmRules;
import dev.preflight.rules.nodes.NodeRules;
import dev.preflight.rules.versions.VersionRules;
import java.util.List;
import java.util.stream.Stream;

/** Every built-in rule. */
public final class Catalogue {
  private Catalogue() {}

  public static List<Rule> rules() {
    return Stream.of(
            InputRules.all(),
            NodeRules.all(),
            VersionRules.all(),
            DrainRules.all(),
            CapacityRules.all(),
            IdentityRules.all(),
            AccessRules.all(),
            UpgradeRules.all(),
            NetworkRules.all(),
            AksRules.all(),
            KubeadmRules.all())
        .flatMap(List::stream)
        .toList();
  }

  public static List<String> ids() {
    return rules().stream().map(Rule::id).distinct().sorted().toList();
  }
}
