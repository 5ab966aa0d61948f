package dev.preflight.io;

import java.io.InputStream;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;

/** Opens JSON within our limits. Jackson itself decodes UTF-8, UTF-16 and byte-order marks. */
public final class Inputs {
  public static final long MAX_BYTES = 4L << 30;
  public static final int MAX_DEPTH = 200;

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(TokenStreamFactory.Feature.INTERN_PROPERTY_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxDocumentLength(MAX_BYTES)
                  .maxNestingDepth(MAX_DEPTH)
                  .build())
          .build();

  private Inputs() {}

  public static JsonParser json(InputStream bytes) {
    return JSON.createParser(ObjectReadContext.empty(), bytes);
  }

  public static JsonParser json(byte[] bytes) {
    return JSON.createParser(ObjectReadContext.empty(), bytes);
  }

  public static JsonParser json(String text) {
    return JSON.createParser(ObjectReadContext.empty(), text);
  }
}
