package dev.preflight.live.state;

import dev.preflight.io.AtomicFile;
import dev.preflight.io.InputException;
import dev.preflight.live.Facts;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DatabindException;

/**
 * Live facts in a file, for a later run without access. Every release reads every earlier format.
 */
public final class Snapshot {
  static final String FIRST_FIELD = "format";

  private static final String FORMAT = "preflight-snapshot";
  private static final int VERSION = 1;

  /** The fields are in alphabetical order, so a tool that sorts keys leaves the version first. */
  private record Document(String format, int formatVersion, Facts live) {}

  private Snapshot() {}

  public static void write(Facts facts, Path file) {
    AtomicFile.write(file, out -> write(facts, out));
  }

  public static void write(Facts facts, OutputStream out) throws IOException {
    try {
      SnapshotJson.mapper().writeValue(out, new Document(FORMAT, VERSION, facts));
    } catch (JacksonException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw e;
    }
    out.write('\n');
  }

  /** Reads the rest of the document, with the parser on the name of its first field. */
  static Facts read(JsonParser parser, Path file) {
    if (!FORMAT.equals(parser.nextStringValue()) || !"formatVersion".equals(parser.nextName())) {
      throw new InputException(file + " is not a snapshot that `preflight snapshot` wrote");
    }
    int version = parser.nextIntValue(0);
    if (version > VERSION) {
      throw new InputException(
          file
              + " is a snapshot of format "
              + version
              + ", and this preflight reads up to "
              + VERSION
              + "; upgrade preflight");
    }
    Facts facts = null;
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      if (parser.nextToken() == JsonToken.START_OBJECT && name.equals("live")) {
        facts = bind(parser, file);
      } else {
        parser.skipChildren();
      }
    }
    if (version < 1 || facts == null) {
      throw damaged(file, version < 1 ? "formatVersion" : "live");
    }
    return facts;
  }

  private static Facts bind(JsonParser parser, Path file) {
    try {
      return SnapshotJson.mapper().readValue(parser, Facts.class);
    } catch (DatabindException e) {
      throw damaged(
          file,
          e.getPath().stream()
              .map(
                  step ->
                      step.getPropertyName() == null
                          ? "[" + step.getIndex() + "]"
                          : "." + step.getPropertyName())
              .collect(Collectors.joining("", "live", "")));
    }
  }

  private static InputException damaged(Path file, String field) {
    return new InputException(
        file
            + " is a damaged snapshot: "
            + field
            + " is missing or of the wrong type; take it again");
  }
}
