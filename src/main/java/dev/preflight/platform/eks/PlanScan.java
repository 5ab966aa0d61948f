package dev.preflight.platform.eks;

import dev.preflight.plan.Plan;
import dev.preflight.plan.Resource;

/** Cheap tests by which a rule leaves a plan that holds nothing for it. */
public final class PlanScan {
  private PlanScan() {}

  public static boolean changesAny(Plan plan, String... types) {
    for (Resource resource : plan.ofType(types)) {
      if (resource.action().changes()) {
        return true;
      }
    }
    return false;
  }

  public static boolean destroysAny(Plan plan, String... types) {
    for (Resource resource : plan.ofType(types)) {
      if (resource.action().destroys()) {
        return true;
      }
    }
    return false;
  }

  /** Whether a resource that is updated or replaced changes one of these attributes. */
  public static boolean updates(Plan plan, String type, String... paths) {
    for (Resource resource : plan.ofType(type)) {
      for (String path : paths) {
        if (resource.action().changes() && resource.changes(path)) {
          return true;
        }
      }
    }
    return false;
  }
}
