package dev.preflight.report.runbook;

import dev.preflight.report.runbook.Runbook.Passage;
import dev.preflight.report.runbook.Runbook.Step;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import java.util.List;
import java.util.function.Predicate;

/** A step for each blocker and warning that a procedure must not begin with. */
final class FirstFixes {
  private FirstFixes() {}

  static List<Step> of(Briefing briefing, Predicate<Finding> inTheWay) {
    return briefing.findings().stream()
        .filter(finding -> finding.severity() != Severity.NOTE && inTheWay.test(finding))
        .map(FirstFixes::step)
        .toList();
  }

  private static Step step(Finding finding) {
    return new Step(
        (finding.severity() == Severity.BLOCKER ? "Fix " : "Decide on ")
            + finding.rule()
            + " first",
        Passage.of(
            finding.message() + (finding.fix().isEmpty() ? "" : " Fix: " + finding.fix() + ".")),
        Passage.of(
            "The finding is gone, or suppressed with a reason.", Terraform.planAndCheck(List.of())),
        Passage.of("Undo the fix; nothing else has begun."));
  }
}
