package dev.preflight.report.render;

import java.util.List;

/** Keeps text from a plan or a cluster from acting on a terminal, a CI runner or a reader's eye. */
public final class Escape {
  private Escape() {}

  /**
   * One line that is safe to print. GitHub's runner obeys {@code ::} at the start of a line and
   * {@code ##[} anywhere in it, and Azure Pipelines obeys {@code ##vso[}.
   */
  public static String line(String text) {
    String safe = visible(text).replace("##[", "## [").replace("##vso[", "## vso[");
    int start = 0;
    while (start < safe.length() && Character.isSpaceChar(safe.charAt(start))) {
      start++;
    }
    return safe.startsWith("::", start) ? safe.replaceFirst("::", ": :") : safe;
  }

  /** A patch for a file with CRLF keeps its carriage returns, which are not for the eye. */
  static List<String> shown(List<String> code) {
    return code.stream().map(line -> line.replaceFirst("\r$", "")).toList();
  }

  /** Spells out control characters, those that reorder or hide text, and those that XML forbids. */
  static String visible(String text) {
    if (isPlainAscii(text)) {
      return text;
    }
    StringBuilder out = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      i += Character.charCount(c);
      if (c == '\t') {
        out.append(' ');
      } else if (c == '\n') {
        out.append("\\n");
      } else if (isHidden(c)) {
        out.append("\\u{").append(Integer.toHexString(c)).append('}');
      } else {
        out.appendCodePoint(c);
      }
    }
    return out.toString();
  }

  private static boolean isPlainAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }

  static boolean isHidden(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> c == 0xFFFE || c == 0xFFFF;
    };
  }

  /** At most {@code limit} characters, the last an ellipsis if any were dropped. */
  static String shorten(String text, int limit) {
    if (text.length() <= limit) {
      return text;
    }
    int end = Character.isHighSurrogate(text.charAt(limit - 2)) ? limit - 2 : limit - 1;
    return text.substring(0, end) + "…";
  }
}
