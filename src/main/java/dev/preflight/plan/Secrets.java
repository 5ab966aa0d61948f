package dev.preflight.plan;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** Every value that is sensitive anywhere in a plan. Terraform's own masks miss the copies. */
public final class Secrets {
  public static final String MASK = "(sensitive)";

  /** A shorter secret is masked only as a whole word, or "1" would garble every figure. */
  private static final int UNMISTAKABLE_LENGTH = 6;

  private final List<String> longestFirst;

  public Secrets(Collection<String> values) {
    longestFirst =
        values.stream()
            .map(String::strip)
            .filter(value -> !value.isEmpty())
            .distinct()
            .sorted(Comparator.comparing(String::length).reversed())
            .toList();
  }

  public boolean isEmpty() {
    return longestFirst.isEmpty();
  }

  public String mask(String text) {
    String masked = text;
    for (String secret : longestFirst) {
      if (secret.length() >= UNMISTAKABLE_LENGTH) {
        masked = masked.replace(secret, MASK);
      } else if (masked.contains(secret)) {
        masked =
            masked.replaceAll("(?<![\\w.-])" + Pattern.quote(secret) + "(?![\\w-]|\\.\\w)", MASK);
      }
    }
    return masked;
  }
}
