package dev.preflight.live.kube.read;

import dev.preflight.plan.Value;
import dev.preflight.plan.ValueParser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Reads an object while skipping its bulky fields that nothing here looks at. They are more than
 * half of a real pod, and building them would take most of the time that a large cluster needs.
 */
final class Pruning {
  private static final Pruning SKIP = new Pruning(Map.of());

  /** Each pod's token volume has a random name, which alone would tell replicas' specs apart. */
  private static final Pruning VOLUME_NAME = new Pruning(Map.of());

  private static final Value.Text TOKEN_VOLUME = new Value.Text("kube-api-access-", false);

  private static final Pruning CONTAINER =
      skipping(
              "livenessProbe readinessProbe startupProbe lifecycle securityContext imagePullPolicy terminationMessagePath terminationMessagePolicy")
          .within("volumeMounts", skipping("mountPath").within("name", VOLUME_NAME));

  private static final Pruning POD_SPEC =
      skipping("securityContext dnsPolicy")
          .within("containers", CONTAINER)
          .within("initContainers", CONTAINER)
          .within(
              "volumes",
              skipping("projected configMap secret downwardAPI").within("name", VOLUME_NAME));

  static final Pruning OBJECT =
      skipping("binaryData")
          .within(
              "metadata",
              skipping("creationTimestamp generateName generation resourceVersion finalizers")
                  .within("managedFields", skipping("fieldsV1 fieldsType operation time"))
                  .within("ownerReferences", skipping("uid blockOwnerDeletion")))
          .within("spec", POD_SPEC.within("template", new Pruning(Map.of("spec", POD_SPEC))))
          .within(
              "status",
              skipping(
                      "containerStatuses initContainerStatuses images hostIP hostIPs podIP podIPs qosClass startTime")
                  .within(
                      "conditions",
                      skipping(
                          "lastProbeTime lastTransitionTime lastHeartbeatTime lastUpdateTime message observedGeneration")));

  private final Map<String, Pruning> byField;

  private Pruning(Map<String, Pruning> byField) {
    this.byField = new HashMap<>(byField);
  }

  private static Pruning skipping(String names) {
    return new Pruning(
        Stream.of(names.split(" ")).collect(Collectors.toMap(name -> name, name -> SKIP)));
  }

  private Pruning within(String field, Pruning inner) {
    Pruning extended = new Pruning(byField);
    extended.byField.put(field, inner);
    return extended;
  }

  /** Reads the value at the parser's current token. Each item of a list is pruned alike. */
  Value read(JsonParser parser, ValueParser values) {
    if (parser.currentToken() == JsonToken.START_ARRAY) {
      List<Value> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(read(parser, values));
      }
      return new Value.Items(items);
    }
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      return readFields(parser, values);
    }
    Value scalar = values.next();
    return this == VOLUME_NAME && scalar.text().orElse("").startsWith(TOKEN_VOLUME.value())
        ? TOKEN_VOLUME
        : scalar;
  }

  private Value readFields(JsonParser parser, ValueParser values) {
    Map<String, Value> fields = new HashMap<>();
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      parser.nextToken();
      Pruning inner = byField.get(name);
      if (inner == SKIP) {
        parser.skipChildren();
      } else {
        fields.put(name, inner == null ? values.next() : inner.read(parser, values));
      }
    }
    return new Value.Fields(fields);
  }
}
