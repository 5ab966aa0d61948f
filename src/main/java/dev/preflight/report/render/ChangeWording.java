package dev.preflight.report.render;

import dev.preflight.model.Phrases;
import dev.preflight.model.change.Change;
import dev.preflight.report.PlanReport;
import dev.preflight.report.Report;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** How every format words the account of a plan's changes. */
final class ChangeWording {
  private static final List<Change.Status> ORDER =
      List.of(
          Change.Status.JUDGED,
          Change.Status.HARMLESS,
          Change.Status.UNRELATED,
          Change.Status.NOT_UNDERSTOOD);

  private ChangeWording() {}

  /** Such as "14 changes: 5 judged, 8 harmless, 1 not understood." */
  static String totals(Report report) {
    List<Change.Status> all =
        report.across(PlanReport::changes).stream().map(Change::status).toList();
    return all.isEmpty()
        ? "No changes."
        : ORDER.stream()
            .filter(all::contains)
            .map(status -> Collections.frequency(all, status) + " " + words(status))
            .collect(Collectors.joining(", ", Phrases.count(all.size(), "change") + ": ", "."));
  }

  static String words(Change.Status status) {
    return status.label().replace('-', ' ');
  }

  /** Such as "update of values and version". */
  static String what(Change change) {
    return change.verb()
        + (change.attributes().isEmpty()
            ? ""
            : (change.action().replaces() ? " for " : " of ") + Phrases.list(change.attributes()));
  }

  /** Each change that is not understood, with the plan that it is in where there are several. */
  static <T> List<T> notUnderstood(Report report, BiFunction<String, String, T> addressAndWhy) {
    List<T> all = new ArrayList<>();
    for (PlanReport plan : report.plans()) {
      String where = report.plans().size() > 1 ? " in " + plan.name() : "";
      for (Change change : plan.alone().notUnderstood()) {
        all.add(
            addressAndWhy.apply(
                change.address().text(), what(change) + where + ". " + change.why()));
      }
    }
    return all;
  }
}
