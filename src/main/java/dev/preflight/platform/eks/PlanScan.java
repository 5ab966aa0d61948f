package dev.preflight.platform.eks;

import dev.preflight.plan.Plan;
import java.util.stream.Stream;

/** Cheap tests by which a rule leaves a plan that holds nothing for it. */
public final class PlanScan {
  private PlanScan() {}

  public static boolean destroysAny(Plan plan, String... types) {
    return plan.ofType(types).stream().anyMatch(resource -> resource.action().destroys());
  }

  /** Whether a resource that is updated or replaced changes one of these attributes. */
  public static boolean updates(Plan plan, String type, String... paths) {
    return plan.ofType(type).stream()
        .anyMatch(
            resource ->
                resource.action().changes() && Stream.of(paths).anyMatch(resource::changes));
  }
}
