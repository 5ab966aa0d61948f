package dev.preflight.cli;

import dev.preflight.io.InputException;
import dev.preflight.report.PlanReports;
import dev.preflight.report.Report;
import dev.preflight.report.render.Format;
import dev.preflight.runbook.Runbook;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

final class RunbookCommand extends PlanCommand {

  Format format = Format.TEXT;
  @Nullable Path patches;

  RunbookCommand(Streams streams) {
    super(streams, "Print the safe order of steps for a plan, with commands. Runs none of them.");
    takePlans();
    syntax.option(
        "--format F",
        Format.class,
        "text (default), markdown, or html for the whole report with its runbook.",
        it -> format = it);
    syntax.option(
        "--patches DIR",
        Path.class,
        "Also save each step's patch there, as NN.patch.",
        it -> patches = it);
    syntax.flag(
        "--alternative",
        "Take the way that is not recommended: blue/green for in place, and the reverse.",
        it -> inputs.alternative = it);
  }

  @Override
  public Integer call() {
    if (!format.hasRunbook()) {
      throw new InputException("a runbook's --format is text, markdown or html");
    }
    if (patches != null && PlanFolder.expanded(plans).size() > 1) {
      throw new InputException("--patches takes one plan, as they are from one Terraform root");
    }

    Run run = start(List.of());
    Set<PlanReports.Extra> extras = EnumSet.of(PlanReports.Extra.RUNBOOK);
    extras.addAll(format.extras());
    Report report = run.report(extras);
    streams.print(format.renderRunbook(report, streams.terminal()));
    if (patches != null) {
      savePatches(report.plans().get(0).runbook(), patches);
    }
    return run.conclude(report.faults(), false, lacksInputs(run, report, false));
  }

  /**
   * A patch from another runbook could be taken for one of this one's, so the folder must have
   * none.
   */
  private static void savePatches(Runbook runbook, Path folder) {
    String[] old = folder.toFile().list((parent, name) -> name.matches("\\d+\\.patch"));
    if (old != null && old.length > 0) {
      throw new InputException(folder + " holds patches already; empty it, or name another folder");
    }
    for (Runbook.Procedure procedure : runbook.procedures()) {
      for (int i = 0; i < procedure.steps().size(); i++) {
        Path file = folder.resolve(String.format(Locale.ROOT, "%02d.patch", i + 1));
        procedure.steps().get(i).action().code().stream()
            .filter(code -> code.language() == Runbook.Language.DIFF)
            .forEach(code -> save(file, String.join("\n", code.lines()) + "\n"));
      }
    }
  }
}
