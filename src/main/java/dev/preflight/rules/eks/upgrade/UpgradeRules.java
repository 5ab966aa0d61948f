package dev.preflight.rules.eks.upgrade;

import dev.preflight.rules.Rule;
import java.util.List;

/** The rules of this family. */
public final class UpgradeRules {
  private UpgradeRules() {}

  public static List<Rule> all() {
    return List.of();
  }
}
