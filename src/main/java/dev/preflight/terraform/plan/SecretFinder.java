package dev.preflight.terraform.plan;

import dev.preflight.io.json.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Knows the places in a plan that mark a value as sensitive, and collects what is there. */
final class SecretFinder {
  /** Provider credentials written as constants, which no mask covers. */
  private static final List<String> CREDENTIALS =
      List.of("secret", "secret_key", "password", "token", "client_key");

  /** The parser's thread and the one that makes the resources both add to it. */
  private final Set<String> found = ConcurrentHashMap.newKeySet();

  /** The values of sensitive variables. */
  private final Set<String> declared = new HashSet<>();

  Secrets secrets(List<Resource> resources) {
    found.addAll(declared);
    Coincidences coincidences = new Coincidences(found, declared, resources);
    return new Secrets(found.stream().filter(it -> !coincidences.includes(it.strip())).toList());
  }

  /** A resource's values, with those that the mask covers marked as sensitive. */
  Value conceal(String type, Value values, Value mask) {
    // The provider marks every SSM value sensitive, even AWS's public AMI ids and releases.
    boolean published =
        type.equals("aws_ssm_parameter")
            && values.get("name").text().orElse("").startsWith("/aws/service/");
    Value marked = published ? values : Masks.sensitive(values, mask, found::add);
    // The AWS provider copies tags to tags_all without their marks.
    return mask.get("tags").isUnset() || marked.get("tags_all").isUnset()
        ? marked
        : Masks.sensitive(marked, new Value.Fields(Map.of("tags_all", mask.get("tags"))), it -> {});
  }

  /** An entry shaped like a resource change that is not itself planned: drift, or a deferral. */
  void inEntry(Value entry) {
    inChange(entry.get("type").text().orElse(""), entry.get("change"));
  }

  void inOutputChanges(Value changes) {
    changes.fields().values().forEach(change -> inChange("", change));
  }

  void inStateOutputs(Value outputs) {
    outputs.fields().values().forEach(output -> ifMarked(output, output.get("value"), found));
  }

  void inConfiguration(Value configuration, Value variables) {
    Value root = configuration.get("root_module");
    root.get("variables")
        .fields()
        .forEach(
            (name, declaration) ->
                ifMarked(declaration, variables.get(name).get("value"), declared));
    inModule(root, Value.ABSENT);
    configuration.get("provider_config").fields().values().forEach(this::inProvider);
  }

  private void inChange(String type, Value change) {
    conceal(type, change.get("before"), change.get("before_sensitive"));
    conceal(type, change.get("after"), change.get("after_sensitive"));
  }

  private void inModule(Value module, Value arguments) {
    module
        .get("variables")
        .fields()
        .forEach(
            (name, declaration) -> {
              ifMarked(declaration, declaration.get("default"), declared);
              ifMarked(declaration, arguments.get(name).get("constant_value"), declared);
            });
    for (Value output : module.get("outputs").fields().values()) {
      ifMarked(output, output.get("expression").get("constant_value"), found);
    }
    for (Value call : module.get("module_calls").fields().values()) {
      inModule(call.get("module"), call.get("expressions"));
    }
  }

  private void inProvider(Value settings) {
    settings.items().forEach(this::inProvider);
    settings
        .fields()
        .forEach(
            (name, setting) -> {
              if (CREDENTIALS.stream().anyMatch(name::endsWith)) {
                Optional<String> constant = setting.get("constant_value").text();
                constant.filter(SecretFinder::isRealCredential).ifPresent(found::add);
              }
              inProvider(setting);
            });
  }

  /** Mocks take "test" for a key, and masking that word would garble names. */
  private static boolean isRealCredential(String value) {
    return value.length() >= 12;
  }

  private static void ifMarked(Value holder, Value value, Set<String> into) {
    if (holder.get("sensitive").isTrue()) {
      Masks.conceal(value, into::add);
    }
  }
}
