package dev.preflight.live.state;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.preflight.live.Fact;
import dev.preflight.live.kube.PodSpec;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/**
 * Binds the records of {@link Facts} to JSON by the names of their components. A component that is
 * added later must be a {@link Fact} or an Optional, which an older snapshot reads as unavailable
 * or empty; any other that is missing means damage.
 */
final class SnapshotJson {
  private SnapshotJson() {}

  static JsonMapper mapper() {
    return JsonMapper.builder()
        .addModule(
            new SimpleModule()
                .addSerializer(new FactWriter())
                .addDeserializer(Fact.class, new FactReader(null))
                .setDeserializerModifier(new SharePodSpecs()))
        .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
        .changeDefaultNullHandling(nulls -> JsonSetter.Value.forContentNulls(Nulls.FAIL))
        .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
        .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING, EnumFeature.READ_ENUMS_USING_TO_STRING)
        .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
        .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
        .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
        .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
        .build();
  }

  private static final class FactWriter extends ValueSerializer<Fact<?>> {
    @Override
    public Class<?> handledType() {
      return Fact.class;
    }

    @Override
    public void serialize(Fact<?> fact, JsonGenerator out, SerializationContext context) {
      out.writeStartObject();
      if (fact instanceof Fact.Known<?> known) {
        context.defaultSerializeProperty("value", known.value(), out);
      } else if (fact instanceof Fact.Unavailable<?> gap) {
        out.writeStringProperty("unavailable", gap.reason());
      } else {
        out.writeBooleanProperty("absent", true);
      }
      out.writeEndObject();
    }
  }

  private static final class FactReader extends ValueDeserializer<Fact<?>> {
    private final @Nullable JavaType valueType;

    FactReader(@Nullable JavaType valueType) {
      this.valueType = valueType;
    }

    @Override
    public ValueDeserializer<?> createContextual(
        DeserializationContext context, BeanProperty property) {
      return new FactReader(context.getContextualType().containedType(0));
    }

    @Override
    public Fact<?> deserialize(JsonParser in, DeserializationContext context) {
      String tag = in.isExpectedStartObjectToken() ? in.nextName() : null;
      Fact<?> fact =
          tag == null || in.nextToken() == JsonToken.VALUE_NULL ? null : tagged(tag, in, context);
      return fact != null && in.nextToken() == JsonToken.END_OBJECT
          ? fact
          : context.reportInputMismatch(Fact.class, "not a fact");
    }

    private @Nullable Fact<?> tagged(String tag, JsonParser in, DeserializationContext context) {
      return switch (tag) {
        case "value" -> Fact.of(context.readValue(in, valueType));
        case "unavailable" -> Fact.unavailable(context.readValue(in, String.class));
        case "absent" -> Fact.absent();
        default -> null;
      };
    }

    @Override
    public Fact<?> getAbsentValue(DeserializationContext context) {
      return Fact.unavailable("the snapshot does not hold it; take a new one with this release");
    }
  }

  /** Without this, each of 150,000 pods would have a spec of its own. */
  private static final class SharePodSpecs extends ValueDeserializerModifier {
    private static final long serialVersionUID = 1L;

    @Override
    public ValueDeserializer<?> modifyDeserializer(
        DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> reader) {
      return bean.getBeanClass() == PodSpec.class ? new Sharing(reader, new HashMap<>()) : reader;
    }
  }

  private static final class Sharing extends DelegatingDeserializer {
    private final Map<Object, Object> seen;

    Sharing(ValueDeserializer<?> reader, Map<Object, Object> seen) {
      super(reader);
      this.seen = seen;
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> reader) {
      return new Sharing(reader, seen);
    }

    @Override
    public Object deserialize(JsonParser in, DeserializationContext context) {
      return seen.computeIfAbsent(super.deserialize(in, context), first -> first);
    }
  }
}
