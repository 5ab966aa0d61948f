package dev.preflight.terraform.source;

import dev.preflight.io.Lazy;
import dev.preflight.io.json.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds where a root variable got its value. The plan records the value but not the {@code
 * -var-file} flags, so the first assignment that agrees with it is taken.
 */
final class RootVariables {
  private static final int SUBFOLDER_DEPTH = 2;

  private final SourceTree tree;
  private final Value planned;
  private final Optional<Terragrunt> unit;
  final Lazy<List<SourceFile>> automatic = new Lazy<>(this::automaticFiles);
  private final Lazy<List<SourceFile>> named = new Lazy<>(this::namedFiles);

  RootVariables(SourceTree tree, Value planned, Optional<Terragrunt> unit) {
    this.tree = tree;
    this.unit = unit;
    this.planned = planned;
  }

  Traced value(String name, Optional<Expr> declaredDefault, Evaluator evaluator) {
    // Terragrunt passes its inputs in the environment, which every file overrides.
    List<Traced> usual = new ArrayList<>(assignments(automatic.get(), name, evaluator));
    unit.map(it -> it.input(name)).filter(it -> !it.isAbsent()).ifPresent(usual::add);
    declaredDefault.map(evaluator::evaluate).ifPresent(usual::add);
    if (!planned.fields().containsKey(name)) {
      return usual.isEmpty() ? Traced.UNKNOWN : usual.get(0);
    }
    Value actual = planned.get(name).get("value");
    return agreeing(usual, actual)
        .or(() -> agreeing(assignments(named.get(), name, evaluator), actual))
        .orElseGet(() -> evaluator.evaluate(PlannedCode.constant(actual)));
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
