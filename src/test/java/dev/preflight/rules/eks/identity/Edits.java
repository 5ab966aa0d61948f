package dev.preflight.rules.eks.identity;

import dev.preflight.live.aws.AwsFacts;
import dev.preflight.testing.Case;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Edits that turn a fixture's plan into a variant. JSON is written with single quotes. */
public final class Edits {
  public static final String ACCOUNT = "arn:aws:iam::123456789012:";
  public static final String AWS_POLICY = "arn:aws:iam::aws:policy/";

  private Edits() {}

  public static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }

  /** The JSON string that holds this text. */
  public static String quoted(String text) {
    return JsonNodeFactory.instance.stringNode(text).toString();
  }

  /** The fixture with its own edit taken back. */
  public static Case unchanged(String fixture) {
    return Case.of(fixture)
        .editPlan(
            plan ->
                plan.path("resource_changes")
                    .forEach(
                        entry -> {
                          ObjectNode change = (ObjectNode) entry.get("change");
                          change.set("after", change.get("before").deepCopy());
                          change.putObject("after_unknown");
                          change.putArray("actions").add("no-op");
                          change.remove("replace_paths");
                        }));
  }

  public static Case delete(Case variant, String... addresses) {
    for (String address : addresses) {
      variant.actions(address, "delete").change(address).putNull("after");
    }
    return variant;
  }

  public static Case create(Case variant, String address, String after) {
    return variant.add(address, "null", json(after), "create");
  }

  public static Case existing(Case variant, String address, String values) {
    return variant.add(address, json(values), json(values), "no-op");
  }

  public static Case unknown(Case variant, String address, String attribute) {
    variant
        .after(address, "/" + attribute, "null")
        .change(address)
        .withObject("/after_unknown")
        .put(attribute, true);
    return variant;
  }

  /** As if the resources whose addresses match lived in another state. */
  public static Case without(Case variant, String addresses) {
    return variant.editPlan(
        plan -> {
          plan.remove("prior_state");
          plan.withArrayProperty("resource_changes")
              .removeIf(entry -> entry.path("address").asString().matches(addresses));
        });
  }

  public static Case withAws(Case variant, AwsFacts.Builder facts) {
    return variant.withFacts(known -> known.withAws(known.aws().merge(facts.build())));
  }
}
