package dev.preflight.rules.aks;

import dev.preflight.rules.Rule;
import java.util.List;

/** The rules of this family. */
public final class AksRules {
  private AksRules() {}

  public static List<Rule> all() {
    return List.of();
  }
}
