package dev.preflight.report.render;

import java.util.Map;

/**
 * What the text report may do on its way out.
 *
 * @param width where lines wrap
 */
public record Terminal(boolean colour, int width) {
  /** For files and pipes, where a line is easier to search when it is whole. */
  public static final Terminal PLAIN = new Terminal(false, Integer.MAX_VALUE);

  private static final int USUAL_WIDTH = 100;
  private static final int LEAST_WIDTH = 40;

  /** Follows the NO_COLOR, FORCE_COLOR, TERM and COLUMNS conventions. */
  public static Terminal detect(boolean interactive, Map<String, String> environment) {
    String forced = environment.getOrDefault("FORCE_COLOR", "");
    boolean wanted =
        forced.isEmpty()
            ? interactive && !environment.getOrDefault("TERM", "dumb").equals("dumb")
            : !forced.equals("0");
    return new Terminal(
        wanted && environment.getOrDefault("NO_COLOR", "").isEmpty(),
        interactive ? width(environment.getOrDefault("COLUMNS", "")) : PLAIN.width);
  }

  private static int width(String columns) {
    return columns.matches("\\d{1,4}")
        ? Math.max(LEAST_WIDTH, Integer.parseInt(columns))
        : USUAL_WIDTH;
  }
}
