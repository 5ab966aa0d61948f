package dev.preflight.plan;

import java.util.ArrayList;
import java.util.Collections;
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

  static Value sensitive(Value value, Value mask, Consumer<String> secrets) {
    return overlay(value, mask, masked -> conceal(masked, secrets));
  }

  static Value conceal(Value value, Consumer<String> secrets) {
    if (value instanceof Value.Items) {
      return new Value.Items(value.items().stream().map(item -> conceal(item, secrets)).toList());
    }
    if (value instanceof Value.Fields) {
      Map<String, Value> fields = new LinkedHashMap<>(value.fields());
      fields.replaceAll((name, field) -> conceal(field, secrets));
      return new Value.Fields(Collections.unmodifiableMap(fields));
    }
    if (value instanceof Value.Bool || value.text().isEmpty()) {
      return value;
    }
    secrets.accept(value.text().get());
    return new Value.Text(value.text().get(), true);
  }

  private static Value overlay(Value value, Value mask, UnaryOperator<Value> change) {
    if (!marksAnything(mask)) {
      return value;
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
      return value.isUnknown() ? value : new Value.Fields(Collections.unmodifiableMap(fields));
    }
    if (mask instanceof Value.Items) {
      List<Value> items = new ArrayList<>(value.items());
      for (int i = 0; i < mask.items().size(); i++) {
        if (i == items.size()) {
          items.add(Value.ABSENT);
        }
        items.set(i, overlay(items.get(i), mask.items().get(i), change));
      }
      return value.isUnknown() ? value : new Value.Items(List.copyOf(items));
    }
    return change.apply(value);
  }

  private static boolean marksAnything(Value mask) {
    for (Value inner : mask instanceof Value.Fields ? mask.fields().values() : mask.items()) {
      if (marksAnything(inner)) {
        return true;
      }
    }
    return mask instanceof Value.Bool flag && flag.value();
  }
}
