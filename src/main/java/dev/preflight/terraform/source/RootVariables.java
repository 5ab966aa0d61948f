package dev.preflight.terraform.source;

import dev.preflight.io.Lazy;
import dev.preflight.io.json.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds where a root variable got its value. The plan records the value but not the {@code
 * -var-file} flags, so those are worked out from what each file holds.
 */
final class RootVariables {
  private static final int SUBFOLDER_DEPTH = 2;

  private final SourceTree tree;
  private final ModuleCode code;
  private final Value planned;
  private final Optional<Terragrunt> unit;
  final Lazy<List<SourceFile>> automatic = new Lazy<>(this::automaticFiles);
  private final Lazy<List<SourceFile>> named = new Lazy<>(this::namedFiles);

  /** The files that a {@code -var-file} named, the one that wins first. */
  private final Lazy<List<SourceFile>> passed = new Lazy<>(this::passedFiles);

  RootVariables(SourceTree tree, ModuleCode code, Value planned, Optional<Terragrunt> unit) {
    this.code = code;
    this.tree = tree;
    this.unit = unit;
    this.planned = planned;
  }

  Traced value(String name, Optional<Expr> declaredDefault, Evaluator evaluator) {
    List<Traced> usual = candidates(passed.get(), name, declaredDefault, evaluator);
    if (!planned.fields().containsKey(name)) {
      return usual.isEmpty() ? Traced.UNKNOWN : usual.get(0);
    }
    Value actual = planned.get(name).get("value");
    return agreeing(usual, actual)
        .or(() -> agreeing(assignments(named.get(), name, evaluator), actual))
        .orElseGet(() -> evaluator.evaluate(PlannedCode.constant(actual)));
  }

  /** A variable's values when these files are passed, the one that wins first. */
  private List<Traced> candidates(
      List<SourceFile> files, String name, Optional<Expr> declaredDefault, Evaluator evaluator) {
    List<Traced> values = new ArrayList<>(assignments(files, name, evaluator));
    values.addAll(assignments(automatic.get(), name, evaluator));
    // Terragrunt passes its inputs in the environment, which every file overrides.
    unit.map(it -> it.input(name)).filter(it -> !it.isAbsent()).ifPresent(values::add);
    declaredDefault.map(evaluator::evaluate).ifPresent(values::add);
    return values;
  }

  /** Terragrunt passes a unit's variables by itself. */
  PlanVariables toPlanAgain() {
    List<String> files = new ArrayList<>();
    // Of two flags, the later wins.
    passed.get().forEach(file -> files.add(0, file.name()));
    return unit.isPresent()
        ? new PlanVariables(List.of(), List.of())
        : new PlanVariables(files, missesWith(passed.get()).wrong());
  }

  /** Takes each file that brings the variables closer to the plan's, and none further from it. */
  private List<SourceFile> passedFiles() {
    List<SourceFile> taken = new ArrayList<>();
    Misses misses = missesWith(taken);
    for (SourceFile file : misses.inexact().isEmpty() ? List.<SourceFile>of() : named.get()) {
      Misses left = missesWith(Stream.concat(taken.stream(), Stream.of(file)).toList());
      if (!left.equals(misses)
          && misses.wrong().containsAll(left.wrong())
          && misses.inexact().containsAll(left.inexact())) {
        taken.add(file);
        misses = left;
      }
    }
    return taken;
  }

  /** The variables that contradict the plan, and those that do not provably equal it. */
  private record Misses(List<String> wrong, List<String> inexact) {}

  private Misses missesWith(List<SourceFile> files) {
    Evaluator constants = new Evaluator(new Evaluator.Budget(), name -> Traced.UNKNOWN);
    Misses misses = new Misses(new ArrayList<>(), new ArrayList<>());
    planned
        .fields()
        .forEach(
            (name, variable) -> {
              Optional<Expr> declared =
                  code.block("variable", name).flatMap(it -> it.argument("default"));
              List<Traced> winner =
                  candidates(files, name, declared, constants).stream().limit(1).toList();
              if (winner.stream().noneMatch(it -> Agreement.mayBe(it, variable.get("value")))) {
                misses.inexact().add(name);
                if (agreeing(winner, variable.get("value")).isEmpty()) {
                  misses.wrong().add(name);
                }
              }
            });
    return misses;
  }

  /** A plan keeps a list or a map that came from the environment as its text. */
  private static Optional<Traced> agreeing(List<Traced> values, Value actual) {
    return values.stream()
        .filter(
            value ->
                Agreement.between(
                        value,
                        value.isGroup()
                            ? actual.text().flatMap(Value::parse).orElse(actual)
                            : actual)
                    != Agreement.DIFFERENT)
        .findFirst();
  }

  private static List<Traced> assignments(
      List<SourceFile> files, String name, Evaluator evaluator) {
    List<Traced> found = new ArrayList<>();
    for (SourceFile file : files) {
      file.blocks(name)
          .forEach(block -> block.argument(name).map(evaluator::evaluate).ifPresent(found::add));
    }
    return found;
  }

  /** The files that Terraform loads unasked, the one that wins first. */
  private List<SourceFile> automaticFiles() {
    return tree.variableFiles(tree.root(), 0).stream()
        .filter(file -> isAuto(file) || file.name().matches("terraform\\.tfvars(\\.json)?"))
        .sorted(
            Comparator.comparing(RootVariables::isAuto).thenComparing(SourceFile::name).reversed())
        .toList();
  }

  /** Every variable file near the root. Of two environments, the one that fits best is first. */
  private List<SourceFile> namedFiles() {
    return tree.variableFiles(tree.root(), SUBFOLDER_DEPTH).stream()
        .sorted(Comparator.comparing(this::disagreements))
        .toList();
  }

  private long disagreements(SourceFile file) {
    Evaluator constants = new Evaluator(new Evaluator.Budget(), name -> Traced.UNKNOWN);
    return planned.fields().keySet().stream()
        .filter(
            name ->
                agreeing(
                        assignments(List.of(file), name, constants), planned.get(name).get("value"))
                    .isEmpty())
        .count();
  }

  private static boolean isAuto(SourceFile file) {
    return file.name().matches(".*\\.auto\\.tfvars(\\.json)?");
  }
}
