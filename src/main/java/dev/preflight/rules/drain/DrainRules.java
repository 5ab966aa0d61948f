package dev.preflight.rules.drain;

import dev.preflight.rehearsal.Timeline;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import java.util.List;

/** The rules of this family. */
public final class DrainRules {
  private DrainRules() {}

  public static List<Rule> all() {
    return List.of();
  }

  /** Each group's operation, step by step. */
  public static List<Timeline> timelines(Scene scene) {
    return List.of();
  }
}
