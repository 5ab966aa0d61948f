package dev.preflight.terraform.source;

import dev.preflight.io.Inputs;
import dev.preflight.io.json.Value;
import dev.preflight.terraform.source.Expr.Constant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads a .tf.json or .tfvars.json file into the blocks that the same code in HCL would give. */
final class JsonSyntax {
  private final SourceFile file;
  private final Expr document;

  JsonSyntax(SourceFile file, String text) {
    this.file = file;
    this.document = parse(text);
  }

  /** As {@link SourceFile#blocks}. */
  List<Block> blocks(String itemName) {
    if (!file.isCode()) {
      return under(document, itemName)
          .map(value -> new Block(value.line(), Map.of(itemName, value)))
          .toList();
    }
    Stream<Expr> found = Stream.of(document);
    for (String label : itemName.split("\\.", -1)) {
      found = found.flatMap(parent -> under(parent, label));
    }
    return found
        .flatMap(JsonSyntax::bodies)
        .map(body -> new Block(body.line(), arguments(body, itemName.startsWith("variable."))))
        .toList();
  }

  /** An expression of HCL as a JSON value. */
  static String of(String code) {
    return Value.parse(code).isPresent() ? code : HclLiteral.jsonString("${" + code + "}");
  }

  /** A JSON value as an expression of HCL. */
  static String code(String json) {
    return Value.parse(json).orElse(Value.ABSENT) instanceof Value.Text text
        ? '"' + text.value() + '"'
        : json;
  }

  private Map<String, Expr> arguments(Expr body, boolean ofVariable) {
    Map<String, Expr> arguments = new LinkedHashMap<>();
    for (Expr.Pair pair : pairs(body)) {
      Expr value = pair.value();
      if (ofVariable) {
        boolean type = name(pair).equals("type") && value.bare() instanceof Expr.Literal;
        arguments.put(name(pair), type ? lexed(value, UnaryOperator.identity()) : value);
      } else if (name(pair).equals("dynamic")) {
        bodies(value)
            .flatMap(it -> pairs(it).stream())
            .forEach(it -> arguments.put(name(it), dynamic(it)));
      } else if (!name(pair).equals("//")) {
        arguments.put(name(pair), withTemplates(value));
      }
    }
    return arguments;
  }

  private Expr dynamic(Expr.Pair named) {
    List<Expr> lists = new ArrayList<>();
    for (Expr body : bodies(named.value()).toList()) {
      Block block = new Block(body.line(), arguments(body, false));
      lists.add(
          new Expr.Dynamic(
              block.literal("iterator").orElse(name(named)),
              block.argument("for_each").orElse(Constant.OPAQUE),
              block.argument("content").stream()
                  .flatMap(JsonSyntax::bodies)
                  .findFirst()
                  .orElse(Constant.OPAQUE)));
    }
    return new Expr.Call("concat", lists);
  }

  private Expr withTemplates(Expr value) {
    if (value.bare() instanceof Expr.Pairs) {
      return new Block(value.line(), arguments(value, false)).asObject();
    } else if (value.bare() instanceof Expr.Tuple list) {
      return new Expr.Tuple(list.items().stream().map(this::withTemplates).toList())
          .writtenAt(value.line());
    } else if (value.bare() instanceof Expr.Literal text
        && text.text().matches("(?s).*[$%]\\{.*")) {
      // Of a script or a document, as of a heredoc, only the references count.
      return lexed(
          value,
          it -> it.matches("\\$\\{.*}|[^\"\\\\]*") ? '"' + it + '"' : "<<END\n " + it + "\nEND");
    }
    return value;
  }

  private Expr lexed(Expr literal, UnaryOperator<String> asCode) {
    String text = literal.bare() instanceof Expr.Literal it ? it.text().replace('\n', ' ') : "";
    int line = literal.line().map(SourceLine::line).orElse(1);
    return new Outline("value = " + asCode.apply(text))
        .items().stream()
            .findFirst()
            .flatMap(item -> SymbolReader.read(file, new Outline.Item("value", line, item.text())))
            .flatMap(block -> block.argument("value"))
            .orElse(Constant.OPAQUE.writtenAt(literal.line()));
  }

  private static Stream<Expr> under(Expr parent, String key) {
    return bodies(parent)
        .flatMap(body -> pairs(body).stream())
        .filter(pair -> name(pair).equals(key))
        .map(Expr.Pair::value);
  }

  /** At every level, a list of objects may stand for an object. */
  private static Stream<Expr> bodies(Expr value) {
    return value.bare() instanceof Expr.Tuple list ? list.items().stream() : Stream.of(value);
  }

  private static List<Expr.Pair> pairs(Expr body) {
    return body.bare() instanceof Expr.Pairs object ? object.pairs() : List.of();
  }

  private static String name(Expr.Pair pair) {
    return pair.key() instanceof Expr.Literal key ? key.text() : "";
  }

  private Expr parse(String text) {
    try (JsonParser json = Inputs.json(text)) {
      return json.nextToken() == null ? Constant.OPAQUE : read(json);
    } catch (JacksonException notJson) {
      return Constant.OPAQUE;
    }
  }

  private Expr read(JsonParser json) {
    Optional<SourceLine> spot = file.spot(json.currentTokenLocation().getLineNr());
    if (json.isExpectedStartArrayToken()) {
      List<Expr> items = new ArrayList<>();
      while (json.nextToken() != JsonToken.END_ARRAY) {
        items.add(read(json));
      }
      return new Expr.Tuple(items).writtenAt(spot);
    } else if (json.isExpectedStartObjectToken()) {
      List<Expr.Pair> pairs = new ArrayList<>();
      for (String key = json.nextName(); key != null; key = json.nextName()) {
        json.nextToken();
        pairs.add(new Expr.Pair(new Expr.Literal(key), read(json)));
      }
      return new Expr.Pairs(pairs).writtenAt(spot);
    }
    Expr scalar =
        json.hasToken(JsonToken.VALUE_NULL) ? Constant.NULL : new Expr.Literal(json.getString());
    return scalar.writtenAt(spot);
  }
}
