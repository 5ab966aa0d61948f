package dev.preflight.report.render;

import dev.preflight.report.PlanReports;
import dev.preflight.report.Report;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Set;

/** The forms that a report can take. */
public enum Format {
  TEXT,
  JSON,
  MARKDOWN,
  HTML,
  SARIF,
  JUNIT,
  GITHUB;

  public void write(Report report, Terminal terminal, PrintWriter out) {
    switch (this) {
      case TEXT -> out.print(new TextReport(report, terminal).render());
      case JSON -> JsonReport.write(report, out);
      case MARKDOWN -> out.print(new MarkdownReport(report).render());
      case HTML -> out.print(HtmlReport.render(report));
      case SARIF -> new SarifReport(report).write(out);
      case JUNIT -> out.print(JUnitReport.render(report));
      case GITHUB -> out.print(Annotations.render(report));
    }
  }

  public String render(Report report, Terminal terminal) {
    StringWriter text = new StringWriter();
    write(report, terminal, new PrintWriter(text));
    return text.toString();
  }

  public boolean hasRunbook() {
    return this == TEXT || this == MARKDOWN || this == HTML;
  }

  public String renderRunbook(Report report, Terminal terminal) {
    return switch (this) {
      case TEXT -> new TextRunbook(terminal).render(report);
      case MARKDOWN -> MarkdownRunbook.render(report);
      case HTML -> HtmlReport.renderRunbook(report);
      case JSON, SARIF, JUNIT, GITHUB ->
          throw new IllegalArgumentException(this + " has no runbook");
    };
  }

  /** What {@link #render} shows beyond the findings and the groups. */
  public Set<PlanReports.Extra> extras() {
    return switch (this) {
      case HTML -> Set.of(PlanReports.Extra.PICTURES, PlanReports.Extra.RUNBOOK);
      case MARKDOWN -> Set.of(PlanReports.Extra.FIXES);
      case JSON -> Set.of(PlanReports.Extra.PICTURES);
      case TEXT, SARIF, JUNIT, GITHUB -> Set.of();
    };
  }
}
