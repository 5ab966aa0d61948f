package dev.preflight.rules.capacity;

import dev.preflight.rules.Rule;
import java.util.List;

/** The rules of this family. */
public final class CapacityRules {
  private CapacityRules() {}

  public static List<Rule> all() {
    return List.of(new QuotaExceeded(), new SubnetIpsExhausted());
  }
}
