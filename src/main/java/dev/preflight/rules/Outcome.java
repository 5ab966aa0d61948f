package dev.preflight.rules;

/**
 * What a rule has to say. Silence means that it was checked, or that the plan does not call for it.
 */
public sealed interface Outcome permits Finding, NotChecked {
  String rule();
}
