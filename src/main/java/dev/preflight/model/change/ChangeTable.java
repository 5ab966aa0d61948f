package dev.preflight.model.change;

import dev.preflight.io.json.Value;
import dev.preflight.io.json.Yaml;
import dev.preflight.model.change.Change.Status;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the {@code changes-*.tsv} tables say of one type of resource or Kubernetes object. */
final class ChangeTable {
  static final String CREATE = "(create)";
  static final String DELETE = "(delete)";
  private static final String ANY = "*";
  private static final TypePatterns ROWS =
      new TypePatterns("changes-aws.tsv", "changes-azure.tsv", "changes-kubernetes.tsv");

  /**
   * An attribute that changes, or the create or delete of the whole.
   *
   * @param why empty for what the provider computes
   */
  record Part(String name, Status status, String why) {}

  private final Map<String, Part> byName = new HashMap<>();
  private final Set<String> blocks = new HashSet<>();

  /** The types go from the most particular to the most general. */
  ChangeTable(List<String> types) {
    for (String type : types) {
      for (List<String> row : ROWS.rowsOf(type)) {
        Status status = Status.valueOf(row.get(1).toUpperCase(Locale.ROOT).replace('-', '_'));
        for (String name : row.get(2).split(" ", -1)) {
          byName.putIfAbsent(name, new Part(name, status, row.get(3)));
          for (int dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) {
            blocks.add(name.substring(0, dot));
          }
        }
      }
    }
  }

  /** Every known type has a row for its delete. */
  boolean knowsType() {
    return byName.containsKey(DELETE);
  }

  /** The row with the longest name that covers a dotted path. */
  Optional<Part> row(String path) {
    for (int end = path.length(); end >= 0; end--) {
      String start = path.substring(0, end);
      Part whole = end == path.length() || path.charAt(end) == '.' ? byName.get(start) : null;
      Part wild = path.startsWith("(") ? null : byName.get(start + ANY);
      if (whole != null || wild != null) {
        return Optional.ofNullable(whole)
            .or(() -> Optional.ofNullable(wild).map(it -> new Part(path, it.status, it.why)));
      }
    }
    return Optional.empty();
  }

  Part part(String path) {
    String why = "preflight does not know this " + (knowsType() ? "attribute." : "type.");
    return row(path).orElse(new Part(path, Status.NOT_UNDERSTOOD, why));
  }

  /** Whether a block's own attributes have rows. */
  boolean goesInto(String path) {
    return blocks.contains(path);
  }

  /** What an update changes, each part as fine as the rows tell parts apart. */
  List<Part> changed(Value before, Value after) {
    Set<Part> parts = new LinkedHashSet<>();
    for (String name : before.changedFields(after)) {
      collect(name, before.get(name), after.get(name), parts);
    }
    return List.copyOf(parts);
  }

  private void collect(String path, Value before, Value after, Set<Part> parts) {
    // The keys of a sensitive map or document are secret too.
    boolean opens = goesInto(path) && !before.sensitive() && !after.sensitive();
    List<Value> from = opens ? blocks(before) : List.of();
    List<Value> to = opens ? blocks(after) : List.of();
    if (from.isEmpty() && to.isEmpty()) {
      // A provider's upgrade spells out the default of each new attribute.
      boolean spelledOut =
          before.isUnset() && after.texts().stream().anyMatch(Set.of("false", "0")::contains);
      if (!spelledOut || row(path).isPresent()) {
        parts.add(part(path));
      }
    }
    for (int i = 0; i < Math.max(from.size(), to.size()); i++) {
      Value old = i < from.size() ? from.get(i) : Value.ABSENT;
      Value planned = i < to.size() ? to.get(i) : after.isUnknown() ? after : Value.ABSENT;
      for (String name : old.changedFields(planned)) {
        collect(path + "." + name, old.get(name), planned.get(name), parts);
      }
    }
  }

  /** A map, a list of blocks, or a JSON or YAML document in a string. */
  private static List<Value> blocks(Value value) {
    Value opened =
        value.text().flatMap(text -> Value.parse(text).or(() -> Yaml.parse(text))).orElse(value);
    return Stream.concat(Stream.of(opened), opened.items().stream())
        .filter(Value.Fields.class::isInstance)
        .toList();
  }
}
