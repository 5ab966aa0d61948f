package dev.preflight.rules.capacity;

import dev.preflight.rules.Rule;
import java.util.List;
import java.util.Set;

/** The rules of this family. */
public final class CapacityRules {
  /** The rules whose findings say that new nodes lack room to start. */
  public static final Set<String> SHORTAGES = Set.of("subnet-ips-exhausted", "quota-exceeded");

  private CapacityRules() {}

  public static List<Rule> all() {
    return List.of(new QuotaExceeded(), new SubnetIpsExhausted());
  }
}
