package dev.preflight.model;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Wording that messages share. */
public final class Phrases {
  private static final int LONGEST_LIST = 6;

  private Phrases() {}

  /** "1 node", "2 nodes", "3 addresses". */
  public static String count(long number, String noun) {
    if (number == 1) {
      return "1 " + noun;
    }
    if (noun.endsWith("y") && !noun.endsWith("ay") && !noun.endsWith("ey")) {
      return number + " " + noun.substring(0, noun.length() - 1) + "ies";
    }
    return number
        + " "
        + noun
        + (noun.endsWith("s") || noun.endsWith("x") || noun.endsWith("ch") ? "es" : "s");
  }

  /** "a, b and c"; a long list ends in "and 12 more". */
  public static String list(Collection<?> items) {
    List<String> words = new ArrayList<>(items.stream().map(String::valueOf).toList());
    if (words.size() > LONGEST_LIST) {
      words = new ArrayList<>(words.subList(0, LONGEST_LIST - 1));
      words.add((items.size() - words.size()) + " more");
    }
    int last = words.size() - 1;
    return last < 1
        ? String.join("", words)
        : String.join(", ", words.subList(0, last)) + " and " + words.get(last);
  }

  /** So many lines at most, of which the last may be "and 12 more". */
  public static List<String> atMost(int most, List<String> lines) {
    return lines.size() <= most
        ? lines
        : Stream.concat(
                lines.stream().limit(most - 1),
                Stream.of("and " + (lines.size() - most + 1) + " more"))
            .toList();
  }

  public static String capitalized(String phrase) {
    return phrase.isEmpty() ? "" : Character.toUpperCase(phrase.charAt(0)) + phrase.substring(1);
  }

  public static String quoted(String name) {
    return '"' + name + '"';
  }

  /** "45 min", "2 h", "1 h 30 min". */
  public static String duration(Duration duration) {
    long minutes = (duration.toSeconds() + 59) / 60;
    if (minutes < 60) {
      return minutes + " min";
    }
    return minutes / 60 + " h" + (minutes % 60 == 0 ? "" : " " + minutes % 60 + " min");
  }
}
