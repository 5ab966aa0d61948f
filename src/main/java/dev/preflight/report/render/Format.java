package dev.preflight.report.render;

import dev.preflight.report.Report;

/** The forms that a report can take. */
public enum Format {
  TEXT,
  JSON,
  MARKDOWN,
  HTML,
  SARIF,
  JUNIT,
  GITHUB;

  public String render(Report report, Terminal terminal) {
    return JsonReport.render(report);
  }

  /** For {@code preflight runbook}, which takes TEXT and MARKDOWN. */
  public String renderRunbook(Report report, Terminal terminal) {
    return JsonReport.render(report);
  }

  public boolean hasRunbook() {
    return this == TEXT || this == MARKDOWN || this == HTML;
  }
}
