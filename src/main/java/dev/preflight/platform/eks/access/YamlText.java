package dev.preflight.platform.eks.access;

import dev.preflight.plan.Value;
import dev.preflight.plan.ValueParser;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.dataformat.yaml.YAMLFactory;

/** YAML held in a string. A class of its own, so that other plans never load the parser. */
final class YamlText {
  private static final YAMLFactory YAML = new YAMLFactory();

  private YamlText() {}

  /** Empty if it is not YAML. */
  static Optional<Value> parse(String text) {
    try (JsonParser parser = YAML.createParser(ObjectReadContext.empty(), text)) {
      return Optional.of(parser.nextToken() == null ? Value.ABSENT : ValueParser.read(parser));
    } catch (JacksonException malformed) {
      return Optional.empty();
    }
  }
}
