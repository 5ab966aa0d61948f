package dev.preflight.terraform.plan;

import dev.preflight.io.json.Value;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Makes a {@link Resource} of an entry of the plan. One that cannot be read refuses the plan. */
final class Entries {
  private static final int MAX_QUOTED_CHARS = 300;

  private final SecretFinder secrets;
  private final PlanErrors refusals;

  Entries(SecretFinder secrets, PlanErrors refusals) {
    this.secrets = secrets;
    this.refusals = refusals;
  }

  /** Empty for what is not infrastructure, such as an ephemeral resource. */
  Optional<Resource> change(Value entry) {
    if (isText(entry, "mode", "ephemeral")) {
      return Optional.empty();
    }
    if (!(entry.get("address") instanceof Value.Text text) || text.value().isEmpty()) {
      throw refusals.because("has an entry in resource_changes without a resource address");
    }
    ResourceAddress address = new ResourceAddress(text.value());
    String type = type(entry, address);
    if (entry.get("type") instanceof Value.Text stated && !stated.value().equals(type)) {
      throw refusals.because(
          "has an entry whose type does not match its resource address, " + quoted(address));
    }
    Value change = entry.get("change");
    Action action = action(entry, address);
    Value before = secrets.conceal(type, change.get("before"), change.get("before_sensitive"));
    // The parser skips an after that only repeats before, whose own mask may still mark more.
    Value stated =
        change.get(
            action == Action.NO_OP && change.get("after") == Value.ABSENT ? "before" : "after");
    Value planned = Masks.unknown(stated, change.get("after_unknown"));
    Value after = secrets.conceal(type, planned, change.get("after_sensitive"));
    if (action == Action.UPDATE || action.destroys()) {
      require(before instanceof Value.Fields, address, "before");
    }
    if (action == Action.UPDATE || action.creates()) {
      require(after instanceof Value.Fields || after.isUnknown(), address, "after");
    }
    boolean stays = action == Action.FORGET || (action == Action.NO_OP && before != Value.ABSENT);
    return Optional.of(resource(entry, address, type, action, before, stays ? before : after));
  }

  /** A resource of the prior state. */
  Resource unplanned(Value entry) {
    ResourceAddress address = new ResourceAddress(entry.get("address").text().orElse(""));
    String type = type(entry, address);
    Value values = secrets.conceal(type, entry.get("values"), entry.get("sensitive_values"));
    return resource(entry, address, type, Action.UNPLANNED, values, values);
  }

  private Action action(Value entry, ResourceAddress address) {
    Value actions = entry.path("change.actions");
    List<String> verbs = actions.texts();
    Optional<Action> action =
        verbs.size() == actions.items().size() ? Action.of(verbs) : Optional.empty();
    if (action.isPresent() || isData(entry, address)) {
      return action.orElse(Action.READ);
    }
    boolean named = !verbs.isEmpty() && verbs.stream().allMatch(it -> it.matches("[a-z-]{1,12}"));
    throw refusals.because(
        "has "
            + (named ? "the action " + verbs + ", which preflight does not know," : "no action")
            + " for "
            + quoted(address)
            + ", so what apply does to it cannot be told");
  }

  private void require(boolean present, ResourceAddress address, String side) {
    if (!present) {
      throw refusals.because("lacks the \"" + side + "\" values of " + quoted(address));
    }
  }

  private String quoted(ResourceAddress address) {
    String text = secrets.secrets(List.of()).mask(address.text()).replaceAll("\\p{Cc}", " ");
    return text.substring(0, Math.min(text.length(), MAX_QUOTED_CHARS));
  }

  private static Resource resource(
      Value entry, ResourceAddress address, String type, Action action, Value before, Value after) {
    return new Resource(
        address,
        isData(entry, address),
        type,
        action,
        before,
        after,
        replacePaths(entry.get("change").get("replace_paths")),
        entry.get("action_reason").text(),
        isDeposed(entry.get("deposed")) || isDeposed(entry.get("deposed_key")));
  }

  private static boolean isDeposed(Value key) {
    return !key.isUnset() && !key.isFalse();
  }

  /** The address repeats the type and the mode, so an entry that lacks them is still seen. */
  private static String type(Value entry, ResourceAddress address) {
    if (entry.get("type") instanceof Value.Text type
        && address.text().contains(type.value() + ".")
        && !type.value().isEmpty()) {
      return type.value();
    }
    List<ResourceAddress.Step> steps = address.steps();
    return steps.get(Math.max(0, steps.size() - 2)).name();
  }

  private static boolean isData(Value entry, ResourceAddress address) {
    return !isText(entry, "mode", "managed")
        && (isText(entry, "mode", "data") || address.block().startsWith("data."));
  }

  private static boolean isText(Value entry, String field, String expected) {
    return entry.get(field) instanceof Value.Text text && text.value().equals(expected);
  }

  private static List<String> replacePaths(Value paths) {
    return paths.isUnset() ? List.of() : paths.items().stream().map(Entries::dotted).toList();
  }

  private static String dotted(Value path) {
    return path.items().stream()
        .filter(Value.Text.class::isInstance)
        .flatMap(step -> step.text().stream())
        .collect(Collectors.joining("."));
  }
}
