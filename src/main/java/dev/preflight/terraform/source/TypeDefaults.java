package dev.preflight.terraform.source;

import dev.preflight.terraform.source.Traced.Member;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Fills in the defaults that a variable's type gives with {@code optional(type, default)}. */
record TypeDefaults(Evaluator evaluator) {

  Traced apply(Expr type, Traced value) {
    if (!(type.bare() instanceof Expr.Call call) || call.arguments().isEmpty()) {
      return value;
    }
    Expr inner = call.arguments().get(0).bare();
    if (call.name().equals("optional")) {
      boolean defaulted = value.isAbsent() && call.arguments().size() > 1;
      Traced given = defaulted ? evaluator.evaluate(call.arguments().get(1)) : value;
      return given.isAbsent() ? Traced.NULL : apply(inner, given);
    }
    // Terraform refuses a list where a map is declared, so an edit must not count on one.
    return value.each(
        option ->
            option.isList() && call.name().equals("map")
                ? option.blurred()
                : applyWithin(inner, option));
  }

  private Traced applyWithin(Expr inner, Traced value) {
    if (!value.isGroup()) {
      return value;
    }
    Map<String, Member> members = new LinkedHashMap<>(value.members());
    if (inner instanceof Expr.Pairs attributes) {
      for (Expr.Pair attribute : attributes.pairs()) {
        if (attribute.key() instanceof Expr.Literal name) {
          Member given = members.getOrDefault(name.text(), Member.of(Traced.MISSING));
          members.put(name.text(), typed(attribute.value(), given));
        }
      }
    } else {
      members.replaceAll((key, element) -> typed(inner, element));
    }
    return new Traced(new Traced.Group(members, value.isList()), value.origin(), List.of());
  }

  private Member typed(Expr type, Member member) {
    return new Member(member.entry(), () -> apply(type, member.value()));
  }
}
