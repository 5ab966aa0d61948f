package dev.preflight.report.render;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes untrusted text into GitHub's Markdown, so that it reads the same and does nothing. */
final class Markdown {
  /** GitHub looks for mentions and issue numbers after it has undone escapes; this parts them. */
  private static final String WORD_JOINER = "&#8288;";

  private static final Pattern PUNCTUATION =
      Pattern.compile(
          String.join(
              "|",
              "[\\\\`*\\[\\]~$]",
              "(?<!\\p{Alnum})_|_(?!\\p{Alnum})",
              ":(?=//)|(?<=(?i:www))\\.",
              "^[-+=]|(?<=^\\d{1,9})[.)](?= |$)"));
  private static final Pattern REFERENCE = Pattern.compile("@|#(?=\\d)");
  private static final Pattern BACKTICKS = Pattern.compile("`+");

  private Markdown() {}

  /** For a paragraph, a heading or a list item. */
  static String text(String text) {
    return String.join("", Prose.parts(Escape.line(text).strip(), Markdown::words, Markdown::code));
  }

  private static String words(String text) {
    String escaped = PUNCTUATION.matcher(text).replaceAll("\\\\$0");
    escaped = escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    escaped = REFERENCE.matcher(escaped).replaceAll("$0" + WORD_JOINER).replace("|", "&#124;");
    return escaped.startsWith("#") ? "\\" + escaped : escaped;
  }

  /** A code span. Not for table cells, which a bar would end even inside one. */
  static String code(String text) {
    String safe = Escape.line(text);
    int longest = longestRun(safe);
    String ticks = "`".repeat(longest + 1);
    return longest == 0 && !safe.isEmpty()
        ? ticks + safe + ticks
        : ticks + " " + safe + " " + ticks;
  }

  /** A fenced block that nothing inside it can close. */
  static String block(String language, List<String> lines) {
    List<String> block = new ArrayList<>(Escape.shown(lines).stream().map(Escape::line).toList());
    String fence = "`".repeat(Math.max(3, longestRun(String.join("\n", block)) + 1));
    block.add(0, fence + language);
    block.add(fence);
    return String.join("\n", block);
  }

  /** The first row is the heading. */
  static String table(List<List<String>> rows) {
    List<String> lines = new ArrayList<>(rows.stream().map(Markdown::row).toList());
    lines.add(1, "|" + "---|".repeat(rows.get(0).size()));
    return String.join("\n", lines);
  }

  private static String row(List<String> cells) {
    return cells.stream()
        .map(cell -> words(Escape.line(cell)))
        .collect(Collectors.joining(" | ", "| ", " |"));
  }

  private static int longestRun(String text) {
    return BACKTICKS
        .matcher(text)
        .results()
        .mapToInt(run -> run.end() - run.start())
        .max()
        .orElse(0);
  }
}
