package dev.preflight.build;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/** Each way to write a lambda, and each kind of record component. It says what they came to. */
public final class Shapes implements Supplier<List<Object>> {
  private record Parts(int count, long size, double share, boolean on, char mark, String name) {}

  private record Nothing() {}

  private interface Greeter {
    String name();

    default String greeting() {
      return Optional.of("to ").map(start -> start + name()).orElseThrow();
    }
  }

  private final List<Object> results = new ArrayList<>();

  @Override
  public List<Object> get() {
    lambdas(3L, 0.5);
    conversions();
    records();
    return results;
  }

  private void lambdas(long wide, double wider) {
    DoubleSupplier captures = () -> wide * wider + results.size();
    Function<String, String> boundAndPrivate = this::twice;
    Function<CharSequence, Integer> ofInterface = CharSequence::length;
    Function<String, StringBuilder> constructs = StringBuilder::new;
    IntFunction<String[]> makesArray = String[]::new;
    Greeter greeter = () -> "all";
    results.add(captures.getAsDouble());
    results.add(boundAndPrivate.apply("a"));
    results.add(ofInterface.apply("abc"));
    results.add(constructs.apply("ab").reverse().toString());
    results.add(makesArray.apply(2).length);
    results.add(greeter.greeting());
  }

  private void conversions() {
    ToLongFunction<Integer> unboxesAndWidens = Long::reverse;
    ToIntFunction<Character> widensChar = Integer::signum;
    LongSupplier unboxesErased = Optional.of(7)::orElseThrow;
    Consumer<Object> dropsResult = results::add;
    results.add(unboxesAndWidens.applyAsLong(1));
    results.add(widensChar.applyAsInt('a'));
    dropsResult.accept(unboxesErased.getAsLong());
  }

  private void records() {
    Parts parts = new Parts(1000, -1, Double.NaN, true, 'x', null);
    for (Object other :
        Arrays.asList(
            new Parts(1000, -1, Double.NaN, true, 'x', null),
            new Parts(1000, -1, Double.NaN, true, 'x', ""),
            new Parts(1001, -1, Double.NaN, true, 'x', null),
            new Nothing(),
            null)) {
      results.add(parts.equals(other));
      results.add(Objects.hashCode(other));
    }
  }

  private String twice(String text) {
    return text + text;
  }
}
