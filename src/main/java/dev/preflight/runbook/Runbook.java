package dev.preflight.runbook;

import dev.preflight.rules.Concern;
import dev.preflight.rules.Finding;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The safe order of steps for a plan. Commands are for the user to run; preflight never does. */
public record Runbook(List<Procedure> procedures) {
  public static final Runbook EMPTY = new Runbook(List.of());

  public static Runbook of(RunbookInput input, List<RunbookSteps> platforms) {
    Aiming aiming = Aiming.of(input.options(), input.sites().size());
    Stream<Procedure> own =
        platforms.stream().flatMap(it -> it.ownProcedures(input).stream()).map(aiming::aimed);
    return new Runbook(Stream.concat(new Sequence(input).write().stream(), own).toList());
  }

  /**
   * {@code summary} is a paragraph on what this achieves, and the recommendation if there is a
   * choice. {@code about} are the cluster and the node groups that it changes.
   */
  public record Procedure(
      String title,
      String summary,
      Optional<Comparison> comparison,
      List<Step> steps,
      List<ResourceAddress> about) {}

  /** A step, by its index and its procedure's. */
  public record Place(int procedure, int step, String title) {}

  /**
   * The step that deals with a finding. One that has the commands beats one that repeats the fix.
   */
  public Optional<Place> stepFor(Finding finding) {
    return find((procedure, step) ->
            step.concerns().contains(finding.concern())
                && procedure.about().contains(finding.address()))
        .or(() -> find((procedure, step) -> step.findings().contains(finding)))
        .or(
            () ->
                find(
                    (procedure, step) ->
                        finding.concern() != Concern.OTHER
                            && procedure.about().contains(finding.address())));
  }

  private Optional<Place> find(BiPredicate<Procedure, Step> wanted) {
    for (int i = 0; i < procedures.size(); i++) {
      List<Step> steps = procedures.get(i).steps();
      for (int j = 0; j < steps.size(); j++) {
        if (wanted.test(procedures.get(i), steps.get(j))) {
          return Optional.of(new Place(i, j, steps.get(j).title()));
        }
      }
    }
    return Optional.empty();
  }

  /** Ways to do the same thing, side by side: each row has one cell an option. */
  public record Comparison(List<String> options, List<Row> rows) {}

  public record Row(String label, List<String> cells) {}

  /**
   * What to do, how to tell that it worked, and how to undo it.
   *
   * @param findings those that it clears; {@code concerns} says the same of whole kinds
   */
  public record Step(
      String title,
      Passage action,
      Passage check,
      Passage wayBack,
      List<Finding> findings,
      Set<Concern> concerns) {
    public Step(String title, Passage action, Passage check, Passage wayBack) {
      this(title, action, check, wayBack, List.of(), Set.of());
    }

    Step clearing(List<Finding> cleared) {
      return new Step(title, action, check, wayBack, cleared, concerns);
    }

    Step clearing(Concern... kinds) {
      return new Step(title, action, check, wayBack, findings, Set.of(kinds));
    }
  }

  /** Plain text, then a list, then code. */
  public record Passage(String text, List<String> points, List<Code> code) {
    public Passage(String text, List<Code> code) {
      this(text, List.of(), code);
    }

    Passage then(List<String> commands) {
      return new Passage(
          text, points, Stream.concat(code.stream(), of("", commands).code().stream()).toList());
    }

    /** Text, followed by one block of shell commands if there are any. */
    public static Passage of(String text, List<String> commands) {
      return new Passage(text, commands.isEmpty() ? List.of() : List.of(Code.shell(commands)));
    }

    public static Passage of(String text, String... commands) {
      return of(text, List.of(commands));
    }
  }

  public record Code(Language language, List<String> lines) {
    /** Chained, so that a pasted block stops at its first failure and the user's shell lives on. */
    public static Code shell(List<String> commands) {
      return new Code(
          Language.SHELL,
          IntStream.range(0, commands.size())
              .mapToObj(i -> commands.get(i) + (i < commands.size() - 1 ? " &&" : ""))
              .toList());
    }
  }

  public enum Language {
    SHELL,
    DIFF,
    HCL,
    YAML
  }
}
