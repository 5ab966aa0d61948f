package dev.preflight.rules.eks.identity;

import dev.preflight.model.AccessChain;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import java.util.List;

/** The rules of this family. */
public final class IdentityRules {
  private IdentityRules() {}

  public static List<Rule> all() {
    return List.of();
  }

  /** The ways to a cloud identity that this plan touches. */
  public static List<AccessChain> chains(Scene scene) {
    return List.of();
  }
}
