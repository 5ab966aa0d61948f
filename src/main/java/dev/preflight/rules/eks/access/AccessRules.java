package dev.preflight.rules.eks.access;

import dev.preflight.rules.Rule;
import java.util.List;

/** The rules of this family. */
public final class AccessRules {
  private AccessRules() {}

  public static List<Rule> all() {
    return List.of();
  }
}
