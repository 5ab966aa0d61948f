package dev.preflight.config;

import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import java.util.List;

/**
 * What the team's configuration took out of a report.
 *
 * @param notices a sentence for each suppression that has expired or matches nothing
 */
public record Suppressions(
    List<Suppressed> suppressed, List<String> notices, List<AcceptedGap> acceptedGaps) {

  /** {@code original} is the rule's own severity, and {@code origin} a file and line. */
  public record Suppressed(Finding finding, Severity original, String reason, String origin) {
    /** A blocker that was lowered first is still a suppressed blocker. */
    public Severity severity() {
      return original.compareTo(finding.severity()) < 0 ? original : finding.severity();
    }
  }
}
