package dev.preflight.io.json;

import dev.preflight.io.Inputs;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.dataformat.yaml.YAMLFactory;

/**
 * Opens YAML as a stream of tokens. A class of its own, so that JSON input never loads the library.
 */
public final class Yaml {
  private static final int MAX_ALIASES = 1000;
  private static final YAMLFactory STRICT = factory(false);
  private static final YAMLFactory REPEATING = factory(true);

  private Yaml() {}

  private static YAMLFactory factory(boolean repeatedKeys) {
    return YAMLFactory.builder()
        .loadSettings(
            LoadSettings.builder()
                .setAllowDuplicateKeys(repeatedKeys)
                .setCodePointLimit(Integer.MAX_VALUE)
                .build())
        .streamReadConstraints(
            StreamReadConstraints.builder().maxNestingDepth(Inputs.MAX_DEPTH).build())
        .build();
  }

  /** A document held in a string. Empty if it is not YAML. */
  public static Optional<Value> parse(String text) {
    try (JsonParser parser = parser(new StringReader(text))) {
      return Optional.of(parser.nextToken() == null ? Value.ABSENT : ValueParser.read(parser));
    } catch (JacksonException malformed) {
      return Optional.empty();
    }
  }

  /** A small document with its aliases and merge keys filled in. Empty if it is not YAML. */
  public static Optional<Value> withAliases(InputStream bytes) {
    LoadSettings settings =
        LoadSettings.builder()
            .setSchema(new CoreSchema())
            .setCodePointLimit(Integer.MAX_VALUE)
            .setMaxAliasesForCollections(MAX_ALIASES)
            .build();
    try {
      return Optional.of(
          new Compose(settings)
              .composeInputStream(bytes)
              .map(it -> value(it, 0))
              .orElse(Value.ABSENT));
    } catch (YamlEngineException | StackOverflowError quotesTheFile) {
      return Optional.empty();
    }
  }

  private static Value value(Node node, int depth) {
    if (depth > Inputs.MAX_DEPTH) {
      throw new YamlEngineException("an alias holds itself");
    } else if (node instanceof SequenceNode list) {
      return new Value.Items(list.getValue().stream().map(it -> value(it, depth + 1)).toList());
    } else if (node instanceof MappingNode mapping) {
      Map<String, Value> fields = new LinkedHashMap<>();
      for (NodeTuple pair : mapping.getValue()) {
        fields.put(
            value(pair.getKeyNode(), depth + 1).text().orElse(""),
            value(pair.getValueNode(), depth + 1));
      }
      fields.values().removeIf(field -> field == Value.ABSENT);
      return new Value.Fields(fields);
    }
    String text = node instanceof ScalarNode scalar ? scalar.getValue() : "";
    if (node.getTag().equals(Tag.BOOL)) {
      return new Value.Bool(Boolean.parseBoolean(text));
    } else if (node.getTag().equals(Tag.INT) && text.matches("0|-?[1-9]\\d*")) {
      return new Value.Num(new BigDecimal(text));
    }
    return node.getTag().equals(Tag.NULL) ? Value.ABSENT : new Value.Text(text, false);
  }

  public static JsonParser parser(InputStream bytes) {
    return parser(new YamlUnicodeReader(bytes));
  }

  public static JsonParser parser(Reader text) {
    return new FloatsAsText(STRICT.createParser(ObjectReadContext.empty(), text));
  }

  /** Helm lets a chart repeat a key, and many repeat a label. */
  public static JsonParser withRepeatedKeys(String text) {
    return new FloatsAsText(REPEATING.createParser(ObjectReadContext.empty(), text));
  }

  /**
   * kubectl does not quote a label such as the commit 75e4567, and no field that we read is a
   * float.
   */
  private static final class FloatsAsText extends JsonParserDelegate {
    FloatsAsText(JsonParser parser) {
      super(parser);
    }

    @Override
    public JsonToken currentToken() {
      return super.currentToken() == JsonToken.VALUE_NUMBER_FLOAT
          ? JsonToken.VALUE_STRING
          : super.currentToken();
    }
  }
}
