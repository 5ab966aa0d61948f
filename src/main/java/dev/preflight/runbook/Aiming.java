package dev.preflight.runbook;

import dev.preflight.io.Shell;
import dev.preflight.runbook.Runbook.Code;
import dev.preflight.runbook.Runbook.Passage;
import dev.preflight.runbook.Runbook.Procedure;
import dev.preflight.runbook.Runbook.Step;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Sends a procedure's commands to the cluster and the account that preflight was told to read. */
record Aiming(List<String> kubectl, List<String> aws) {
  /** At the start of a line, a pipe, a substitution or a loop. */
  private static final Pattern PROGRAM =
      Pattern.compile("(?<=^|\\| |\\$\\(|; do |^while )(kubectl|aws)(?= )");

  /** One context cannot be that of several clusters. */
  static Aiming of(RunbookInput.Options options, int clusters) {
    return new Aiming(clusters == 1 ? options.kubectl() : List.of(), options.aws());
  }

  Procedure aimed(Procedure procedure) {
    return new Procedure(
        procedure.title(),
        procedure.summary(),
        procedure.comparison(),
        procedure.steps().stream().map(this::aimed).toList(),
        procedure.about());
  }

  private Step aimed(Step step) {
    return new Step(
        step.title(),
        aimed(step.action()),
        aimed(step.check()),
        aimed(step.wayBack()),
        step.findings(),
        step.concerns());
  }

  private Passage aimed(Passage passage) {
    return new Passage(
        passage.text(), passage.points(), passage.code().stream().map(this::aimed).toList());
  }

  private Code aimed(Code code) {
    return code.language() == Runbook.Language.SHELL
        ? new Code(code.language(), code.lines().stream().map(this::aimed).toList())
        : code;
  }

  /** A region that the plan names stands. */
  private String aimed(String line) {
    return PROGRAM
        .matcher(line)
        .replaceAll(
            program ->
                (program.group().equals("aws") ? aws : kubectl)
                    .stream()
                        .filter(it -> !(it.startsWith("--region=") && line.contains("--region=")))
                        .map(it -> " " + Matcher.quoteReplacement(Shell.quote(it)))
                        .collect(Collectors.joining("", program.group(), "")));
  }
}
