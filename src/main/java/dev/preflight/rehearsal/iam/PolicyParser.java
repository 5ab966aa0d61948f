package dev.preflight.rehearsal.iam;

import dev.preflight.plan.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** IAM's policy grammar. A statement that breaks it is unknown: it proves nothing either way. */
final class PolicyParser {
  private PolicyParser() {}

  static Optional<Policy> parse(String json) {
    return Value.parse(json)
        .map(document -> field(document, "Statement"))
        .filter(found -> found instanceof Value.Items || found instanceof Value.Fields)
        .map(found -> found instanceof Value.Items ? found.items() : List.of(found))
        .map(all -> new Policy(all.stream().map(PolicyParser::statement).toList()));
  }

  private static Statement statement(Value json) {
    String effect = field(json, "Effect").text().orElse("");
    Optional<Names> actions = names(json, "Action", PolicyParser::scalars);
    if (actions.isEmpty() || !(effect.equals("Allow") || effect.equals("Deny"))) {
      return Statement.UNKNOWN;
    }
    return new Statement(
        field(json, "Sid").text().orElse(""),
        Truth.of(effect.equals("Allow")),
        names(json, "Principal", PolicyParser::principals).orElse(Names.ALL),
        actions.get(),
        names(json, "Resource", PolicyParser::scalars).orElse(Names.ALL),
        conditions(field(json, "Condition")));
  }

  private static Optional<Names> names(
      Value statement, String element, Function<Value, List<String>> reader) {
    Value listed = field(statement, element);
    Value excluded = field(statement, "Not" + element);
    if (listed != Value.ABSENT) {
      return Optional.of(Names.of(reader.apply(listed)));
    }
    return excluded == Value.ABSENT
        ? Optional.empty()
        : Optional.of(new Names(true, reader.apply(excluded)));
  }

  private static List<String> principals(Value json) {
    if (!(json instanceof Value.Fields)) {
      return List.of(json.text().filter("*"::equals).orElse(Policy.UNKNOWN));
    }
    List<String> principals = new ArrayList<>();
    json.fields()
        .forEach(
            (type, names) ->
                scalars(names).forEach(name -> principals.add(Statement.principal(type, name))));
    return principals;
  }

  private static List<Condition> conditions(Value json) {
    List<Condition> conditions = new ArrayList<>();
    boolean wellFormed =
        (json instanceof Value.Fields || json == Value.ABSENT)
            && json.fields().values().stream().allMatch(Value.Fields.class::isInstance);
    if (!wellFormed) {
      return List.of(new Condition(Policy.UNKNOWN, Policy.UNKNOWN, List.of()));
    }
    json.fields()
        .forEach(
            (operator, keys) ->
                keys.fields()
                    .forEach(
                        (key, values) ->
                            conditions.add(new Condition(operator, key, scalars(values)))));
    return conditions;
  }

  private static List<String> scalars(Value json) {
    return (json instanceof Value.Items ? json.items() : List.of(json))
        .stream()
            .map(item -> item.text().orElse(item instanceof Value.Text ? "" : Policy.UNKNOWN))
            .toList();
  }

  private static Value field(Value json, String name) {
    return json.fields().getOrDefault(name, Value.ABSENT);
  }
}
