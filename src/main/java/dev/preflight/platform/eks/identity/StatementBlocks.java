package dev.preflight.platform.eks.identity;

import dev.preflight.plan.Value;
import dev.preflight.rehearsal.iam.Condition;
import dev.preflight.rehearsal.iam.Names;
import dev.preflight.rehearsal.iam.Policy;
import dev.preflight.rehearsal.iam.Statement;
import dev.preflight.rehearsal.iam.Truth;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Renders a {@code statement} block of a policy document as the AWS provider will. */
final class StatementBlocks {
  private StatementBlocks() {}

  static Statement read(Value block) {
    Value effect = block.get("effect");
    return new Statement(
        block.get("sid").text().orElse(""),
        effect.isUnknown() ? Truth.MAYBE : Truth.of(effect.text().orElse("Allow").equals("Allow")),
        names(block, "principals", StatementBlocks::principals),
        names(block, "actions", StatementBlocks::texts),
        names(block, "resources", StatementBlocks::texts),
        conditions(block.get("condition")));
  }

  private static Names names(Value block, String name, Function<Value, List<String>> reader) {
    if (!block.get(name).isUnset()) {
      return Names.of(reader.apply(block.get(name)));
    }
    Value excluded = block.get("not_" + name);
    return excluded.isUnset() ? Names.ALL : new Names(true, reader.apply(excluded));
  }

  private static List<String> principals(Value blocks) {
    List<String> principals = new ArrayList<>();
    for (Value block : elements(blocks)) {
      for (String name : texts(block.get("identifiers"))) {
        principals.add(Statement.principal(text(block.get("type")), name));
      }
    }
    return principals;
  }

  /** Blocks with the same test and variable become one condition with the values of all. */
  private static List<Condition> conditions(Value blocks) {
    Map<List<String>, List<String>> values = new LinkedHashMap<>();
    for (Value block : elements(blocks)) {
      values
          .computeIfAbsent(
              List.of(text(block.get("test")), text(block.get("variable"))),
              key -> new ArrayList<>())
          .addAll(texts(block.get("values")));
    }
    return values.entrySet().stream()
        .map(entry -> new Condition(entry.getKey().get(0), entry.getKey().get(1), entry.getValue()))
        .toList();
  }

  private static List<String> texts(Value list) {
    return elements(list).stream().map(StatementBlocks::text).toList();
  }

  private static List<Value> elements(Value list) {
    return list.isUnknown() ? List.of(list) : list.items();
  }

  private static String text(Value value) {
    return value.isUnknown() ? Policy.UNKNOWN : value.text().orElse("").replace("&{", "${");
  }
}
