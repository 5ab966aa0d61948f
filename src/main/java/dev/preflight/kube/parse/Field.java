package dev.preflight.kube.parse;

import dev.preflight.io.json.Value;
import dev.preflight.io.json.Yaml;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A place in a Kubernetes object. A missing field has the API's default, but one of the wrong type
 * is refused: to skip a garbled selector or taint would be to pass what was never checked.
 */
public final class Field {
  private final Value value;
  private final @Nullable Field parent;
  private final String name;

  private Field(Value value, @Nullable Field parent, String name) {
    this.value = value;
    this.parent = parent;
    this.name = name;
  }

  public static Field root(Value object) {
    return new Field(object, null, "");
  }

  public Field get(String child) {
    return new Field(fields().getOrDefault(child, Value.ABSENT), this, child);
  }

  public boolean isPresent() {
    return value != Value.ABSENT;
  }

  <T> Optional<T> ifPresent(Function<Field, T> reader) {
    return isPresent() ? Optional.of(reader.apply(this)) : Optional.empty();
  }

  Field required() {
    if (!isPresent()) {
      throw new MalformedObject(path() + " is missing");
    }
    return this;
  }

  /** Empty when the field is missing. */
  public String text() {
    if (value instanceof Value.Text text) {
      return text.value();
    }
    return ifMissing("", "text");
  }

  public String textOr(String fallback) {
    return text().isEmpty() ? fallback : text();
  }

  public Optional<String> optionalText() {
    return text().isEmpty() ? Optional.empty() : Optional.of(text());
  }

  public String requiredText() {
    return optionalText().orElseThrow(() -> new MalformedObject(path() + " is missing"));
  }

  public String numberOrText() {
    return value instanceof Value.Num number ? number.value().toString() : text();
  }

  public boolean isTrue() {
    return value instanceof Value.Bool bool ? bool.value() : ifMissing(false, "true or false");
  }

  int integerOr(int fallback) {
    long number = wholeNumberOr(fallback);
    if (number != (int) number) {
      throw isNot("a 32-bit number");
    }
    return (int) number;
  }

  long wholeNumberOr(long fallback) {
    try {
      return value instanceof Value.Num number
          ? number.value().longValueExact()
          : ifMissing(fallback, "a number");
    } catch (ArithmeticException fractionOrTooLarge) {
      throw isNot("a whole number");
    }
  }

  public List<Field> items() {
    return list(item -> item);
  }

  <T> List<T> list(Function<Field, T> reader) {
    if (!(value instanceof Value.Items items)) {
      return ifMissing(List.of(), "a list");
    }
    List<T> read = new ArrayList<>(items.values().size());
    for (Value item : items.values()) {
      read.add(reader.apply(new Field(item, this, "[]").required()));
    }
    return List.copyOf(read);
  }

  public List<String> texts() {
    return list(Field::scalar);
  }

  public Set<String> names() {
    return fields().keySet();
  }

  /** A map such as labels, sorted by key. */
  Map<String, String> textsByName() {
    return textsByName(key -> true);
  }

  Map<String, String> textsByName(Predicate<String> wanted) {
    Map<String, String> texts = new TreeMap<>();
    for (String key : names()) {
      if (wanted.test(key)) {
        texts.put(key, get(key).scalar());
      }
    }
    return texts.isEmpty() ? Map.of() : Collections.unmodifiableMap(texts);
  }

  /** The YAML document that this field holds as text; missing when there is none. */
  Field asYaml() {
    Value document = Yaml.parse(text()).orElseThrow(() -> isNot("valid YAML"));
    return new Field(document.isUnset() ? Value.ABSENT : document, parent, name);
  }

  /** Whether both hold the one value that {@link Pruning} shares between neighbours. */
  boolean isSharedWith(Field other) {
    return value == other.value;
  }

  boolean equalsApartFrom(String ignored, Field other) {
    Map<String, Value> theirs = other.fields();
    for (Map.Entry<String, Value> field : fields().entrySet()) {
      Value their = theirs.get(field.getKey());
      if (their == null
          || !(field.getKey().equals(ignored) || Objects.equals(field.getValue(), their))) {
        return false;
      }
    }
    return fields().size() == theirs.size();
  }

  MalformedObject isNot(String expected) {
    return new MalformedObject((parent == null ? "it" : path()) + " is not " + expected);
  }

  /** YAML leaves a label such as {@code 1} or {@code true} unquoted. */
  private String scalar() {
    return value instanceof Value.Bool bool ? String.valueOf(bool.value()) : numberOrText();
  }

  private Map<String, Value> fields() {
    return value instanceof Value.Fields fields
        ? fields.values()
        : ifMissing(Map.of(), "an object");
  }

  private <T> T ifMissing(T fallback, String expected) {
    if (isPresent()) {
      throw isNot(expected);
    }
    return fallback;
  }

  private String path() {
    String above = parent == null ? "" : parent.path();
    return above.isEmpty() || name.equals("[]") ? above + name : above + "." + name;
  }
}
