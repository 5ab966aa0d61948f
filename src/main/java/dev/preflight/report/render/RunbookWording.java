package dev.preflight.report.render;

import dev.preflight.report.PlanReport;
import dev.preflight.report.Report;
import dev.preflight.report.runbook.Runbook;
import java.util.List;
import java.util.stream.Stream;

/** What the runbook's three forms say the same way. */
final class RunbookWording {
  static final String NOTHING = "This plan calls for no special order of steps.";

  /** {@code label} is empty for the action itself. */
  record Part(String label, Runbook.Passage passage) {}

  private RunbookWording() {}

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
        procedure.steps());
  }
}
