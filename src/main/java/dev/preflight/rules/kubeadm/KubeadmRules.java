package dev.preflight.rules.kubeadm;

import dev.preflight.rules.Rule;
import java.util.List;

/** The rules of this family. */
public final class KubeadmRules {
  private KubeadmRules() {}

  public static List<Rule> all() {
    return List.of();
  }
}
