package dev.preflight.report.render;

import dev.preflight.report.Report;
import dev.preflight.report.render.Screen.Ink;
import dev.preflight.runbook.Runbook;
import java.util.List;

/** The runbook for a terminal. */
final class TextRunbook {
  private static final int INDENT = 3;

  private final Screen screen;

  TextRunbook(Terminal terminal) {
    screen = new Screen(terminal);
  }

  String render(Report report) {
    screen.line(0, Ink.BOLD, "preflight runbook · " + Wording.subject(report));
    screen.line(0, Ink.PLAIN, Wording.headline(report));
    List<Runbook.Procedure> procedures = RunbookWording.procedures(report);
    if (procedures.isEmpty()) {
      screen.gap().line(0, Ink.PLAIN, RunbookWording.nothing(report));
    }
    procedures.forEach(this::procedure);
    return screen.toString();
  }

  private void procedure(Runbook.Procedure procedure) {
    screen
        .gap()
        .line(0, Ink.BOLD, "══ " + procedure.title())
        .gap()
        .line(0, Ink.PLAIN, procedure.summary());
    procedure.comparison().ifPresent(this::comparison);
    int number = 1;
    for (Runbook.Step step : procedure.steps()) {
      screen.gap().line(0, Ink.BOLD, number++ + ". ", Ink.BOLD, step.title());
      for (RunbookWording.Part part : RunbookWording.parts(step)) {
        screen.line(INDENT, Ink.GREEN, part.label(), Ink.PLAIN, part.passage().text());
        part.passage()
            .points()
            .forEach(point -> screen.line(INDENT, Ink.PLAIN, "- ", Ink.PLAIN, point));
        part.passage().code().forEach(this::code);
      }
    }
  }

  /** Its cells are sentences, too wide for a terminal's columns. */
  private void comparison(Runbook.Comparison comparison) {
    for (int option = 0; option < comparison.options().size(); option++) {
      screen.gap().line(INDENT, Ink.BOLD, comparison.options().get(option));
      for (Runbook.Row row : comparison.rows()) {
        screen.line(INDENT + 2, Ink.DIM, row.label() + ": ", Ink.PLAIN, row.cells().get(option));
      }
    }
  }

  private void code(Runbook.Code code) {
    Escape.shown(code.lines()).forEach(line -> screen.whole(INDENT + 4, Ink.CYAN, line));
  }
}
