package dev.preflight.rules;

import dev.preflight.io.Bundled;
import java.util.stream.Collectors;

/** A rule's page, {@code rules/<id>.md}: a title line, then a paragraph that sums it up. */
public record RulePage(String id, String markdown) {

  public static RulePage of(String id) {
    return new RulePage(id, Bundled.text("rules/" + id + ".md"));
  }

  public String summary() {
    return markdown
        .lines()
        .skip(1)
        .dropWhile(String::isBlank)
        .takeWhile(line -> !line.isBlank())
        .collect(Collectors.joining(" "));
  }
}
