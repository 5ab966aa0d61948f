package dev.preflight.model;

import dev.preflight.io.Bundled;
import dev.preflight.io.json.Value;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an API refuses: a table in {@code rules/data}, whose header gives the syntax. */
public final class ApiConstraints {
  private final List<List<String>> rows;
  private final Map<String, List<Row>> byType = new ConcurrentHashMap<>();

  /** A resource that a row may look at: the changed one, or one that it is tied to. */
  public record Part(Optional<Resource> resource, Value before, Value after) {
    private static final Part UNSEEN = new Part(Optional.empty(), Value.UNKNOWN, Value.UNKNOWN);

    public static Part of(Resource resource) {
      return new Part(Optional.of(resource), Side.BEFORE.of(resource), resource.after());
    }
  }

  private enum Call {
    CREATE,
    UPDATE,
    BOTH
  }

  private enum Test {
    SET,
    GIVEN,
    UNSET,
    CHANGES,
    IS,
    NOT,
    OTHER_THAN,
    KEY,
    ABOVE,
    MORE_THAN
  }

  private record Row(Call call, boolean certain, List<Term> terms, String reason, String fix) {
    static Row of(List<String> cells) {
      return new Row(
          Call.valueOf(cells.get(1).toUpperCase(Locale.ROOT)),
          cells.get(2).equals("blocker"),
          Stream.of(cells.get(3).split(" & ", -1)).map(Term::of).toList(),
          cells.get(4),
          cells.get(5));
    }

    /** An update sends only what changes, so a condition that stood before is not refused. */
    boolean refuses(Action action, Map<String, Part> parts) {
      boolean called =
          action.creates()
              ? call != Call.UPDATE
              : call != Call.CREATE && terms.stream().anyMatch(term -> term.changes(parts));
      return called && terms.stream().allMatch(term -> term.holds(parts));
    }
  }

  /** Such as {@code was template:image_id unset}. */
  private record Term(
      boolean was, String part, String path, List<String> steps, Test test, String argument) {
    static Term of(String text) {
      String[] words = text.replaceFirst("^was ", "").split(" ", 3);
      int colon = words[0].indexOf(':');
      return new Term(
          text.startsWith("was "),
          words[0].substring(0, Math.max(0, colon)),
          words[0].substring(colon + 1),
          List.of(words[0].substring(colon + 1).split("\\.", -1)),
          Test.valueOf(words[1].toUpperCase(Locale.ROOT).replace('-', '_')),
          words.length > 2 ? words[2] : "");
    }

    Part in(Map<String, Part> parts) {
      return parts.getOrDefault(part, Part.UNSEEN);
    }

    Value value(Map<String, Part> parts) {
      return at(was ? in(parts).before() : in(parts).after());
    }

    /** A step into several blocks gathers the attribute of each. */
    private Value at(Value root) {
      Value value = root;
      for (String name : steps) {
        value =
            value.items().size() < 2
                ? value.get(name)
                : new Value.Items(
                    value.items().stream()
                        .map(block -> block.get(name))
                        .flatMap(
                            one ->
                                one instanceof Value.Items ? one.items().stream() : Stream.of(one))
                        .filter(one -> !one.isUnset())
                        .toList());
      }
      return value;
    }

    boolean changes(Map<String, Part> parts) {
      return !in(parts).after().isUnknown()
          && at(in(parts).before()).differsFrom(at(in(parts).after()));
    }

    boolean holds(Map<String, Part> parts) {
      Value value = value(parts);
      if (value.isUnknown()) {
        return test == Test.GIVEN && !in(parts).after().isUnknown();
      }
      return switch (test) {
        case SET, GIVEN -> !value.isUnset();
        case UNSET -> value.isUnset();
        case CHANGES -> changes(parts);
        case IS -> value.texts().stream().anyMatch(this::matches);
        case NOT -> !value.hasUnknown() && value.texts().stream().noneMatch(this::matches);
        case OTHER_THAN -> !value.texts().stream().allMatch(this::matches);
        case KEY -> value.fields().keySet().stream().anyMatch(this::matches);
        case ABOVE ->
            value.integer().filter(number -> number > Integer.parseInt(argument)).isPresent();
        case MORE_THAN -> value.children().size() > Integer.parseInt(argument);
      };
    }

    private boolean matches(String text) {
      return Pattern.compile(argument, Pattern.DOTALL).matcher(text).matches();
    }

    String describe(Map<String, Part> parts) {
      Value value = value(parts);
      boolean blocks = value.items().stream().anyMatch(Value.Fields.class::isInstance);
      String shown;
      if (test == Test.MORE_THAN) {
        shown = " has " + value.children().size() + " entries";
      } else if (blocks || path.equals("user_data") || path.endsWith("policy")) {
        shown = was ? " was set" : value.isUnset() ? " is unset" : " is set";
      } else if (test == Test.KEY && !value.sensitive()) {
        shown =
            " has " + Phrases.list(value.fields().keySet().stream().filter(this::matches).toList());
      } else {
        shown = (was ? " was " : " = ") + value.shown();
      }
      return (part.isEmpty() ? "" : "the " + part + "'s ") + path + shown;
    }
  }

  public ApiConstraints(String table) {
    rows = Bundled.table(table);
  }

  private List<Row> rowsOf(String type) {
    return rows.stream()
        .filter(cells -> List.of(cells.get(0).split(" ", -1)).contains(type))
        .map(Row::of)
        .toList();
  }

  /** {@code tied} holds the parts that the rows name. */
  public List<RejectedChange> refusals(Resource resource, Map<String, Part> tied) {
    if (!resource.action().changes() || !resource.existsAfter()) {
      return List.of();
    }
    Map<String, Part> parts = new HashMap<>(tied);
    parts.put("", Part.of(resource));
    Map<String, RejectedChange> byReason = new LinkedHashMap<>();
    for (Row row : byType.computeIfAbsent(resource.type(), this::rowsOf)) {
      if (row.refuses(resource.action(), parts)) {
        Term first = row.terms.get(0);
        byReason.putIfAbsent(
            row.reason,
            new RejectedChange(
                row.reason,
                row.terms.stream().map(term -> term.describe(parts)).distinct().toList(),
                row.fix,
                AttributeRef.of(first.in(parts).resource().orElse(resource), first.path),
                List.of(),
                row.certain));
      }
    }
    return List.copyOf(byReason.values());
  }
}
