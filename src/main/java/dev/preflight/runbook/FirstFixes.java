package dev.preflight.runbook;

import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.runbook.Runbook.Passage;
import dev.preflight.runbook.Runbook.Step;
import java.util.List;
import java.util.function.Predicate;

/** A step for each blocker and warning that a procedure must not begin with. */
public final class FirstFixes {
  private FirstFixes() {}

  public static List<Step> of(RunbookInput input, Predicate<Finding> inTheWay) {
    return input.alarms().stream()
        .filter(inTheWay)
        .map(finding -> step(finding, input).clearing(List.of(finding)))
        .toList();
  }

  private static Step step(Finding finding, RunbookInput input) {
    return new Step(
        (finding.severity() == Severity.BLOCKER ? "Fix " : "Decide on ")
            + finding.rule()
            + " first",
        Passage.of(
            finding.message()
                + " See "
                + input.whereIs(finding.setting())
                + "."
                + (finding.fix().isEmpty() ? "" : " Fix: " + finding.fix() + ".")),
        Passage.of(
            "The finding is gone, or suppressed with a reason. If the plan changed, write this runbook again.",
            Terraform.planAndCheck(input, List.of())),
        Passage.of("Undo the fix; nothing else has begun."));
  }
}
