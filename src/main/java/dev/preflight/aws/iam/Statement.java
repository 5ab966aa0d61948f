package dev.preflight.aws.iam;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * One statement of a policy. A part that the statement's kind of policy lacks is {@link Names#ALL}.
 *
 * @param allows NO for a Deny, and MAYBE when the effect is unknown until apply
 */
public record Statement(
    String sid,
    Truth allows,
    Names principals,
    Names actions,
    Names resources,
    List<Condition> conditions) {

  private static final Names UNKNOWN_NAMES = Names.of(List.of(Policy.UNKNOWN));

  /** Stands for any statements at all. */
  public static final Statement UNKNOWN =
      new Statement("", Truth.MAYBE, UNKNOWN_NAMES, UNKNOWN_NAMES, UNKNOWN_NAMES, List.of());

  /** Past this many combinations of condition values, a statement is compared whole. */
  private static final int MOST_ALTERNATIVES = 256;

  private static final Comparator<Condition> ORDER =
      Comparator.comparing(Condition::key).thenComparing(Condition::operator);

  public Statement {
    conditions =
        conditions.size() < 2
            ? List.copyOf(conditions)
            : conditions.stream().sorted(ORDER).toList();
  }

  /** A principal in one spelling, such as {@code Service:ec2.amazonaws.com}. */
  public static String principal(String type, String name) {
    if (Policy.isUnknown(type) || Policy.isUnknown(name)) {
      return Policy.UNKNOWN;
    }
    if (name.equals("*") && (type.equals("*") || type.equals("AWS"))) {
      return "*";
    }
    // IAM stores a bare account number as the ARN of the account's root.
    String[] parts = type.equals("AWS") ? name.split(":", -1) : new String[0];
    boolean root = parts.length == 6 && parts[5].equals("root");
    // China takes both spellings of EC2's principal.
    return type
        + ":"
        + (root ? parts[4] : name.equals("ec2.amazonaws.com.cn") ? "ec2.amazonaws.com" : name);
  }

  boolean hasUnknown() {
    return allows == Truth.MAYBE
        || principals.hasUnknown()
        || actions.hasUnknown()
        || resources.hasUnknown()
        || conditions.stream().anyMatch(Condition::hasUnknown);
  }

  Truth appliesTo(Request request, Function<Condition, Truth> holds) {
    Truth applies = principals.name(request.principal());
    if (applies != Truth.NO) {
      applies = applies.and(coversActions(Names.of(List.of(request.action()))));
    }
    for (Condition condition : conditions) {
      if (applies != Truth.NO) {
        applies = applies.and(holds.apply(condition));
      }
    }
    return applies;
  }

  /** Whether this applies to every request that {@code other} applies to. */
  Truth covers(Statement other) {
    Truth covered = coversActions(other.actions);
    if (covered == Truth.NO) {
      return covered;
    }
    covered =
        covered
            .and(
                other.principals.negated()
                    ? principals.cover(other.principals)
                    : other.principals.patterns().stream()
                        .map(principals::name)
                        .reduce(Truth.YES, Truth::and))
            .and(resources.cover(other.resources));
    for (Condition own : conditions) {
      covered =
          covered.and(other.conditions.stream().map(own::followsFrom).reduce(Truth.NO, Truth::or));
    }
    return covered;
  }

  Truth coversActions(Names wanted) {
    return lowerCase(actions).cover(lowerCase(wanted));
  }

  boolean overlaps(Statement other) {
    return lowerCase(actions).overlap(lowerCase(other.actions))
        && resources.overlap(other.resources);
  }

  /** The same meaning in the smallest statements, so that several others can cover it together. */
  List<Statement> atoms() {
    List<Statement> atoms = new ArrayList<>();
    List<List<Condition>> alternatives = alternatives();
    for (Names principal : principals.split()) {
      for (Names action : actions.split()) {
        for (Names resource : resources.split()) {
          for (List<Condition> met : alternatives) {
            atoms.add(new Statement("", allows, principal, action, resource, met));
          }
        }
      }
    }
    return atoms;
  }

  private List<List<Condition>> alternatives() {
    List<List<Condition>> combinations = List.of(List.of());
    for (Condition condition : conditions) {
      List<List<Condition>> longer = new ArrayList<>();
      for (Condition choice : condition.split()) {
        for (List<Condition> combination : combinations) {
          List<Condition> extended = new ArrayList<>(combination);
          extended.add(choice);
          longer.add(extended);
        }
      }
      if (longer.size() > MOST_ALTERNATIVES) {
        return List.of(conditions);
      }
      combinations = longer;
    }
    return combinations;
  }

  private static Names lowerCase(Names names) {
    List<String> lower = new ArrayList<>();
    for (String name : names.patterns()) {
      lower.add(name.toLowerCase(Locale.ROOT));
    }
    return new Names(names.negated(), lower);
  }

  /** Whether it allows its actions on every resource, with no condition. */
  public boolean allowsEverywhere() {
    return allows() == Truth.YES && conditions().isEmpty() && resources().cover("*") == Truth.YES;
  }
}
