package dev.preflight.report.render;

import java.io.PrintWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.SerializableString;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.io.CharacterEscapes;
import tools.jackson.core.io.SerializedString;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;

/** Writes indented JSON whose nesting shows in the calling code. Values are kept exactly. */
final class Json {
  private final JsonGenerator out;

  private Json(JsonGenerator out) {
    this.out = out;
  }

  static void document(PrintWriter text, Consumer<Json> members) {
    JsonFactory factory =
        JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .characterEscapes(new LogSafe())
            .build();
    try (JsonGenerator out = factory.createGenerator(new Indented(), text)) {
      out.writeStartObject();
      members.accept(new Json(out));
      out.writeEndObject();
    }
    text.print('\n');
  }

  Json put(String name, String value) {
    out.writeStringProperty(name, value);
    return this;
  }

  Json put(String name, long value) {
    out.writeNumberProperty(name, value);
    return this;
  }

  Json put(String name, boolean value) {
    out.writeBooleanProperty(name, value);
    return this;
  }

  /** The value's text; the member is left out when there is none. */
  Json put(String name, Optional<?> value) {
    return value.isPresent() ? put(name, value.get().toString()) : this;
  }

  Json strings(String name, List<?> values) {
    out.writeArrayPropertyStart(name);
    for (Object value : values) {
      out.writeString(value.toString());
    }
    out.writeEndArray();
    return this;
  }

  Json object(String name, Consumer<Json> members) {
    out.writeObjectPropertyStart(name);
    members.accept(this);
    out.writeEndObject();
    return this;
  }

  <T> Json object(String name, Optional<T> value, BiConsumer<Json, T> members) {
    if (value.isPresent()) {
      out.writeObjectPropertyStart(name);
      members.accept(this, value.get());
      out.writeEndObject();
    }
    return this;
  }

  <T> Json objects(String name, List<T> values, BiConsumer<Json, T> members) {
    out.writeArrayPropertyStart(name);
    for (T value : values) {
      out.writeStartObject();
      members.accept(this, value);
      out.writeEndObject();
    }
    out.writeEndArray();
    return this;
  }

  private static final class Indented extends ObjectWriteContext.Base {
    @Override
    public PrettyPrinter getPrettyPrinter() {
      DefaultIndenter lines = new DefaultIndenter("  ", "\n");
      Separators separators =
          Separators.createDefaultInstance()
              .withObjectNameValueSpacing(Separators.Spacing.AFTER)
              .withArrayEmptySeparator("")
              .withObjectEmptySeparator("");
      return new DefaultPrettyPrinter(separators)
          .withObjectIndenter(lines)
          .withArrayIndenter(lines);
    }
  }

  /** JSON gets printed in logs too: see {@link Escape#line}. */
  private static final class LogSafe extends CharacterEscapes {
    private static final long serialVersionUID = 1;

    @Override
    public int[] getEscapeCodesForAscii() {
      int[] codes = standardAsciiEscapesForJSON();
      codes['#'] = ESCAPE_STANDARD;
      codes[0x7f] = ESCAPE_STANDARD;
      return codes;
    }

    @Override
    public @Nullable SerializableString getEscapeSequence(int c) {
      return Escape.isHidden(c)
          ? new SerializedString("\\u" + HexFormat.of().toHexDigits((char) c))
          : null;
    }
  }
}
