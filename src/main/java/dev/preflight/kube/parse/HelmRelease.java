package dev.preflight.kube.parse;

import dev.preflight.io.Inputs;
import dev.preflight.io.json.Value;
import dev.preflight.io.json.ValueParser;
import dev.preflight.io.json.Yaml;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;

/** A release from its Secret. Of each object only the version, kind and name are kept. */
record HelmRelease(String name, List<Value> objects) {
  private static final int LARGEST_BYTES = 64 << 20;

  /** Helm's own base64 and gzip, inside the Secret's base64. */
  static HelmRelease in(Field secret) {
    Field payload = secret.get("data").get("release");
    Base64.Decoder base64 = Base64.getDecoder();
    try (InputStream json =
            new GZIPInputStream(
                new ByteArrayInputStream(base64.decode(base64.decode(payload.requiredText()))));
        JsonParser parser =
            Inputs.json(
                BoundedInputStream.builder()
                    .setInputStream(json)
                    .setMaxCount(LARGEST_BYTES)
                    .get())) {
      if (parser.nextToken() == null) {
        throw payload.isNot("a Helm release");
      }
      Field release = Field.root(ValueParser.read(parser));
      return new HelmRelease(release.get("name").text(), objectsIn(release.get("manifest").text()));
    } catch (IOException | IllegalArgumentException | JacksonException unreadable) {
      throw payload.isNot("a Helm release");
    }
  }

  private static List<Value> objectsIn(String manifest) {
    List<Value> objects = new ArrayList<>();
    try (JsonParser parser = Yaml.withRepeatedKeys(manifest)) {
      while (parser.nextToken() != null) {
        objects.add(Pruning.IDENTITY.read(parser, ValueParser.of(parser), Value.ABSENT));
      }
    }
    objects.removeIf(Value::isUnset);
    return objects;
  }
}
