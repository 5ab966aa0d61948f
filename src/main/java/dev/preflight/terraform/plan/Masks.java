package dev.preflight.terraform.plan;

import dev.preflight.io.json.FieldMap;
import dev.preflight.io.json.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Lays Terraform's unknown and sensitive masks over a value. Only a {@code true} leaf counts. */
final class Masks {
  private Masks() {}

  static Value unknown(Value value, Value mask) {
    return overlay(value, mask, masked -> Value.UNKNOWN);
  }

  /** Also hands each sensitive text to {@code secrets}. */
  static Value sensitive(Value value, Value mask, Consumer<String> secrets) {
    return value == Value.ABSENT ? value : overlay(value, mask, masked -> conceal(masked, secrets));
  }

  static Value conceal(Value value, Consumer<String> secrets) {
    if (value instanceof Value.Items) {
      return new Value.Items(
          value.items().stream().map(item -> conceal(item, secrets)).toList(), true);
    }
    if (value instanceof Value.Fields) {
      Map<String, Value> fields = new LinkedHashMap<>(value.fields());
      fields.replaceAll((name, field) -> conceal(field, secrets));
      return new Value.Fields(FieldMap.of(fields), true);
    }
    value.text().ifPresent(secrets);
    return value.text().<Value>map(text -> new Value.Text(text, true)).orElse(value);
  }

  private static Value overlay(Value value, Value mask, UnaryOperator<Value> change) {
    if (!marksAnything(mask)) {
      return value;
    }
    if (!(mask instanceof Value.Bool) && !fits(value, mask)) {
      return change.apply(value);
    }
    if (mask instanceof Value.Fields) {
      Map<String, Value> fields = new LinkedHashMap<>(value.fields());
      mask.fields()
          .forEach(
              (name, inner) -> {
                if (marksAnything(inner)) {
                  fields.put(name, overlay(value.get(name), inner, change));
                }
              });
      return new Value.Fields(FieldMap.of(fields));
    }
    if (mask instanceof Value.Items) {
      List<Value> items = new ArrayList<>(value.items());
      for (int i = 0; i < mask.items().size(); i++) {
        if (i == items.size()) {
          items.add(Value.ABSENT);
        }
        items.set(i, overlay(items.get(i), mask.items().get(i), change));
      }
      return new Value.Items(List.copyOf(items));
    }
    return change.apply(value);
  }

  /** A mask of another shape than its value cannot say which part it means, so it means all. */
  private static boolean fits(Value value, Value mask) {
    return value == Value.ABSENT || value.getClass() == mask.getClass();
  }

  private static boolean marksAnything(Value mask) {
    if (mask instanceof Value.Bool flag) {
      return flag.value();
    } else if (mask.isUnset()) {
      return false;
    }
    for (Value inner : mask.children()) {
      if (marksAnything(inner)) {
        return true;
      }
    }
    return false;
  }
}
