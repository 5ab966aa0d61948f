package dev.preflight.testing;

import dev.preflight.config.Config;
import dev.preflight.platform.PlanAnalysis;
import dev.preflight.report.PlanReport;
import dev.preflight.report.PlanReports;
import dev.preflight.runbook.RunbookInput;
import dev.preflight.terraform.source.Sources;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** The report of an analysis, with no configuration and no options. */
public final class Reports {
  private Reports() {}

  public static PlanReport of(PlanAnalysis analysis, Path code, Set<PlanReports.Extra> extras) {
    return PlanReports.of(List.of(subject("plan.json", analysis, code)), extras).get(0);
  }

  public static PlanReports.Subject subject(String name, PlanAnalysis analysis, Path code) {
    return new PlanReports.Subject(
        name,
        analysis,
        Sources.open(code, analysis.shared().plan()),
        "",
        Config.NONE,
        new RunbookInput.Options(false, List.of(), List.of(), List.of()));
  }
}
