package dev.preflight.testing;

import tools.jackson.databind.node.ObjectNode;

/** Whole-resource edits to a {@link Case}, shaped as Terraform would write them. */
public final class Edits {
  private Edits() {}

  public static Case delete(Case variant, String... addresses) {
    for (String address : addresses) {
      variant
          .actions(address, "delete")
          .change(address)
          .putNull("after")
          .putObject("after_unknown");
    }
    return variant;
  }

  public static Case keep(Case variant, String... addresses) {
    for (String address : addresses) {
      ObjectNode change = variant.actions(address, "no-op").change(address);
      change.set("after", change.get("before").deepCopy()).putObject("after_unknown");
      change.remove("replace_paths");
    }
    return variant;
  }

  /** Destroys it and makes it again; its id and these attributes become unknown. */
  public static Case replace(Case variant, String address, String... unknown) {
    return unknown(
        unknown(variant.actions(address, "delete", "create"), address, "id"), address, unknown);
  }

  public static Case create(Case variant, String address, String after, String... unknown) {
    return unknown(
        unknown(variant.add(address, "null", after, "create"), address, "id"), address, unknown);
  }

  public static Case standing(Case variant, String address, String values) {
    return variant.add(address, values, values, "no-op");
  }

  /** Marks top-level attributes as known only after apply. */
  public static Case unknown(Case variant, String address, String... attributes) {
    ObjectNode change = variant.change(address);
    for (String attribute : attributes) {
      change.withObjectProperty("after").remove(attribute);
      change.withObjectProperty("after_unknown").put(attribute, true);
    }
    return change.at("/actions/0").asString().equals("no-op")
        ? variant.actions(address, "update")
        : variant;
  }

  public static String id(Case variant, String address) {
    return variant.change(address).at("/before/id").asString();
  }

  /** JSON written with single quotes, and with {@code %s} for each argument. */
  public static String json(String singleQuoted, Object... arguments) {
    return singleQuoted.replace('\'', '"').formatted(arguments);
  }
}
