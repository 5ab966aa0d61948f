package dev.preflight.report.render;

import dev.preflight.model.Phrases;
import dev.preflight.report.PlanReport;
import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.runbook.Runbook;
import java.util.List;
import java.util.stream.Stream;

/** What the runbook's three forms say the same way. */
final class RunbookWording {

  /** {@code label} is empty for the action itself. */
  record Part(String label, Runbook.Passage passage) {}

  private RunbookWording() {}

  /** In place of procedures. It must not read as leave to apply a plan that has findings. */
  static String nothing(Report report) {
    if (!report.faults().isEmpty()) {
      return "A fault in preflight left this plan partly unchecked, so no order of steps can be given.";
    }
    List<String> rules =
        report.findings().stream()
            .map(Reported::finding)
            .filter(finding -> finding.severity() != Severity.NOTE)
            .map(Finding::rule)
            .distinct()
            .toList();
    return rules.isEmpty()
        ? "This plan calls for no special order of steps."
        : "preflight has no procedure for this plan. For what to do about "
            + Phrases.list(rules)
            + ", see the report of `preflight PLAN`.";
  }

  /** With several plans, each title says whose it is. */
  static List<Runbook.Procedure> procedures(Report report) {
    return report.across(
        plan ->
            plan.runbook().procedures().stream()
                .map(one -> report.plans().size() == 1 ? one : of(plan, one))
                .toList());
  }

  static List<Part> parts(Runbook.Step step) {
    return Stream.of(
            new Part("", step.action()),
            new Part("Check: ", step.check()),
            new Part("Way back: ", step.wayBack()))
        .filter(part -> !part.passage().text().isEmpty() || !part.passage().code().isEmpty())
        .toList();
  }

  /** The headings, then the rows. */
  static List<List<String>> table(Runbook.Comparison comparison) {
    return Stream.concat(
            Stream.of(new Runbook.Row("", comparison.options())), comparison.rows().stream())
        .map(row -> Stream.concat(Stream.of(row.label()), row.cells().stream()).toList())
        .toList();
  }

  private static Runbook.Procedure of(PlanReport plan, Runbook.Procedure procedure) {
    return new Runbook.Procedure(
        plan.name() + ": " + procedure.title(),
        procedure.summary(),
        procedure.comparison(),
        procedure.steps(),
        procedure.about());
  }
}
