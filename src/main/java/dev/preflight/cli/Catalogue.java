package dev.preflight.cli;

import dev.preflight.aks.AksPlatform;
import dev.preflight.eks.EksPlatform;
import dev.preflight.kubeadm.KubeadmPlatform;
import dev.preflight.other.OtherClusters;
import dev.preflight.platform.Platform;
import dev.preflight.rules.Rule;
import java.util.List;

/** Every platform, and so every built-in rule. A new platform is a package and a line here. */
public final class Catalogue {
  public static final List<Platform<?>> PLATFORMS =
      List.of(new AksPlatform(), new EksPlatform(), new KubeadmPlatform(), new OtherClusters());

  private Catalogue() {}

  public static List<Rule<?>> rules() {
    return Platform.allRules(PLATFORMS);
  }

  public static List<String> ids() {
    return rules().stream().map(Rule::id).distinct().sorted().toList();
  }
}
