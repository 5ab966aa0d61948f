package dev.preflight.terraform.source;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a value without running anything, and the line where it enters the user's code.
 *
 * @param inputs what an uncertain value is worked out from, which tells whether an edit reaches it
 */
record Traced(Shape shape, Optional<SourceLine> origin, List<Member> inputs) {
  static final Traced NULL = of(Blank.NULL);
  static final Traced MISSING = of(Blank.MISSING);
  static final Traced UNKNOWN = of(Blank.UNKNOWN);

  private static final int MAX_OPTIONS = 24;

  sealed interface Shape {}

  enum Blank implements Shape {
    NULL,
    /** A key that is not there: the error that {@code try} catches. */
    MISSING,
    UNKNOWN
  }

  record Scalar(String text) implements Shape {}

  /** A map, or a list keyed by position. */
  record Group(Map<String, Member> members, boolean list) implements Shape {}

  /** Something whose members can be looked up but not listed, such as {@code var}. */
  record Lookup(Function<String, Traced> find) implements Shape {}

  /** One of several values, the likeliest first. The planned value decides between them. */
  record Choice(List<Traced> options) implements Shape {}

  /** An element of a collection, evaluated when first asked for. */
  static final class Member {
    private final Optional<SourceLine> entry;
    private @Nullable Supplier<Traced> pending;
    private Traced value = UNKNOWN;

    /**
     * @param entry where the user wrote this element, which outlives any reshaping of its value
     */
    Member(Optional<SourceLine> entry, Supplier<Traced> value) {
      this.entry = entry;
      this.pending = value;
    }

    static Member of(Traced value) {
      return new Member(value.origin(), () -> value);
    }

    static Member later(Supplier<Traced> value) {
      return new Member(Optional.empty(), value);
    }

    Optional<SourceLine> entry() {
      return entry;
    }

    /** Unknown while it is being evaluated, which ends a cycle. */
    Traced value() {
      Supplier<Traced> evaluation = pending;
      if (evaluation != null) {
        pending = null;
        value = evaluation.get();
      }
      return value;
    }
  }

  static Traced of(Shape shape) {
    return new Traced(shape, Optional.empty(), List.of());
  }

  static Traced scalar(Object value) {
    return of(new Scalar(value.toString()));
  }

  static Traced lookup(Function<String, Traced> find) {
    return of(new Lookup(find));
  }

  static Traced map(Map<String, Member> members) {
    return of(new Group(members, false));
  }

  static Traced list(Iterable<Member> items) {
    Map<String, Member> members = new LinkedHashMap<>();
    items.forEach(item -> members.put(String.valueOf(members.size()), item));
    return of(new Group(members, true));
  }

  static Traced anyOf(List<Traced> values) {
    List<Traced> options = new ArrayList<>();
    for (Traced value : values) {
      for (Traced option : value.options()) {
        if (option.shape != Blank.MISSING && options.size() < MAX_OPTIONS) {
          options.add(option);
        }
      }
    }
    List<Member> deciding =
        values.stream().flatMap(value -> value.inputs.stream()).limit(MAX_OPTIONS).toList();
    return options.isEmpty() ? MISSING : of(new Choice(options)).from(deciding);
  }

  List<Traced> options() {
    return shape instanceof Choice choice
        ? choice.options().stream().map(option -> option.orAt(origin)).toList()
        : List.of(this);
  }

  /** Applies a step to this value, or to each value that it may be. */
  Traced each(Function<Traced, Traced> step) {
    return shape instanceof Choice
        ? anyOf(options().stream().map(step).toList()).from(inputs)
        : step.apply(this);
  }

  Traced orAt(Optional<SourceLine> spot) {
    return origin.isPresent() || spot.isEmpty() ? this : new Traced(shape, spot, inputs);
  }

  Traced from(List<Member> more) {
    return isCertain() || more.isEmpty()
        ? this
        : new Traced(shape, origin, Stream.concat(inputs.stream(), more.stream()).toList());
  }

  /** A value that is derived from this one in a way that we do not follow. */
  Traced blurred() {
    return UNKNOWN.orAt(origin).from(List.of(Member.of(this)));
  }

  Traced get(String key) {
    if (shape instanceof Group group) {
      Member member = group.members().get(key);
      return member == null ? MISSING : member.value();
    } else if (shape instanceof Lookup lookup) {
      return lookup.find().apply(key).orAt(origin);
    } else if (shape instanceof Choice) {
      return each(option -> option.get(key));
    }
    return shape == Blank.UNKNOWN ? this : MISSING;
  }

  Map<String, Member> members() {
    return shape instanceof Group group ? group.members() : Map.of();
  }

  Optional<String> text() {
    return shape instanceof Scalar scalar ? Optional.of(scalar.text()) : Optional.empty();
  }

  boolean is(boolean flag) {
    return is(String.valueOf(flag));
  }

  boolean is(String text) {
    return shape instanceof Scalar scalar && scalar.text().equals(text);
  }

  boolean isGroup() {
    return shape instanceof Group;
  }

  boolean isList() {
    return shape instanceof Group group && group.list();
  }

  boolean isAbsent() {
    return shape == Blank.NULL || shape == Blank.MISSING;
  }

  boolean isCertain() {
    return isAbsent() || shape instanceof Scalar || shape instanceof Group;
  }
}
