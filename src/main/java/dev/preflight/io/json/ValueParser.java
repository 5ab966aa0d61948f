package dev.preflight.io.json;

import dev.preflight.io.Inputs;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamReadException;

/**
 * Builds {@link Value}s from Jackson's token stream, without the start-up cost of databind.
 *
 * <p>A plan says most things many times: before and after, and again in each instance of a module.
 * So a value equal to one read lately is not built again, but shared.
 */
public final class ValueParser {
  private static final Value TRUE = new Value.Bool(true);
  private static final Value FALSE = new Value.Bool(false);
  private static final Value NO_TEXT = new Value.Text("", false);
  private static final Value NO_ITEMS = new Value.Items(List.of());
  private static final Value NO_FIELDS = new Value.Fields(Map.of());
  private static final int HASHED_CHARS = 12;

  /** Few enough to stay in the processor's cache. */
  private static final int SHARED_SLOTS = 1 << 12;

  private final JsonParser parser;
  private final @Nullable Value[] recent;

  /** Of each text among them, to compare with the parser's buffer before a string is made. */
  private final char[][] spellings;

  /** Objects read lately, by their names alone, which the next of the same shape shares. */
  private final @Nullable FieldMap[] shapes;

  // The children of all the containers that are open, and their names ("" in a list).
  private String[] names = new String[16];
  private Value[] values = new Value[16];
  private int top;

  /** Of the value read last. */
  private int hash;

  private ValueParser(JsonParser parser, int slots) {
    this.parser = parser;
    this.recent = new Value[slots];
    this.spellings = new char[slots][];
    this.shapes = new FieldMap[slots];
  }

  /** For reading many values that are soon let go. */
  public static ValueParser of(JsonParser parser) {
    return new ValueParser(parser, 1);
  }

  /** For reading many values that are kept. */
  public static ValueParser sharing(JsonParser parser) {
    return new ValueParser(parser, SHARED_SLOTS);
  }

  /** Reads the value that starts at the parser's current token. Null fields are dropped. */
  public static Value read(JsonParser parser) {
    return of(parser).next();
  }

  static Optional<Value> parse(String json) {
    try (JsonParser parser = Inputs.json(json.getBytes(StandardCharsets.UTF_8))) {
      if (parser.nextToken() == null) {
        return Optional.empty();
      }
      Value value = read(parser);
      return parser.nextToken() == null ? Optional.of(value) : Optional.empty();
    } catch (JacksonException notJson) {
      return Optional.empty();
    }
  }

  /** The value that starts at the parser's current token. */
  public Value next() {
    JsonToken token = parser.currentToken();
    hash = token.id();
    return switch (token) {
      case START_OBJECT -> readFields();
      case START_ARRAY -> readItems();
      case VALUE_STRING -> readText();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> readNumber();
      case VALUE_TRUE -> TRUE;
      case VALUE_FALSE -> FALSE;
      default -> Value.ABSENT;
    };
  }

  /**
   * As {@link #next}, but the reader takes each field of an object by its name: it reads the field
   * with this parser, or skips it and answers "absent".
   */
  public Value nextFields(Function<String, Value> reader) {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      return next();
    }
    int start = top;
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      parser.nextToken();
      Value field = reader.apply(name);
      if (field != Value.ABSENT) {
        push(name, field);
      }
    }
    return popTo(start, new Value.Fields(FieldMap.copyOf(names, values, start, top, null)));
  }

  private Value readText() {
    if (recent.length == 1) {
      String text = parser.getString();
      return text.isEmpty() ? NO_TEXT : new Value.Text(text, false);
    }
    char[] buffer = parser.getStringCharacters();
    int start = parser.getStringOffset();
    int end = start + parser.getStringLength();
    if (start == end) {
      return NO_TEXT;
    }
    hash = end - start;
    for (int i = end - 1, step = 1 + hash / HASHED_CHARS; i >= start; i -= step) {
      hash = 31 * hash + buffer[i];
    }
    char[] spelling = spellings[slot(hash)];
    if (recent[slot(hash)] instanceof Value.Text seen
        && Arrays.equals(spelling, 0, spelling.length, buffer, start, end)) {
      return seen;
    }
    spellings[slot(hash)] = Arrays.copyOfRange(buffer, start, end);
    return remember(new Value.Text(parser.getString(), false));
  }

  @SuppressWarnings("BigDecimalEquals") // 1.30 is not the version 1.3.
  private Value readNumber() {
    try {
      Value.Num number = new Value.Num(parser.getDecimalValue());
      hash = number.value().hashCode();
      return recent[slot(hash)] instanceof Value.Num seen && seen.value().equals(number.value())
          ? seen
          : remember(number);
    } catch (NumberFormatException outOfRange) {
      throw new StreamReadException(parser, "a number's exponent is out of range");
    }
  }

  private Value readFields() {
    int start = top;
    int ofNames = 1;
    int ofValues = 1;
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      if (parser.nextToken() != JsonToken.VALUE_NULL) {
        push(name, next());
        ofNames = 31 * ofNames + name.hashCode();
        ofValues = 31 * ofValues + hash;
      }
    }
    hash = ofNames + ofValues;
    return popTo(start, start == top ? NO_FIELDS : fieldsFrom(start, slot(ofNames)));
  }

  private Value fieldsFrom(int start, int shape) {
    if (recent[slot(hash)] instanceof Value.Fields seen
        && seen.values() instanceof FieldMap known
        && known.holds(names, values, start, top)) {
      return seen;
    }
    Map<String, Value> fields = FieldMap.copyOf(names, values, start, top, shapes[shape]);
    if (fields instanceof FieldMap small) {
      shapes[shape] = small;
    }
    return remember(new Value.Fields(fields));
  }

  private Value readItems() {
    int start = top;
    int combined = 2;
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      push("", next());
      combined = 31 * combined + hash;
    }
    hash = combined;
    return popTo(start, start == top ? NO_ITEMS : itemsFrom(start));
  }

  private Value itemsFrom(int start) {
    return recent[slot(hash)] instanceof Value.Items seen && areOpen(seen.values(), start)
        ? seen
        : remember(new Value.Items(List.copyOf(Arrays.asList(values).subList(start, top))));
  }

  /** Whether these are the very items that were just read. */
  private boolean areOpen(List<Value> items, int start) {
    boolean identical = items.size() == top - start;
    for (int i = 0; identical && i < items.size(); i++) {
      identical = items.get(i) == values[start + i];
    }
    return identical;
  }

  private void push(String name, Value child) {
    if (top == values.length) {
      names = Arrays.copyOf(names, 2 * top);
      values = Arrays.copyOf(values, 2 * top);
    }
    names[top] = name;
    values[top++] = child;
  }

  private Value popTo(int start, Value container) {
    top = start;
    return container;
  }

  private Value remember(Value value) {
    recent[slot(hash)] = value;
    return value;
  }

  private int slot(int of) {
    return (of ^ (of >>> 15)) & (recent.length - 1);
  }
}
