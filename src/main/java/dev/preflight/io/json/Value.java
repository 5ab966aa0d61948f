package dev.preflight.io.json;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A JSON value as Terraform sees it: known, unknown until apply, or absent. Navigation never fails:
 * a step into something absent or of another type is absent, and into something unknown is unknown.
 */
@SuppressWarnings("ClassInitializationDeadlock") // Nothing can reach Missing before Value.
public sealed interface Value
    permits Missing, Value.Text, Value.Num, Value.Bool, Value.Items, Value.Fields {
  Value ABSENT = Missing.ABSENT;
  Value UNKNOWN = Missing.UNKNOWN;
  String MASK = "(sensitive)";

  record Text(String value, boolean sensitive) implements Value {
    @Override
    public String toString() {
      return shown();
    }
  }

  record Num(BigDecimal value) implements Value {}

  record Bool(boolean value) implements Value {}

  /** Of a list that is sensitive as a whole, the length is secret too. */
  record Items(List<Value> values, boolean sensitive) implements Value {
    public Items(List<Value> values) {
      this(values, false);
    }
  }

  /** Of a map that is sensitive as a whole, the keys are secret too. */
  record Fields(Map<String, Value> values, boolean sensitive) implements Value {
    public Fields(Map<String, Value> values) {
      this(values, false);
    }
  }

  /** Parses a document held in a string, such as a policy. Empty if it is not JSON. */
  static Optional<Value> parse(String json) {
    return ValueParser.parse(json);
  }

  /** A field. Terraform writes a nested block as a list of one, which this steps through. */
  default Value get(String name) {
    if (this instanceof Fields fields) {
      Value field = fields.values().get(name);
      return field == null ? ABSENT : field;
    }
    if (this instanceof Items items && items.values().size() == 1) {
      return items.values().get(0).get(name);
    }
    return this == UNKNOWN ? UNKNOWN : ABSENT;
  }

  /** Follows dotted field names, such as {@code scaling_config.desired_size}. */
  default Value path(String dotted) {
    Value value = this;
    int start = 0;
    for (int dot = dotted.indexOf('.'); dot >= 0; dot = dotted.indexOf('.', start)) {
      value = value.get(dotted.substring(start, dot));
      start = dot + 1;
    }
    return value.get(dotted.substring(start));
  }

  default boolean isUnknown() {
    return this == UNKNOWN;
  }

  /** Whether this or anything inside it is unknown. */
  default boolean hasUnknown() {
    for (Value child : children()) {
      if (child.hasUnknown()) {
        return true;
      }
    }
    return isUnknown();
  }

  /** Whether Terraform marks this very value. */
  default boolean sensitive() {
    return false;
  }

  default boolean hasSensitive() {
    return sensitive() || children().stream().anyMatch(Value::hasSensitive);
  }

  /** A map's values or a list's items. */
  default Collection<Value> children() {
    return this instanceof Fields ? fields().values() : items();
  }

  /** Providers spell "not set" as null, an empty string or an empty collection. */
  default boolean isUnset() {
    return this == ABSENT
        || (this instanceof Text text && text.value().isEmpty())
        || (this instanceof Items items && items.values().isEmpty())
        || (this instanceof Fields fields && fields.values().isEmpty());
  }

  /** Whether apply may change this into {@code after}: an unknown counts, a respelled unset not. */
  default boolean differsFrom(Value after) {
    if (isUnknown() || after.isUnknown()) {
      return true;
    }
    if (this == after) {
      return hasUnknown();
    }
    if (isUnset() || after.isUnset()) {
      return isUnset() != after.isUnset();
    }
    if (this instanceof Fields && after instanceof Fields) {
      return !changedFields(after).isEmpty();
    }
    if (this instanceof Items && items().size() == after.items().size()) {
      for (int i = 0; i < items().size(); i++) {
        if (items().get(i).differsFrom(after.items().get(i))) {
          return true;
        }
      }
      return false;
    }
    return text().isEmpty() || !text().equals(after.text());
  }

  /** The names of the fields that {@link #differsFrom differ}, sorted. */
  default List<String> changedFields(Value after) {
    List<String> changed = new ArrayList<>();
    fields()
        .forEach(
            (name, field) -> {
              if (field.differsFrom(after.get(name))) {
                changed.add(name);
              }
            });
    after
        .fields()
        .forEach(
            (name, added) -> {
              if (!fields().containsKey(name) && get(name).differsFrom(added)) {
                changed.add(name);
              }
            });
    changed.sort(null);
    return changed;
  }

  /** A scalar as text, even a sensitive one; empty for "". Use {@link #shown} to quote a value. */
  default Optional<String> text() {
    if (this instanceof Text text) {
      return text.value().isEmpty() ? Optional.empty() : Optional.of(text.value());
    }
    if (this instanceof Num number) {
      return Optional.of(number.value().toString());
    }
    return this instanceof Bool bool ? Optional.of(String.valueOf(bool.value())) : Optional.empty();
  }

  /** A whole number, also one that is written as a string. */
  default Optional<Integer> integer() {
    try {
      return text().map(text -> new BigDecimal(text).intValueExact());
    } catch (NumberFormatException | ArithmeticException notAnInteger) {
      return Optional.empty();
    }
  }

  default boolean isTrue() {
    return text().equals(Optional.of("true"));
  }

  default boolean isFalse() {
    return text().equals(Optional.of("false"));
  }

  default List<Value> items() {
    return this instanceof Items items ? items.values() : List.of();
  }

  default Map<String, Value> fields() {
    return this instanceof Fields fields ? fields.values() : Map.of();
  }

  /** The known scalars of a list, or a lone scalar as a list of one. */
  default List<String> texts() {
    if (!(this instanceof Items)) {
      return text().map(List::of).orElse(List.of());
    }
    List<String> texts = new ArrayList<>();
    for (Value item : items()) {
      item.text().ifPresent(texts::add);
    }
    return List.copyOf(texts);
  }

  /** The known entries of a map such as tags or labels, sorted by key. Empty values are kept. */
  default SortedMap<String, String> textMap() {
    SortedMap<String, String> map = new TreeMap<>();
    fields()
        .forEach(
            (key, value) -> {
              if (!(value instanceof Missing)) {
                map.put(key, value.text().orElse(""));
              }
            });
    return map;
  }

  /** The value as a finding may quote it. */
  default String shown() {
    if (sensitive() && !isUnset()) {
      return MASK;
    }
    if (isUnknown()) {
      return "(known after apply)";
    }
    if (isUnset()) {
      return "(unset)";
    }
    if (this instanceof Items) {
      return items().stream().map(Value::shown).collect(Collectors.joining(", ", "[", "]"));
    }
    if (this instanceof Fields) {
      return fields().entrySet().stream()
          .filter(field -> !field.getValue().isUnset())
          .map(field -> field.getKey() + " = " + field.getValue().shown())
          .collect(Collectors.joining(", ", "{", "}"));
    }
    return text().orElseThrow();
  }
}
