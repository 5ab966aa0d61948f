package dev.preflight.plan;

import dev.preflight.io.Inputs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Builds a {@link Value} from Jackson's token stream, without the start-up cost of databind. */
public final class ValueParser {
  private static final Value TRUE = new Value.Bool(true);
  private static final Value FALSE = new Value.Bool(false);
  private static final Value NO_TEXT = new Value.Text("", false);
  private static final Value NO_ITEMS = new Value.Items(List.of());
  private static final Value NO_FIELDS = new Value.Fields(Map.of());

  private ValueParser() {}

  static Optional<Value> parse(String json) {
    try (JsonParser parser = Inputs.json(json)) {
      if (parser.nextToken() == null) {
        return Optional.empty();
      }
      Value value = read(parser);
      return parser.nextToken() == null ? Optional.of(value) : Optional.empty();
    } catch (JacksonException notJson) {
      return Optional.empty();
    }
  }

  /** Reads the value that starts at the parser's current token. Null fields are dropped. */
  public static Value read(JsonParser parser) {
    return switch (parser.currentToken()) {
      case START_OBJECT -> readFields(parser);
      case START_ARRAY -> readItems(parser);
      case VALUE_STRING ->
          parser.getStringLength() == 0 ? NO_TEXT : new Value.Text(parser.getString(), false);
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Value.Num(parser.getDecimalValue());
      case VALUE_TRUE -> TRUE;
      case VALUE_FALSE -> FALSE;
      default -> Value.ABSENT;
    };
  }

  private static Value readFields(JsonParser parser) {
    Map<String, Value> fields = new LinkedHashMap<>();
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      if (parser.nextToken() != JsonToken.VALUE_NULL) {
        fields.put(name, read(parser));
      }
    }
    return fields.isEmpty() ? NO_FIELDS : new Value.Fields(Collections.unmodifiableMap(fields));
  }

  private static Value readItems(JsonParser parser) {
    List<Value> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(read(parser));
    }
    return items.isEmpty() ? NO_ITEMS : new Value.Items(List.copyOf(items));
  }
}
