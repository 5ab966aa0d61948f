package dev.preflight.cli;

import dev.preflight.io.AtomicFile;
import dev.preflight.io.InputException;
import dev.preflight.report.Report;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** What the commands that take plans have in common. */
abstract class PlanCommand implements Callable<Integer> {

  final List<Path> plans = new ArrayList<>();

  final Syntax syntax;
  final InputOptions inputs;
  final Streams streams;

  PlanCommand(Streams streams, String description) {
    this.streams = streams;
    syntax = new Syntax(description, this);
    inputs = new InputOptions(syntax);
  }

  final void takePlans() {
    syntax.paths(
        "PLAN",
        "Plan JSON, a binary plan, Terragrunt's --json-out-dir, or - for standard input. There may be several.",
        plans::add);
  }

  /** Reads everything, once it is clear that none of the outputs would replace an input. */
  Run start(List<Path> outputs) {
    if (plans.isEmpty()) {
      throw new InputException("name a plan, as in: preflight plan.json\nSee: preflight --help");
    }
    inputs.outputs = outputs;
    return new Run(plans, Catalogue.PLATFORMS, inputs, streams);
  }

  static void save(Path file, String text) {
    AtomicFile.write(file, out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
  }

  /** Short of --live, a failed read that no check turned out to need was not called for. */
  boolean lacksInputs(Run run, Report report, boolean neverFails) {
    boolean matters = inputs.live || !(neverFails || report.notChecked().isEmpty());
    return matters && run.lacksInputs("pass --offline to judge the plan alone, ");
  }
}
