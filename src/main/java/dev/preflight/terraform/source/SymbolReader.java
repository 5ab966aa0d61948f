package dev.preflight.terraform.source;

import com.bertramlabs.plugins.hcl4j.LexerBridge;
import com.bertramlabs.plugins.hcl4j.RuntimeSymbols.Function;
import com.bertramlabs.plugins.hcl4j.RuntimeSymbols.GroupedExpression;
import com.bertramlabs.plugins.hcl4j.RuntimeSymbols.Operator;
import com.bertramlabs.plugins.hcl4j.RuntimeSymbols.StringInterpolatedExpression;
import com.bertramlabs.plugins.hcl4j.RuntimeSymbols.SubTypePrimitiveType;
import com.bertramlabs.plugins.hcl4j.RuntimeSymbols.VariableTree;
import com.bertramlabs.plugins.hcl4j.symbols.HCLArray;
import com.bertramlabs.plugins.hcl4j.symbols.HCLAttribute;
import com.bertramlabs.plugins.hcl4j.symbols.HCLBlock;
import com.bertramlabs.plugins.hcl4j.symbols.HCLValue;
import com.bertramlabs.plugins.hcl4j.symbols.Symbol;
import dev.preflight.terraform.source.Expr.Constant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Turns the lexer's symbols into expressions. The lexer pairs brackets but leaves what is between
 * them as a flat run of operands and operators, without the commas.
 */
final class SymbolReader {
  private static final List<List<String>> LOOSEST_FIRST =
      List.of(
          List.of("||"),
          List.of("&&"),
          List.of("==", "!="),
          List.of("<", "<=", ">", ">="),
          List.of("+", "-", "*", "/", "%"));
  private static final int MAX_NESTING = 100;

  private final SourceFile file;
  private final int firstLine;
  private int nesting;

  private SymbolReader(SourceFile file, int firstLine) {
    this.file = file;
    this.firstLine = firstLine;
  }

  /** A top-level block, or a block around a top-level argument. Empty if the lexer rejects it. */
  static Optional<Block> read(SourceFile file, Outline.Item item) {
    List<Symbol> symbols = LexerBridge.symbols("item { " + item.text() + "\n}\n");
    if (symbols.size() != 1 || symbols.get(0).getChildren().isEmpty()) {
      return Optional.empty();
    }
    Symbol first = symbols.get(0).getChildren().get(0);
    Symbol block = first instanceof HCLBlock ? first : symbols.get(0);
    return Optional.of(new SymbolReader(file, item.line()).block(block));
  }

  private Block block(Symbol block) {
    Map<String, Expr> arguments = new LinkedHashMap<>();
    Map<String, List<Expr>> nested = new LinkedHashMap<>();
    for (Symbol child : block.getChildren()) {
      if (child instanceof HCLAttribute && child.getName() != null) {
        arguments.put(child.getName(), at(child, single(child)));
      } else if (child instanceof HCLBlock inner) {
        boolean dynamic = inner.blockNames.size() == 2 && inner.blockNames.get(0).equals("dynamic");
        String name = inner.blockNames.get(dynamic ? 1 : 0);
        Block body = block(inner);
        nested
            .computeIfAbsent(name, first -> new ArrayList<>())
            .add(
                dynamic
                    ? dynamic(name, body)
                    : at(inner, new Expr.Tuple(List.of(body.asObject()))));
      }
    }
    nested.forEach((name, lists) -> arguments.put(name, new Expr.Call("concat", lists)));
    return new Block(file.spot(firstLine + block.getLine()), arguments);
  }

  private static Expr dynamic(String name, Block body) {
    Expr iterator = body.argument("iterator").orElse(Constant.OPAQUE).bare();
    return new Expr.Dynamic(
        iterator instanceof Expr.Name renamed ? renamed.name() : name,
        body.argument("for_each").orElse(Constant.OPAQUE),
        new Expr.Index(body.argument("content").orElse(Constant.OPAQUE), new Expr.Literal("0")));
  }

  private Expr single(Symbol parent) {
    List<Expr> all = sequence(parent);
    return all.size() == 1 ? all.get(0) : Constant.OPAQUE;
  }

  private List<Expr> sequence(Symbol parent) {
    Deque<Symbol> run = new ArrayDeque<>(parent.getChildren());
    List<Expr> expressions = new ArrayList<>();
    while (!run.isEmpty()) {
      Symbol first = run.element();
      expressions.add(at(first, expression(run)));
    }
    return expressions;
  }

  private Expr expression(Deque<Symbol> run) {
    if (nesting == MAX_NESTING) {
      run.clear();
      return Constant.OPAQUE;
    }
    nesting++;
    Expr result = binary(run, 0);
    if (take(run, "?")) {
      Expr whenTrue = expression(run);
      Expr whenFalse = take(run, ":") ? expression(run) : Constant.OPAQUE;
      result = new Expr.Call(Expr.Call.CONDITIONAL, List.of(result, whenTrue, whenFalse));
    }
    nesting--;
    return result;
  }

  private Expr binary(Deque<Symbol> run, int level) {
    if (level == LOOSEST_FIRST.size()) {
      boolean negated = take(run, "!");
      Expr operand = run.isEmpty() ? Constant.OPAQUE : operand(run.remove());
      return negated ? new Expr.Call("!", List.of(operand)) : operand;
    }
    Expr left = binary(run, level + 1);
    while (run.peek() instanceof Operator next
        && LOOSEST_FIRST.get(level).contains(next.getName())) {
      left = new Expr.Call(run.remove().getName(), List.of(left, binary(run, level + 1)));
    }
    return left;
  }

  private Expr operand(Symbol symbol) {
    if (symbol instanceof HCLValue value) {
      return value.value == null
          ? Constant.NULL
          : at(symbol, new Expr.Literal(value.value.toString()));
    } else if (symbol instanceof VariableTree) {
      return traversal(symbol.getChildren());
    } else if (symbol instanceof HCLArray) {
      return new Expr.Tuple(sequence(symbol));
    } else if (symbol instanceof HCLBlock) {
      return object(symbol);
    } else if (symbol instanceof StringInterpolatedExpression) {
      return template(symbol);
    } else if (symbol instanceof SubTypePrimitiveType) {
      return new Expr.Call(symbol.getName(), sequence(symbol));
    }
    return symbol instanceof GroupedExpression ? single(symbol) : Constant.OPAQUE;
  }

  private Expr traversal(List<Symbol> steps) {
    if (steps.isEmpty()) {
      return Constant.OPAQUE;
    }
    Symbol head = steps.get(0);
    Expr result = head instanceof Function ? call(head) : new Expr.Name(head.getName());
    for (Symbol step : steps.subList(1, steps.size())) {
      Expr key = step instanceof HCLArray ? single(step) : new Expr.Literal(step.getName());
      result = new Expr.Index(result, key);
    }
    return result;
  }

  private Expr call(Symbol function) {
    String name = function.getName();
    if (!name.equals(Outline.FOR_TUPLE) && !name.equals(Outline.FOR_OBJECT)) {
      return new Expr.Call(name, sequence(function));
    }
    Deque<Symbol> run = new ArrayDeque<>(function.getChildren());
    run.poll();
    List<String> names = new ArrayList<>();
    while (expression(run) instanceof Expr.Name bound && !bound.name().equals("in")) {
      names.add(bound.name());
    }
    Expr source = expression(run);
    if (names.isEmpty() || !take(run, ":")) {
      return Constant.OPAQUE;
    }
    Optional<Expr> key =
        name.equals(Outline.FOR_OBJECT) ? Optional.of(expression(run)) : Optional.empty();
    Expr value = expression(run);
    Expr condition = take(run, "if") ? expression(run) : new Expr.Literal("true");
    return new Expr.For(names, source, key, value, condition);
  }

  private Expr object(Symbol object) {
    List<Expr.Pair> pairs = new ArrayList<>();
    for (Symbol child : object.getChildren()) {
      if (child instanceof HCLAttribute entry) {
        Expr key =
            entry.runtimeName == null
                ? new Expr.Literal(entry.getName())
                : template(entry.runtimeName);
        pairs.add(new Expr.Pair(key, at(entry, single(entry))));
      }
    }
    return new Expr.Pairs(pairs);
  }

  private Expr template(Symbol template) {
    List<Expr> parts = new ArrayList<>();
    for (Symbol part : template.getChildren()) {
      if (part instanceof HCLValue text && !"".equals(text.value)) {
        parts.add(operand(text));
      } else if (part instanceof StringInterpolatedExpression) {
        parts.add(single(part));
      }
    }
    return parts.size() == 1 ? parts.get(0) : new Expr.Call(Expr.Call.TEMPLATE, parts);
  }

  private Expr at(Symbol symbol, Expr expression) {
    return expression.writtenAt(file.spot(firstLine + symbol.getLine()));
  }

  private static boolean take(Deque<Symbol> run, String operator) {
    boolean found = run.peek() instanceof Operator next && next.getName().equals(operator);
    if (found) {
      run.remove();
    }
    return found;
  }
}
