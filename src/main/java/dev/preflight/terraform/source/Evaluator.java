package dev.preflight.terraform.source;

import dev.preflight.terraform.source.Expr.Constant;
import dev.preflight.terraform.source.Traced.Member;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Follows an expression to its origin. It reads no file and calls nothing outside. */
final class Evaluator {

  /** Bounds the work for one question, whatever the code does. */
  static final class Budget {
    private static final int MAX_STEPS = 200_000;
    private static final int MAX_DEPTH = 150;

    private int steps;
    private int depth;

    /** Set while a search for the places to edit goes on. */
    Optional<Trail> trail = Optional.empty();

    void renew() {
      steps = 0;
    }

    /** False once the work is used up. */
    boolean spend(int cost) {
      steps = Math.min(steps + cost, MAX_STEPS);
      return steps < MAX_STEPS;
    }
  }

  private final Budget budget;
  private final Function<String, Traced> names;
  private final BiFunction<String, List<Member>, Optional<Traced>> moreFunctions;

  Evaluator(Budget budget, Function<String, Traced> names) {
    this(budget, names, (name, arguments) -> Optional.empty());
  }

  Evaluator(
      Budget budget,
      Function<String, Traced> names,
      BiFunction<String, List<Member>, Optional<Traced>> moreFunctions) {
    this.budget = budget;
    this.names = names;
    this.moreFunctions = moreFunctions;
  }

  Evaluator with(String name, Member value) {
    return new Evaluator(
        budget, other -> other.equals(name) ? value.value() : names.apply(other), moreFunctions);
  }

  /** Binds a name to {@code key} and {@code value}, as {@code each} is. */
  Evaluator withIterator(String name, String key, Member value) {
    Traced pair = Traced.map(Map.of("key", Member.of(Traced.scalar(key)), "value", value));
    return with(name, Member.of(pair));
  }

  Member later(Expr expr) {
    return new Member(expr.line(), () -> evaluate(expr));
  }

  Traced evaluate(Expr expr) {
    if (!budget.spend(1) || budget.depth == Budget.MAX_DEPTH) {
      return Traced.UNKNOWN;
    }
    budget.depth++;
    Traced value = dispatch(expr);
    budget.depth--;
    return value;
  }

  private Traced dispatch(Expr expr) {
    if (expr instanceof Expr.At at) {
      Traced value = evaluate(at.inner());
      budget.trail.ifPresent(trail -> trail.lines().add(at.spot()));
      return value.orAt(Optional.of(at.spot()));
    } else if (expr instanceof Expr.Literal literal) {
      return Traced.scalar(literal.text());
    } else if (expr instanceof Expr.Name name) {
      return names.apply(name.name());
    } else if (expr instanceof Expr.Index index) {
      return Functions.index(budget, evaluate(index.target()), evaluate(index.key()));
    } else if (expr instanceof Expr.Tuple tuple) {
      return Traced.list(later(tuple.items()));
    } else if (expr instanceof Expr.Pairs object) {
      return object(object);
    } else if (expr instanceof Expr.Call call) {
      List<Member> arguments = later(call.arguments());
      return moreFunctions
          .apply(call.name(), arguments)
          .orElseGet(() -> new Functions(budget, arguments).apply(call.name()));
    } else if (expr instanceof Expr.For loop) {
      return evaluate(loop.source()).each(source -> loop(loop, source));
    } else if (expr instanceof Expr.Dynamic dynamic) {
      return evaluate(dynamic.source()).each(source -> blocks(dynamic, source));
    } else if (expr instanceof Expr.AnyOf any) {
      return Traced.anyOf(any.references().stream().map(this::evaluate).toList());
    }
    return expr == Constant.NULL ? Traced.NULL : Traced.UNKNOWN;
  }

  private List<Member> later(List<Expr> expressions) {
    return budget.spend(expressions.size())
        ? expressions.stream().map(this::later).toList()
        : List.of();
  }

  private Traced object(Expr.Pairs object) {
    Map<String, Member> members = new LinkedHashMap<>();
    for (Expr.Pair pair : object.pairs()) {
      evaluate(pair.key()).text().ifPresent(key -> members.put(key, later(pair.value())));
    }
    return Traced.map(members);
  }

  private Traced loop(Expr.For loop, Traced source) {
    if (!source.isGroup() || !budget.spend(source.members().size())) {
      return source.isAbsent() ? Traced.MISSING : source.blurred();
    }
    Map<String, Member> made = new LinkedHashMap<>();
    source
        .members()
        .forEach(
            (key, member) -> {
              Evaluator body = with(loop.names().get(loop.names().size() - 1), member);
              if (loop.names().size() > 1) {
                body = body.with(loop.names().get(0), Member.of(Traced.scalar(key)));
              }
              body.addElement(loop, key, member, made);
            });
    return (loop.key().isPresent() ? Traced.map(made) : Traced.list(made.values()))
        .orAt(source.origin());
  }

  private void addElement(Expr.For loop, String key, Member source, Map<String, Member> made) {
    if (!evaluate(loop.condition()).is(false)) {
      String name = loop.key().flatMap(expr -> evaluate(expr).text()).orElse(key);
      made.put(name, new Member(source.entry(), () -> evaluate(loop.value())));
    }
  }

  private Traced blocks(Expr.Dynamic dynamic, Traced source) {
    Map<String, Member> elements =
        source.isCertain() ? source.members() : Map.of("0", Member.of(source.blurred()));
    List<Member> blocks = new ArrayList<>();
    if (budget.spend(elements.size())) {
      elements.forEach(
          (key, element) ->
              blocks.add(withIterator(dynamic.iterator(), key, element).later(dynamic.content())));
    }
    return Traced.list(blocks).orAt(source.origin());
  }
}
