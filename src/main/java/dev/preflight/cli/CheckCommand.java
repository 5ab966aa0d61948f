package dev.preflight.cli;

import dev.preflight.io.InputException;
import dev.preflight.report.PlanReports;
import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.report.render.Format;
import dev.preflight.report.render.Terminal;
import dev.preflight.rules.Severity;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Model.UsageMessageSpec;

/** What the commands that write a report have in common. */
abstract class CheckCommand extends PlanCommand {
  enum FailOn {
    BLOCKER,
    WARNING,
    INCOMPLETE,
    NEVER
  }

  private record Output(Format format, Path file) {}

  Format format = Format.TEXT;
  final List<String> outputs = new ArrayList<>();
  FailOn failOn = FailOn.BLOCKER;
  private final Foreseen foreseen;

  CheckCommand(Streams streams, String description) {
    super(streams, description);
    syntax.option(
        "--format F",
        Format.class,
        "Standard output: text (default), json, markdown, html, sarif, junit or github.",
        it -> format = it);
    syntax.repeatable(
        "--output F=FILE", String.class, "Also write format F to FILE. Repeatable.", outputs::add);
    syntax.option(
        "--fail-on LEVEL",
        FailOn.class,
        "blocker (default), warning, incomplete (any verdict but pass) or never.",
        it -> failOn = it);
    foreseen = new Foreseen(syntax);
    syntax
        .spec()
        .usageMessage()
        .exitCodeListHeading("%nExit status:%n")
        .exitCodeList(
            UsageMessageSpec.keyValuesMap(
                "0:Nothing at or above --fail-on.",
                "1:Something is.",
                "2:Bad usage or unusable input.",
                "3:Something that had to be read could not be.",
                "4:A fault in preflight itself."));
  }

  @Override
  public Integer call() {

    List<Output> files = outputs.stream().map(this::output).toList();
    Run run = start(files.stream().map(Output::file).toList());
    Set<PlanReports.Extra> extras = new HashSet<>(format.extras());
    files.forEach(file -> extras.addAll(file.format().extras()));
    Report report = run.report(extras);
    boolean written =
        attempt(() -> streams.write(out -> format.write(report, streams.terminal(), out)));
    for (Output file : files) {
      written &= attempt(() -> save(file.file(), file.format().render(report, Terminal.PLAIN)));
    }
    boolean unread = lacksInputs(run, report, failOn == FailOn.NEVER);
    List<String> surprises = foreseen.surprises(run);
    surprises.forEach(it -> run.say("the plan changes " + it + ", which --expect does not allow"));
    int status = run.conclude(report.faults(), fails(report) || !surprises.isEmpty(), unread);
    return written || status == ExitStatus.FAULT ? status : ExitStatus.BAD_INPUT;
  }

  /** An output that cannot be written must not cost the others. */
  private boolean attempt(Runnable write) {
    try {
      write.run();
      return true;
    } catch (InputException e) {
      streams.say("preflight: " + e.getMessage());
      return false;
    }
  }

  private boolean fails(Report report) {
    boolean alarmed =
        report.findings().stream()
            .map(Reported::finding)
            .anyMatch(it -> it.severity() != Severity.NOTE && !foreseen.accepts(it));
    return switch (failOn) {
      case BLOCKER -> report.verdict() == Report.Verdict.BLOCK;
      case WARNING -> alarmed;
      case INCOMPLETE -> alarmed || report.isIncomplete();
      case NEVER -> false;
    };
  }

  private Output output(String option) {
    String[] parts = option.split("=", 2);
    for (Format known : Format.values()) {
      if (parts.length == 2 && !parts[1].isEmpty() && known.name().equalsIgnoreCase(parts[0])) {
        return new Output(known, Path.of(parts[1]));
      }
    }
    String formats = Arrays.toString(Format.values()).toLowerCase(Locale.ROOT);
    throw new InputException("--output " + option + " is not F=FILE, with F one of " + formats);
  }
}
