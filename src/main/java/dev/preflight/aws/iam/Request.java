package dev.preflight.aws.iam;

import java.util.Map;
import java.util.Optional;

/**
 * A call to assume a role.
 *
 * @param principal its type and name, as {@link Statement#principal} spells them
 * @param context the condition keys whose values are known; "" for one that is not sent
 */
public record Request(String principal, String action, Map<String, String> context) {

  Optional<String> value(String key) {
    return entry(key).filter(value -> !value.isEmpty());
  }

  private Optional<String> entry(String key) {
    for (Map.Entry<String, String> entry : context.entrySet()) {
      if (entry.getKey().equalsIgnoreCase(key)) {
        return Optional.of(entry.getValue());
      }
    }
    return Optional.empty();
  }

  /**
   * Whether the key's value, or its absence, is known. AWS's own keys depend on the moment and the
   * network; any other key is a claim, and a token has none but those in the context.
   */
  boolean decides(String key) {
    boolean ofAws =
        key.regionMatches(true, 0, "aws:", 0, 4) || key.regionMatches(true, 0, "sts:", 0, 4);
    return !ofAws || entry(key).isPresent();
  }
}
