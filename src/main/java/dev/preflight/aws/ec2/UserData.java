package dev.preflight.aws.ec2;

import dev.preflight.io.json.Toml;
import dev.preflight.io.json.Value;
import dev.preflight.io.json.Yaml;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;

/**
 * An instance's user data, decoded. It may hold secrets, so nothing here is for quoting.
 *
 * @param parts those of a MIME document, or else the whole text as one part without a type
 * @param known false when it, or one of its parts, is not known until apply
 */
public record UserData(
    List<Part> parts, boolean mime, boolean gzipped, boolean known, boolean sensitive) {
  public static final UserData NONE = new UserData(List.of(), false, false, true, false);
  public static final UserData UNKNOWN = new UserData(List.of(), false, false, false, false);

  private static final String NODE_CONFIG = "application/node.eks.aws";
  private static final int MOST_UNZIPPED_BYTES = 1 << 20;
  private static final Pattern COMMENT = Pattern.compile("(?m)(^|[ \\t])#.*$");

  /** A part of a MIME document. */
  public record Part(String type, String text) {
    @Override
    public String toString() {
      return type;
    }
  }

  /** Of a launch template or a launch configuration. */
  public static UserData of(Value launch) {
    Value value =
        launch.get("user_data_base64").isUnset()
            ? launch.get("user_data")
            : launch.get("user_data_base64");
    String encoded = value.text().orElse("");
    // A launch configuration keeps only a SHA-1 digest.
    if (value.isUnset()) {
      return NONE;
    } else if (value.isUnknown() || encoded.matches("[0-9a-f]{40}")) {
      return UNKNOWN;
    }
    return decoded(encoded, value.sensitive());
  }

  private static UserData decoded(String text, boolean sensitive) {
    try {
      return ofBytes(Base64.getDecoder().decode(text.replaceAll("[\\r\\n]", "")), sensitive);
    } catch (IllegalArgumentException notEncoded) {
      return ofText(text, sensitive);
    }
  }

  public static UserData ofText(String text, boolean sensitive) {
    return ofBytes(text.getBytes(StandardCharsets.UTF_8), sensitive);
  }

  /** What a {@code cloudinit_config} that is read during the apply will render. */
  public static UserData ofCloudInit(Value config) {
    List<Part> parts =
        config.get("part").items().stream()
            .map(
                part ->
                    new Part(
                        part.get("content_type").text().orElse("text/plain"),
                        part.get("content").text().orElse("")))
            .toList();
    boolean known =
        !config.get("part").isUnknown()
            && config.get("part").items().stream()
                .noneMatch(part -> part.get("content").isUnknown());
    return new UserData(parts, true, !config.get("gzip").isFalse(), known, config.hasSensitive());
  }

  private static UserData ofBytes(byte[] raw, boolean sensitive) {
    boolean gzipped = raw.length > 1 && raw[0] == 0x1f && raw[1] == (byte) 0x8b;
    byte[] bytes = raw;
    if (gzipped) {
      try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(raw))) {
        bytes = in.readNBytes(MOST_UNZIPPED_BYTES);
      } catch (IOException corrupt) {
        return UNKNOWN;
      }
    }
    String text = new String(bytes, StandardCharsets.UTF_8);
    if (text.isBlank()) {
      return NONE;
    }
    List<Part> parts =
        text.toLowerCase(Locale.ROOT).contains("multipart/") ? Multipart.parts(bytes) : List.of();
    return new UserData(
        parts.isEmpty() ? List.of(new Part("", text)) : parts,
        !parts.isEmpty(),
        gzipped,
        true,
        sensitive);
  }

  public boolean isEmpty() {
    return known && parts.isEmpty();
  }

  /** All parts, without comments. */
  public String code() {
    return parts.stream()
        .map(part -> COMMENT.matcher(part.text).replaceAll(""))
        .collect(Collectors.joining("\n"));
  }

  /** The documents that nodeadm reads. One that is not valid YAML is {@link Value#UNKNOWN}. */
  public List<Value> nodeConfigs() {
    List<Value> configs = new ArrayList<>();
    for (Part part : parts) {
      if (part.type.equals(NODE_CONFIG)) {
        // nodeadm also takes a part that is itself encoded.
        String text =
            decoded(part.text, false).parts.stream().map(Part::text).collect(Collectors.joining());
        configs.add(Yaml.parse(text).orElse(Value.UNKNOWN));
      } else if (!mime && part.text.contains("NodeConfig")) {
        Yaml.parse(part.text)
            .filter(it -> it.get("kind").texts().contains("NodeConfig"))
            .ifPresent(configs::add);
      }
    }
    return configs;
  }

  /** Bottlerocket's settings; empty if it is not TOML. */
  public Optional<Value> toml() {
    return mime ? Optional.empty() : Toml.parse(parts.isEmpty() ? "" : parts.get(0).text);
  }
}
