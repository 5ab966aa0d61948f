package dev.preflight.rules.inputs;

import dev.preflight.rules.Rule;
import java.util.List;

/** Whether the inputs show what they seem to. */
public final class InputRules {
  private InputRules() {}

  public static List<Rule> all() {
    return List.of(new PlanPartial(), new StateMismatch());
  }
}
