package dev.preflight.kube.parse;

import dev.preflight.io.json.Value;
import dev.preflight.io.json.ValueParser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Reads an object while skipping its bulky fields that nothing here looks at. They are more than
 * half of a real pod. Replicas are listed together and differ in little, so a part that equals the
 * same part of the object before is not built again, but shared.
 */
final class Pruning {
  private static final Pruning SKIP = new Pruning(Map.of());
  private static final Pruning KEEP = new Pruning(Map.of());

  /** Each pod's token volume has a random name, which alone would tell replicas' specs apart. */
  private static final Pruning VOLUME_NAME = new Pruning(Map.of());

  private static final String TOKEN_VOLUME = "kube-api-access-";

  private static final Pruning CONTAINER =
      skipping("terminationMessagePath terminationMessagePolicy")
          .within("volumeMounts", new Pruning(Map.of("name", VOLUME_NAME)));
  private static final Pruning CONTAINER_STATUS =
      only("name").within("state", only("waiting").within("waiting", only("reason")));

  private static final Pruning POD_SPEC =
      skipping("dnsPolicy")
          .within("tolerations", skipping("tolerationSeconds"))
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
          .within(
              "spec",
              POD_SPEC
                  .within("versions", SKIP)
                  .within(
                      "template", new Pruning(Map.of("spec", POD_SPEC.within("volumes", KEEP)))))
          .within(
              "status",
              skipping("images hostIP hostIPs podIP podIPs qosClass startTime")
                  .within("containerStatuses", CONTAINER_STATUS)
                  .within("initContainerStatuses", CONTAINER_STATUS)
                  .within(
                      "conditions",
                      skipping(
                          "lastProbeTime lastTransitionTime lastHeartbeatTime lastUpdateTime message observedGeneration")));

  /** What an object is, and what it is called. */
  static final Pruning IDENTITY =
      only("apiVersion")
          .within("kind", KEEP)
          .within("metadata", only("name").within("namespace", KEEP));

  private final Map<String, Pruning> byField;
  private boolean skipsOthers;

  private Pruning(Map<String, Pruning> byField) {
    this.byField = new HashMap<>(byField);
  }

  private static Pruning skipping(String names) {
    return new Pruning(
        Stream.of(names.split(" ")).collect(Collectors.toMap(name -> name, name -> SKIP)));
  }

  private static Pruning only(String field) {
    Pruning pruning = new Pruning(Map.of(field, KEEP));
    pruning.skipsOthers = true;
    return pruning;
  }

  private Pruning within(String field, Pruning inner) {
    Pruning extended = new Pruning(byField);
    extended.byField.put(field, inner);
    extended.skipsOthers = skipsOthers;
    return extended;
  }

  /**
   * Reads the value at the parser's current token. Each item of a list is pruned alike.
   *
   * @param last what stood at this place in the object before; it is returned if this equals it
   */
  Value read(JsonParser parser, ValueParser values, Value last) {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT) {
      return readFields(parser, values, last);
    }
    if (token == JsonToken.START_ARRAY) {
      return readItems(parser, values, last);
    }
    if (token == JsonToken.VALUE_STRING) {
      return readText(parser.getString(), last);
    }
    Value scalar = values.next();
    return scalar.equals(last) ? last : scalar;
  }

  private Value readText(String given, Value last) {
    String text = this == VOLUME_NAME && given.startsWith(TOKEN_VOLUME) ? TOKEN_VOLUME : given;
    return last instanceof Value.Text seen && seen.value().equals(text)
        ? last
        : new Value.Text(text, false);
  }

  private Value readItems(JsonParser parser, ValueParser values, Value last) {
    List<Value> before = last.items();
    List<Value> items = new ArrayList<>(before.size());
    boolean same = last instanceof Value.Items;
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      Value old = items.size() < before.size() ? before.get(items.size()) : Value.ABSENT;
      Value item = read(parser, values, old);
      same &= item == old;
      items.add(item);
    }
    return same && items.size() == before.size() ? last : new Value.Items(items);
  }

  /** No map is made while the fields come as they did before, in name, order and value. */
  private Value readFields(JsonParser parser, ValueParser values, Value last) {
    Map<String, Value> before = last.fields();
    Iterator<Map.Entry<String, Value>> expected = before.entrySet().iterator();
    Map<String, Value> changed = null;
    int unchanged = 0;
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      Pruning inner = byField.getOrDefault(name, skipsOthers ? SKIP : KEEP);
      if (parser.nextToken() == JsonToken.VALUE_NULL || inner == SKIP) {
        parser.skipChildren();
        continue;
      }
      Map.Entry<String, Value> next = expected.hasNext() ? expected.next() : null;
      Value inTurn = next != null && next.getKey().equals(name) ? next.getValue() : null;
      Value field =
          inner.read(
              parser, values, inTurn != null ? inTurn : before.getOrDefault(name, Value.ABSENT));
      if (changed == null && field == inTurn) {
        unchanged++;
      } else {
        changed = changed != null ? changed : firstOf(before, unchanged);
        changed.put(name, field);
      }
    }
    if (changed == null && unchanged == before.size() && last instanceof Value.Fields) {
      return last;
    }
    return new Value.Fields(changed != null ? changed : firstOf(before, unchanged));
  }

  private static Map<String, Value> firstOf(Map<String, Value> fields, int count) {
    Map<String, Value> first = new LinkedHashMap<>();
    for (Map.Entry<String, Value> field : fields.entrySet()) {
      if (first.size() == count) {
        break;
      }
      first.put(field.getKey(), field.getValue());
    }
    return first;
  }
}
