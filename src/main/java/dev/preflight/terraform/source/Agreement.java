package dev.preflight.terraform.source;

import dev.preflight.io.json.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whether a value traced through the code is the one that the plan holds. Best first. */
enum Agreement {
  SAME,
  POSSIBLE,
  DIFFERENT;

  private static final int MAX_DEPTH = 4;

  static Agreement between(Traced traced, Value planned) {
    return between(traced, planned, MAX_DEPTH);
  }

  /** Whether it is exactly this value, or that is one of those which it may be. */
  static boolean mayBe(Traced traced, Value wanted) {
    return traced.options().stream().anyMatch(option -> is(option, wanted));
  }

  private static boolean is(Traced traced, Value wanted) {
    List<Traced> members =
        traced.members().values().stream()
            .map(Traced.Member::value)
            .filter(it -> !it.isAbsent())
            .toList();
    if (!traced.isCertain() || wanted.isUnset()) {
      return traced.isCertain() && members.isEmpty() && traced.text().orElse("").isEmpty();
    } else if (wanted instanceof Value.Items) {
      return members.size() == wanted.items().size()
          && wanted.items().stream()
              .allMatch(item -> members.stream().anyMatch(it -> mayBe(it, item)));
    } else if (wanted instanceof Value.Fields) {
      return traced.isList()
          ? members.size() == 1 && mayBe(members.get(0), wanted)
          : members.size() <= wanted.fields().size()
              && wanted.fields().keySet().stream()
                  .allMatch(key -> mayBe(traced.get(key), wanted.get(key)));
    }
    return traced.text().isPresent() && traced.text().equals(wanted.text());
  }

  private static Agreement between(Traced traced, Value planned, int depth) {
    if (!traced.isCertain() || planned.isUnknown() || depth == 0) {
      return POSSIBLE;
    }
    if (!traced.isGroup()) {
      boolean same =
          planned.isUnset()
              ? traced.text().orElse("").isEmpty()
              : traced.text().filter(text -> isSpelling(text, planned)).isPresent();
      return same ? SAME : DIFFERENT;
    }
    if (planned.text().isPresent() || (traced.members().isEmpty() && !planned.isUnset())) {
      return DIFFERENT;
    }
    Agreement worst = SAME;
    for (Map.Entry<String, Traced.Member> member : traced.members().entrySet()) {
      Traced value = member.getValue().value();
      Agreement one =
          planned instanceof Value.Items
              ? withAnyItem(value, planned, depth - 1)
              : between(value, planned.get(member.getKey()), depth - 1);
      worst = one.compareTo(worst) > 0 ? one : worst;
    }
    return worst;
  }

  /** Sets come out of a plan in an order of their own. */
  private static Agreement withAnyItem(Traced element, Value list, int depth) {
    return list.items().stream()
        .map(item -> between(element, item, depth))
        .min(Agreement::compareTo)
        .orElse(DIFFERENT);
  }

  /** An unquoted 1.30 reaches the plan as 1.3. */
  private static boolean isSpelling(String text, Value planned) {
    return planned.text().equals(Optional.of(text))
        || (text.contains(".") && planned.text().map(it -> it + "0").equals(Optional.of(text)));
  }
}
