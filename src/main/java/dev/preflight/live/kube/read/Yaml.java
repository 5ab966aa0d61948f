package dev.preflight.live.kube.read;

import dev.preflight.io.Inputs;
import java.io.InputStream;
import java.io.Reader;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.dataformat.yaml.YAMLFactory;

/**
 * Opens YAML as a stream of tokens. A class of its own, so that JSON input never loads the library.
 */
public final class Yaml {
  private static final YAMLFactory FACTORY =
      YAMLFactory.builder()
          .loadSettings(LoadSettings.builder().setCodePointLimit(Integer.MAX_VALUE).build())
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(Inputs.MAX_DEPTH).build())
          .build();

  private Yaml() {}

  public static JsonParser parser(InputStream bytes) {
    return parser(new YamlUnicodeReader(bytes));
  }

  static JsonParser parser(Reader text) {
    return FACTORY.createParser(ObjectReadContext.empty(), text);
  }
}
