package dev.preflight.model.change;

import dev.preflight.io.json.Value;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The keys on which one resource's attribute is joined to another resource. */
public final class Identifiers {
  private static final int LONGEST = 512;
  private static final Pattern GENERATED = Pattern.compile("[a-z-]+-[0-9a-f]{3,}|[0-9a-f-]{36}");

  /**
   * Things that go by a name. It counts only under an attribute that says what it is the name of.
   */
  private static final List<String> NAMED =
      List.of(
          "role",
          "instance_profile",
          "launch_template",
          "launch_configuration",
          "autoscaling_group",
          "placement_group",
          "route_table",
          "security_group",
          "virtual_network",
          "resource_group",
          "cluster",
          "key");

  private Identifiers() {}

  /** The keys that a resource answers to. */
  public static Stream<String> of(Resource resource) {
    String type = resource.type().replace("key_pair", "key");
    Stream<String> names =
        NAMED.stream()
            .filter(type::endsWith)
            .flatMap(kind -> namesOf(resource).map(name -> kind + ":" + name));
    Value present = resource.data() ? resource.after() : resource.before();
    List<String> ids =
        type.endsWith("_identity")
            ? List.of("id", "principal_id", "client_id")
            : List.of("id", "arn", "versionless_id");
    return Stream.concat(
        ids.stream()
            .flatMap(it -> present.get(it).text().stream())
            .map(id -> id.toLowerCase(Locale.ROOT))
            .filter(Identifiers::isUnique),
        names);
  }

  private static Stream<String> namesOf(Resource resource) {
    return Stream.of("name", "key_name")
        .flatMap(
            it -> resource.before().get(it).text().or(resource.after().get(it)::text).stream());
  }

  /** The keys in an attribute, however deep. */
  public static Stream<String> in(String path, Value value) {
    Stream.Builder<String> keys = Stream.builder();
    each(path, value, keys);
    return keys.build();
  }

  /** With loops and no streams, since it visits most values of a plan. */
  static void each(String path, Value value, Consumer<String> keys) {
    if (value instanceof Value.Text text) {
      each(path, text.value(), keys);
      return;
    }
    for (Value item : value.items()) {
      each(path, item, keys);
    }
    value.fields().forEach((name, field) -> each(path + "." + name, field, keys));
  }

  static void each(String path, String text, Consumer<String> keys) {
    if (text.isEmpty() || text.length() > LONGEST) {
      return;
    }
    String id = text.toLowerCase(Locale.ROOT);
    if (id.startsWith("arn:") && id.contains(":role/")) {
      keys.accept(id);
      keys.accept("role:" + text.substring(text.lastIndexOf('/') + 1));
    } else if (id.contains("/subnets/")) {
      keys.accept(id);
      keys.accept(id.substring(0, id.indexOf("/subnets/")));
    } else {
      if (isUnique(id)) {
        keys.accept(id);
      }
      for (String kind : NAMED) {
        if (path.contains(kind)) {
          keys.accept(kind + ":" + text);
        }
      }
    }
  }

  private static boolean isUnique(String id) {
    return id.startsWith("arn:")
        || id.startsWith("/subscriptions/")
        || id.startsWith("alias/")
        || (id.startsWith("https://") && id.contains(".vault."))
        || (id.indexOf('-') >= 0 && GENERATED.matcher(id).matches());
  }
}
