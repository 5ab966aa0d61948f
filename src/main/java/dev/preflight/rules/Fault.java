package dev.preflight.rules;

/** A rule that threw: a bug in preflight. The other rules still ran. */
public record Fault(String rule, String error) {
  /** For programs that read only the list of what was not checked. */
  public NotChecked asGap() {
    return new NotChecked(rule, "a fault in preflight stopped this rule; please report it");
  }
}
