package dev.preflight.snapshot;

import dev.preflight.fact.Facts;
import dev.preflight.io.AtomicFile;
import dev.preflight.io.InputException;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodSpec;
import dev.preflight.terraform.plan.Secrets;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Live facts in a file, for a later run without access. Every release reads every earlier format.
 */
public final class Snapshot {
  // Each field is needed to read the next. They sort in this order, so `jq -S` does no harm.
  static final String FIRST_FIELD = "format";
  private static final String VERSION_FIELD = "formatVersion";
  private static final String SPECS_FIELD = "podSpecs";
  private static final String STATE_FIELD = "state";

  private static final String FORMAT = "preflight-snapshot";
  private static final int VERSION = 1;

  private Snapshot() {}

  public static void write(Facts facts, Secrets secrets, Path file) {
    AtomicFile.write(file, out -> write(facts, secrets, out));
  }

  public static void write(Facts facts, Secrets secrets, OutputStream out) throws IOException {
    List<PodSpec> specs =
        ClusterFacts.states(facts).stream().flatMap(Snapshot::specsIn).distinct().toList();
    JsonMapper table = SnapshotJson.forTable(secrets);
    try (JsonGenerator json = table.createGenerator(out)) {
      json.writeStartObject();
      json.writeStringProperty(FIRST_FIELD, FORMAT);
      json.writeNumberProperty(VERSION_FIELD, VERSION);
      table.writeValue(json.writeName(SPECS_FIELD), specs);
      JsonMapper state = SnapshotJson.forFacts(specs, secrets);
      state.writeValue(json.writeName(STATE_FIELD), StoredFacts.of(facts, state));
      json.writeEndObject().writeRaw('\n');
    } catch (JacksonException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw e;
    }
  }

  private static Stream<PodSpec> specsIn(ClusterState cluster) {
    return Stream.concat(
        cluster.pods().known().orElse(List.of()).stream().map(Pod::spec),
        cluster.controllers().known().stream().map(controller -> controller.template().spec()));
  }

  /** Reads the rest of the document, with the parser on the name of its first field. */
  static Facts read(JsonParser parser, Path file, Secrets secrets) {
    checkVersion(parser, file);
    List<PodSpec> specs = List.of();
    Facts facts = null;
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      parser.nextToken();
      if (name.equals(SPECS_FIELD)) {
        specs =
            List.of(
                bind(
                    parser,
                    file,
                    () -> SnapshotJson.forTable(secrets).readValue(parser, PodSpec[].class)));
      } else if (name.equals(STATE_FIELD)) {
        JsonMapper state = SnapshotJson.forFacts(specs, secrets);
        facts = bind(parser, file, () -> state.readValue(parser, StoredFacts.class).open(state));
      } else {
        parser.skipChildren();
      }
    }
    if (facts == null) {
      throw damaged(file, STATE_FIELD);
    }
    return facts;
  }

  private static void checkVersion(JsonParser parser, Path file) {
    if (!FORMAT.equals(parser.nextStringValue())) {
      throw new InputException(file + " is not a snapshot that `preflight snapshot` wrote");
    }
    int version = VERSION_FIELD.equals(parser.nextName()) ? parser.nextIntValue(0) : 0;
    if (version < 1) {
      throw damaged(file, VERSION_FIELD);
    }
    if (version > VERSION) {
      throw new InputException(
          file
              + " is a snapshot of format "
              + version
              + ", and this preflight reads up to "
              + VERSION
              + "; upgrade preflight");
    }
  }

  private static <T> T bind(JsonParser parser, Path file, Supplier<T> read) {
    String field = parser.currentName();
    if (parser.currentToken() == JsonToken.VALUE_NULL) {
      throw damaged(file, field);
    }
    try {
      return read.get();
    } catch (DatabindException e) {
      throw damaged(
          file,
          e.getPath().stream()
              .map(
                  step ->
                      step.getPropertyName() == null
                          ? "[" + step.getIndex() + "]"
                          : "." + step.getPropertyName())
              .collect(Collectors.joining("", field, "")));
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
