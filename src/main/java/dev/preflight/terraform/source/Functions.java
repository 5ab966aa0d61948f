package dev.preflight.terraform.source;

import dev.preflight.terraform.source.Traced.Member;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The functions and operators that choose or carry a value. Any other gives an unknown. */
final class Functions {
  private static final int MAX_TEXT = 4096;

  private final Evaluator.Budget budget;
  private final List<Member> arguments;

  Functions(Evaluator.Budget budget, List<Member> arguments) {
    this.budget = budget;
    this.arguments = arguments;
  }

  Traced apply(String name) {
    Traced result = evaluate(name);
    return switch (name) {
      case Expr.Call.CONDITIONAL ->
          at(0).isCertain() ? result : result.from(arguments.subList(0, 1));
      case "try", "coalesce", "lookup" -> result;
      default -> result.from(arguments);
    };
  }

  private Traced evaluate(String name) {
    return switch (name) {
      case Expr.Call.CONDITIONAL -> conditional();
      case Expr.Call.TEMPLATE -> template();
      case "try" -> first(values(), value -> value.shape() == Traced.Blank.MISSING);
      case "coalesce" -> first(values(), value -> value.isAbsent() || value.is(""));
      case "coalescelist" ->
          first(values(), value -> value.isCertain() && value.members().isEmpty());
      case "lookup" -> first(List.of(index(budget, at(0), at(1)), at(2)), Traced::isAbsent);
      case "element" -> index(budget, at(0), at(1));
      case "one" -> at(0).get("0");
      case "merge" -> merge();
      case "concat" -> joined(values());
      case "flatten" -> at(0).each(list -> joined(elements(list)));
      case "toset" -> at(0).each(Functions::keyedByValue);
      case "values" -> at(0).each(Functions::sortedValues);
      case "tomap", "tolist", "tostring", "tonumber", "tobool", "sensitive", "nonsensitive" ->
          at(0);
      case "trimspace", "compact", "distinct" -> at(0);
      case "length" -> at(0).isGroup() ? Traced.scalar(at(0).members().size()) : Traced.UNKNOWN;
      case "can" -> decided(at(0).isCertain(), at(0).shape() != Traced.Blank.MISSING);
      case "!" -> decided(at(0).text().isPresent(), at(0).is(false));
      case "&&" -> logic(false);
      case "||" -> logic(true);
      case "==" -> equality(true);
      case "!=" -> equality(false);
      case "<" -> order(sign -> sign < 0);
      case "<=" -> order(sign -> sign <= 0);
      case ">" -> order(sign -> sign > 0);
      case ">=" -> order(sign -> sign >= 0);
      default -> arguments.size() == 1 ? at(0).each(Functions::derived) : Traced.UNKNOWN;
    };
  }

  static Traced index(Evaluator.Budget budget, Traced target, Traced key) {
    key.text().ifPresent(name -> budget.trail.ifPresent(trail -> trail.lookedUp(target, name)));
    return key.text()
        .map(target::get)
        .orElseGet(() -> derived(target).from(List.of(Member.of(key))));
  }

  private static Traced derived(Traced value) {
    return value.isAbsent() ? value : value.blurred();
  }

  private Traced conditional() {
    if (at(0).text().isPresent()) {
      return at(at(0).is(true) ? 1 : 2);
    }
    return Traced.anyOf(List.of(at(1), at(2)));
  }

  private Traced template() {
    StringBuilder text = new StringBuilder();
    for (Traced part : values()) {
      if (part.text().isEmpty() || text.length() > MAX_TEXT) {
        return Traced.UNKNOWN;
      }
      text.append(part.text().get());
    }
    return Traced.scalar(text);
  }

  /** The first value that is not passed over, with the uncertain ones before it as options. */
  private static Traced first(List<Traced> values, Predicate<Traced> passedOver) {
    List<Traced> options = new ArrayList<>();
    for (Traced value : values) {
      if (!passedOver.test(value)) {
        options.add(value);
        if (value.isCertain()) {
          break;
        }
      }
    }
    return options.size() == 1 ? options.get(0) : Traced.anyOf(options);
  }

  private Traced merge() {
    Map<String, Member> merged = new LinkedHashMap<>();
    List<Traced> uncertain = new ArrayList<>();
    for (Traced map : values()) {
      if (!map.isCertain()) {
        uncertain.add(0, map);
      } else if (budget.spend(map.members().size())) {
        merged.putAll(map.members());
      }
    }
    if (uncertain.isEmpty()) {
      return Traced.map(merged);
    }
    uncertain.add(0, Traced.map(merged));
    return Traced.anyOf(uncertain);
  }

  private Traced joined(List<Traced> lists) {
    List<Member> items = new ArrayList<>();
    for (Traced value : lists) {
      for (Traced list : value.options()) {
        if (!budget.spend(1 + list.members().size())) {
          return Traced.UNKNOWN;
        }
        items.addAll(list.isList() ? list.members().values() : List.of(Member.of(list)));
      }
    }
    return Traced.list(items).orAt(lists.size() == 1 ? lists.get(0).origin() : Optional.empty());
  }

  private static List<Traced> elements(Traced list) {
    return list.isList()
        ? list.members().values().stream().map(Member::value).toList()
        : List.of(list);
  }

  private static Traced keyedByValue(Traced list) {
    Map<String, Member> members = new LinkedHashMap<>();
    list.members().forEach((key, item) -> members.put(item.value().text().orElse(key), item));
    return list.isGroup() ? Traced.map(members).orAt(list.origin()) : derived(list);
  }

  private static Traced sortedValues(Traced map) {
    return map.isGroup() ? Traced.list(new TreeMap<>(map.members()).values()) : derived(map);
  }

  private Traced logic(boolean decisive) {
    if (at(0).is(decisive) || at(1).is(decisive)) {
      return Traced.scalar(decisive);
    }
    return decided(at(0).is(!decisive) && at(1).is(!decisive), !decisive);
  }

  private Traced equality(boolean whenEqual) {
    boolean known = at(0).isCertain() && at(1).isCertain() && !(at(0).isGroup() && at(1).isGroup());
    boolean equal = at(0).isAbsent() == at(1).isAbsent() && at(0).text().equals(at(1).text());
    return decided(known, equal == whenEqual);
  }

  private Traced order(IntPredicate holds) {
    try {
      BigDecimal left = new BigDecimal(at(0).text().orElse(""));
      return Traced.scalar(holds.test(left.compareTo(new BigDecimal(at(1).text().orElse("")))));
    } catch (NumberFormatException notNumbers) {
      return Traced.UNKNOWN;
    }
  }

  private static Traced decided(boolean known, boolean result) {
    return known ? Traced.scalar(result) : Traced.UNKNOWN;
  }

  private Traced at(int index) {
    return index < arguments.size() ? arguments.get(index).value() : Traced.MISSING;
  }

  private List<Traced> values() {
    return IntStream.range(0, arguments.size()).mapToObj(this::at).toList();
  }
}
