package dev.preflight.cli;

import dev.preflight.testing.Case;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Damages JSON in place: a field goes missing, or turns null, unknown or into something else. */
final class Mutator {
  private static final List<String> REPLACEMENTS =
      List.of(
          "null",
          "\"\"",
          "\"x\"",
          "\"1.\"",
          "\"0%\"",
          "\"{\"",
          "\"10.0.0.0/99\"",
          "0",
          "-1",
          "1.5",
          "2147483647",
          "1e40",
          "true",
          "false",
          "[]",
          "{}",
          "[null]",
          "[{}]",
          "[[1, 2]]",
          "{\"a\": []}");

  private final Random random;

  Mutator(Random random) {
    this.random = random;
  }

  /** The pointers to everything inside a node. */
  static List<JsonPointer> places(JsonNode node, JsonPointer at) {
    List<JsonPointer> places = new ArrayList<>();
    node.propertyNames().forEach(name -> places.add(at.appendProperty(name)));
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      places.add(at.appendIndex(i));
    }
    for (JsonPointer child : List.copyOf(places)) {
      places.addAll(places(node.at(child.last()), child));
    }
    return places;
  }

  /** Marks a place under a change's {@code after} as known only after apply, as Terraform does. */
  static void makeUnknown(JsonNode change, JsonPointer place) {
    remove(change.path("after"), place);
    ((ObjectNode) change)
        .set("after_unknown", marked(change.path("after_unknown"), change.path("after"), place));
  }

  private static JsonNode marked(JsonNode mask, JsonNode value, JsonPointer place) {
    if (place.matches() || mask.asBoolean(false)) {
      return Case.json("true");
    }
    if (value.isArray()) {
      int index = place.getMatchingIndex();
      ArrayNode items = (ArrayNode) (mask.isArray() ? mask : Case.json("[]"));
      while (items.size() <= index) {
        items.add(false);
      }
      items.set(index, marked(items.get(index), value.path(index), place.tail()));
      return items;
    }
    String name = place.getMatchingProperty();
    ObjectNode fields = (ObjectNode) (mask.isObject() ? mask : Case.json("{}"));
    return fields.set(name, marked(fields.path(name), value.path(name), place.tail()));
  }

  <T> T oneOf(List<T> options) {
    return options.get(random.nextInt(options.size()));
  }

  /** Damages one attribute of a change: on one side, on both, or by making it unknown. */
  void damageValues(JsonNode change) {
    String side = oneOf(List.of("before", "after"));
    List<JsonPointer> places = places(change.path(side), JsonPointer.empty());
    if (places.isEmpty()) {
      return;
    }
    JsonPointer place = oneOf(places);
    if (side.equals("after") && random.nextInt(3) == 0) {
      makeUnknown(change, place);
    } else if (random.nextBoolean()) {
      damage(change.path(side), place);
    } else {
      JsonNode replacement = Case.json(oneOf(REPLACEMENTS));
      set(change.path("before"), place, replacement);
      set(change.path("after"), place, replacement.deepCopy());
    }
  }

  void damageAnywhere(JsonNode root) {
    List<JsonPointer> places = places(root, JsonPointer.empty());
    if (!places.isEmpty()) {
      damage(root, oneOf(places));
    }
  }

  void damage(JsonNode root, JsonPointer place) {
    if (random.nextInt(4) == 0) {
      remove(root, place);
    } else {
      set(root, place, Case.json(oneOf(REPLACEMENTS)));
    }
  }

  private static void remove(JsonNode root, JsonPointer place) {
    if (root.at(place.head()) instanceof ObjectNode parent) {
      parent.remove(place.last().getMatchingProperty());
    } else {
      set(root, place, Case.json("null"));
    }
  }

  private static void set(JsonNode root, JsonPointer place, JsonNode value) {
    JsonNode parent = root.at(place.head());
    int index = place.last().getMatchingIndex();
    if (parent instanceof ObjectNode object) {
      object.set(place.last().getMatchingProperty(), value);
    } else if (parent instanceof ArrayNode array && index >= 0 && index < array.size()) {
      array.set(index, value);
    }
  }
}
