package dev.preflight.aws.iam;

/** IAM's wildcards: {@code *} is any run of characters and {@code ?} is exactly one. */
final class Glob {
  private Glob() {}

  static boolean isLiteral(String pattern) {
    return pattern.indexOf('*') < 0 && pattern.indexOf('?') < 0;
  }

  /**
   * Whether the pattern matches all that {@code text} stands for. The text may be a pattern too: a
   * star in it is covered by nothing but a star.
   */
  static boolean covers(String pattern, String text) {
    if (pattern.equals(text)) {
      return true;
    }
    int at = 0;
    int star = -1;
    int resume = 0;
    for (int i = 0; i < text.length(); ) {
      if (at < pattern.length() && pattern.charAt(at) == '*') {
        star = at++;
        resume = i;
      } else if (at < pattern.length() && coversOne(pattern.charAt(at), text.charAt(i))) {
        at++;
        i++;
      } else if (star >= 0) {
        at = star + 1;
        i = ++resume;
      } else {
        return false;
      }
    }
    return pattern.substring(at).chars().allMatch(rest -> rest == '*');
  }

  private static boolean coversOne(char pattern, char text) {
    return pattern == text || (pattern == '?' && text != '*');
  }

  /** Whether some text matches both patterns. */
  static boolean overlap(String first, String second) {
    // reached[j]: some text takes the first pattern to i and the second to j.
    boolean[] reached = new boolean[second.length() + 1];
    reached[0] = true;
    for (int i = 0; ; i++) {
      boolean ended = i == first.length();
      boolean firstStar = !ended && first.charAt(i) == '*';
      boolean[] next = new boolean[reached.length];
      for (int j = 0; j < reached.length; j++) {
        boolean more = j < second.length();
        if (reached[j] && (firstStar || (more && second.charAt(j) == '*'))) {
          next[j] = true;
          if (more) {
            reached[j + 1] = true;
          }
        } else if (reached[j] && more && !ended && agree(first.charAt(i), second.charAt(j))) {
          next[j + 1] = true;
        }
      }
      if (ended) {
        return reached[second.length()];
      }
      reached = next;
    }
  }

  private static boolean agree(char first, char second) {
    return first == second || first == '?' || second == '?';
  }
}
