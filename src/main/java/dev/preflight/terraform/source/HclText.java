package dev.preflight.terraform.source;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Where each argument and block of a file starts and ends, which hcl4j does not tell, and the
 * file's text with one of them changed. All else stays as it is, laid out as by terraform fmt.
 */
final class HclText {
  private static final int MAX_DEPTH = 100;
  private static final Pattern HEREDOC = Pattern.compile("<<-?([\\w-]++)[ \\t\\r]*+\\n");
  private static final Pattern KEY = Pattern.compile("\"[^\"]*\"|[\\w-]+");

  /**
   * An argument, a pair of an object, or a block.
   *
   * @param key without quotes; a block's type and labels are joined by dots
   * @param value where the expression starts, or a block's opening brace
   */
  record Entry(String key, int start, int value, int end, Optional<Body> block) {}

  /** What stands between the braces at {@code open} and {@code close}. */
  record Body(int open, int close, List<Entry> entries) {
    Optional<Entry> get(String key) {
      return entries.stream().filter(entry -> entry.key().equals(key)).findFirst();
    }
  }

  private final String text;
  private final boolean json;
  private final String newline;
  private final List<Entry> entries = new ArrayList<>();
  private final List<Body> bodies = new ArrayList<>();
  private final Set<Integer> heredocLines = new HashSet<>();
  private final int[] breaks;
  private final Body top;
  private int at;
  private int depth;

  HclText(String text) {
    this(text, false);
  }

  HclText(String text, boolean json) {
    this.text = text;
    this.json = json;
    newline = text.contains("\r\n") ? "\r\n" : "\n";
    breaks = IntStream.range(0, text.length()).filter(i -> text.charAt(i) == '\n').toArray();
    at = text.startsWith("\uFEFF") ? 1 : 0;
    top = body(-1);
  }

  boolean isJson() {
    return json;
  }

  /** A nested block's body. JSON writes it as an object, or as a list of one. */
  Optional<Body> inside(Entry entry) {
    List<Body> within =
        bodies.stream()
            .filter(it -> json && entry.value() <= it.open() && it.open() < entry.end())
            .toList();
    // A body ends after those that it holds.
    return within.stream()
        .reduce((earlier, last) -> last)
        .filter(last -> within.stream().allMatch(it -> it.open() >= last.open()))
        .or(entry::block);
  }

  List<Entry> entriesOn(int line) {
    return entries.stream().filter(entry -> lineOf(entry.start()) == line).toList();
  }

  List<Body> bodiesOn(int line) {
    return bodies.stream().filter(body -> body.open() >= 0 && lineOf(body.open()) == line).toList();
  }

  /** The outermost body that opens on a line. */
  Optional<Body> blockOn(int line) {
    return bodiesOn(line).stream().reduce((inner, outer) -> outer);
  }

  /** Whether the offset is in the block that starts on a line. */
  boolean isInBlockOn(int line, int offset) {
    return bodiesOn(line).stream().anyMatch(body -> body.open() <= offset && offset < body.close());
  }

  boolean isInHeredoc(int line) {
    return heredocLines.contains(line);
  }

  String valueOf(Entry entry) {
    return text.substring(entry.value(), entry.end());
  }

  /** The value as an expression that another may hold. */
  String codeOf(Entry entry) {
    return json ? JsonSyntax.code(valueOf(entry)) : valueOf(entry);
  }

  String withValue(Entry entry, String code) {
    return splice(entry.value(), entry.end(), json ? JsonSyntax.of(code) : code);
  }

  /** Adds an argument to the longest run of one-line arguments, and lines the run up again. */
  String withArgument(Body body, String name, String code) {
    if (json) {
      String member = HclLiteral.jsonString(name) + ": " + JsonSyntax.of(code);
      return body.entries().isEmpty()
          ? splice(body.open() + 1, body.open() + 1, member)
          : withMemberBefore(body.entries().get(body.entries().size() - 1), member);
    }
    String key = HclLiteral.key(name);
    List<Entry> longest = List.of();
    List<Entry> run = new ArrayList<>();
    for (Entry entry : body.entries()) {
      boolean plain =
          entry.block().isEmpty()
              && hasOwnLines(entry)
              && lineOf(entry.start()) == lineOf(entry.end());
      if (!plain
          || (!run.isEmpty()
              && lineOf(run.get(run.size() - 1).end()) + 1 != lineOf(entry.start()))) {
        run = new ArrayList<>();
      }
      if (plain) {
        run.add(entry);
        longest = run.size() > longest.size() ? run : longest;
      }
    }
    if (longest.isEmpty()) {
      return withLines(body, List.of(key + " = " + code));
    }
    int width =
        Math.max(key.length(), longest.stream().mapToInt(it -> keyOf(it).length()).max().orElse(0));
    String indent = indentOf(longest.get(0).start());
    StringBuilder lines = new StringBuilder();
    for (Entry entry : longest) {
      lines
          .append(indent)
          .append(padded(keyOf(entry), width))
          .append(text, entry.value(), lineEnd(entry.end()));
    }
    lines.append(indent).append(padded(key, width)).append(code).append(newline);
    return splice(
        lineStart(longest.get(0).start()),
        lineEnd(longest.get(longest.size() - 1).end()),
        lines.toString());
  }

  /** After the last member, it would change that one's line too, for the comma. */
  private String withMemberBefore(Entry next, String member) {
    String gap = hasOwnLines(next) ? newline + indentOf(next.start()) : " ";
    return splice(next.start(), next.start(), member + "," + gap);
  }

  /** Adds lines at the end of a body. One that is written on a single line is opened up. */
  String withLines(Body body, List<String> lines) {
    if (lines.isEmpty()) {
      return text;
    }
    String outer = indentOf(body.open());
    String added =
        lines.stream().map(line -> outer + "  " + line + newline).collect(Collectors.joining());
    if (text.substring(lineStart(body.close()), body.close()).isBlank()) {
      int close = lineStart(body.close());
      return splice(close, close, (body.entries().isEmpty() ? "" : newline) + added);
    }
    String held = text.substring(body.open() + 1, body.close()).strip();
    String kept = held.isEmpty() ? "" : outer + "  " + held + newline + newline;
    return splice(body.open() + 1, body.close(), newline + kept + added + outer);
  }

  /** Adds a top-level block before the one that starts on a line, and before its comment. */
  String withBlockBefore(int line, List<String> block) {
    int start = commentStart(line == 1 ? top.entries().get(0).start() : breaks[line - 2] + 1);
    return splice(start, start, String.join(newline, block) + newline + newline);
  }

  /** Repeats an entry under another name: an object's key, or a block's last label. */
  String withCopy(Entry entry, String name) {
    if (json) {
      return withMemberBefore(entry, HclLiteral.jsonString(name) + ": " + valueOf(entry));
    }
    String head =
        entry.block().isPresent()
            ? text.substring(entry.start(), entry.value())
                .replaceFirst(
                    "\"?[\\w-]+\"?(?=\\s*$)", Matcher.quoteReplacement(HclLiteral.quoted(name)))
            : HclLiteral.key(name) + " = ";
    String copy = head + valueOf(entry);
    if (!hasOwnLines(entry)) {
      return splice(entry.end(), entry.end(), ", " + copy);
    }
    int end = lineEnd(entry.end());
    String gap = (text.charAt(end - 1) == '\n' ? "" : newline) + newline;
    return splice(end, end, gap + indentOf(entry.start()) + copy + newline);
  }

  /** Repeats a nested block after its parent, under a header, less some arguments and plus one. */
  String withLifted(
      Entry parent, Entry nested, String header, List<String> leftOut, String key, String code) {
    String indent = indentOf(nested.start());
    HclText block =
        new HclText(header + " " + valueOf(nested).replace("\n" + indent, "\n") + newline);
    for (String name : leftOut) {
      Optional<Entry> entry = block.firstBlock().get(name);
      block = entry.isPresent() ? new HclText(block.without(entry.get())) : block;
    }
    int end = lineEnd(parent.end());
    return splice(end, end, newline + block.withArgument(block.firstBlock(), key, code));
  }

  private Body firstBlock() {
    return top.entries().get(0).block().orElseThrow();
  }

  /** Takes an entry out, with the comment above it and one of the blank lines around it. */
  String without(Entry entry) {
    if (json && !text.substring(entry.end()).stripLeading().startsWith(",")) {
      return text.substring(0, entry.start()).stripTrailing().replaceFirst(",$", "")
          + text.substring(entry.end());
    } else if (!hasOwnLines(entry)) {
      return text.substring(0, entry.start())
          + text.substring(entry.end()).replaceFirst("^[ \\t]*,?[ \\t]*", "");
    }
    int start = commentStart(entry.start());
    int end = lineEnd(entry.end());
    if (end < text.length() && text.substring(end, lineEnd(end)).isBlank()) {
      end = lineEnd(end);
    } else if (start > 0 && text.substring(lineStart(start - 1), start).isBlank()) {
      start = lineStart(start - 1);
    }
    return splice(start, end, "");
  }

  private int commentStart(int offset) {
    int start = lineStart(offset);
    while (start > 0 && text.substring(lineStart(start - 1), start).strip().matches("(#|//).*")) {
      start = lineStart(start - 1);
    }
    return start;
  }

  private boolean hasOwnLines(Entry entry) {
    return text.substring(lineStart(entry.start()), entry.start()).isBlank()
        && text.substring(entry.end(), lineEnd(entry.end())).strip().matches(",?\\s*((#|//).*)?");
  }

  private String keyOf(Entry entry) {
    return text.substring(entry.start(), entry.value()).replaceFirst("\\s*[=:]\\s*$", "");
  }

  private static String padded(String key, int width) {
    return key + " ".repeat(width - key.length()) + " = ";
  }

  private String indentOf(int offset) {
    String line = text.substring(lineStart(offset), offset);
    return line.substring(0, line.length() - line.stripLeading().length());
  }

  private String splice(int from, int to, String code) {
    return text.substring(0, from) + code + text.substring(to);
  }

  private int lineOf(int offset) {
    int found = Arrays.binarySearch(breaks, offset);
    return (found < 0 ? -found - 1 : found) + 1;
  }

  private int lineStart(int offset) {
    return Math.max(text.lastIndexOf('\n', offset - 1) + 1, text.startsWith("\uFEFF") ? 1 : 0);
  }

  /** Just past the line feed. */
  private int lineEnd(int offset) {
    int end = text.indexOf('\n', offset);
    return end < 0 ? text.length() : end + 1;
  }

  private Body body(int open) {
    List<Entry> found = new ArrayList<>();
    while (!isAt("}")) {
      int start = at;
      if (isAt(", \t\r\n") || isComment()) {
        skipToken();
        continue;
      }
      skipUntil("={:\n}");
      String head = text.substring(start, at).strip();
      String key = head.replace("\"", "");
      if (text.startsWith("{", at)) {
        int brace = at;
        skipToken();
        found.add(
            new Entry(
                key.replaceAll("\\s+", "."),
                start,
                brace,
                at,
                Optional.of(bodies.get(bodies.size() - 1))));
      } else if (text.startsWith("=", at) || text.startsWith(":", at)) {
        do {
          at++;
        } while (text.startsWith(" ", at) || text.startsWith("\t", at));
        int value = at;
        int end = skipUntil(",\n}");
        if (KEY.matcher(head).matches()) {
          found.add(new Entry(key, start, value, end, Optional.empty()));
        }
      }
    }
    Body body = new Body(open, at, found);
    at = Math.min(at + 1, text.length());
    entries.addAll(found);
    bodies.add(body);
    return body;
  }

  /** Gives the end of the last token that is neither space nor a comment. */
  private int skipUntil(String stops) {
    int end = at;
    while (!isAt(stops)) {
      boolean code = !isAt(" \t\r") && !isComment();
      skipToken();
      end = code ? at : end;
    }
    return end;
  }

  private void skipToken() {
    Matcher heredoc =
        text.startsWith("<<", at) ? HEREDOC.matcher(text).region(at, text.length()) : null;
    if (++depth > MAX_DEPTH) {
      at = text.length();
      bodies.add(new Body(at, at, List.of()));
    } else if (text.startsWith("/*", at)) {
      int end = text.indexOf("*/", at + 2);
      at = end < 0 ? text.length() : end + 2;
    } else if (isComment()) {
      at = text.indexOf('\n', at) < 0 ? text.length() : text.indexOf('\n', at);
    } else if (heredoc != null && heredoc.lookingAt()) {
      for (at = heredoc.end();
          at < text.length() && !text.substring(at, lineEnd(at)).strip().equals(heredoc.group(1));
          at = lineEnd(at)) {
        heredocLines.add(lineOf(at));
      }
      at += text.substring(at, lineEnd(at)).stripTrailing().length();
    } else {
      switch (text.charAt(at++)) {
        case '"' -> skipString();
        case '(' -> skipPast(")");
        case '[' -> skipPast("]");
        case '{' -> body(at - 1);
        default -> {}
      }
    }
    depth--;
  }

  private void skipString() {
    while (!isAt("\"\n")) {
      if (text.startsWith("$${", at) || text.startsWith("%%{", at)) {
        at += 3;
      } else if (!json && (text.startsWith("${", at) || text.startsWith("%{", at))) {
        at += 2;
        skipPast("}");
      } else {
        at = Math.min(text.length(), at + (isAt("\\") ? 2 : 1));
      }
    }
    at = Math.min(text.length(), at + 1);
  }

  private void skipPast(String closer) {
    skipUntil(closer);
    at = Math.min(text.length(), at + 1);
  }

  private boolean isComment() {
    return text.startsWith("#", at) || text.startsWith("//", at) || text.startsWith("/*", at);
  }

  /** The end of the text stands for any character. */
  private boolean isAt(String characters) {
    return at >= text.length() || characters.indexOf(text.charAt(at)) >= 0;
  }
}
