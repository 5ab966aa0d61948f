package dev.preflight.platform;

import dev.preflight.live.Facts;
import dev.preflight.live.Needs;
import dev.preflight.model.Model;
import dev.preflight.plan.Plan;

/** One way to run Kubernetes. It alone knows its resource types, and how it changes nodes. */
public interface Platform {

  /** The live facts that {@link #model} would use for this plan; none if it has no such cluster. */
  Needs needs(Plan plan);

  Model model(Plan plan, Facts facts);
}
