package dev.preflight.report;

import dev.preflight.rules.Fault;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Severity;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The result of one run. Every secret in it is already masked; escaping is the renderers' job. */
public record Report(List<PlanReport> plans) {

  public enum Verdict {
    BLOCK,
    WARN,
    PASS;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Of all plans, most severe first. */
  public List<Reported> findings() {
    return plans.stream()
        .flatMap(plan -> plan.findings().stream())
        .sorted(Comparator.comparing(reported -> reported.finding().severity()))
        .toList();
  }

  public List<NotChecked> notChecked() {
    return plans.stream().flatMap(plan -> plan.notChecked().stream()).distinct().toList();
  }

  public List<Fault> faults() {
    return plans.stream().flatMap(plan -> plan.faults().stream()).distinct().toList();
  }

  public long count(Severity severity) {
    return findings().stream()
        .filter(reported -> reported.finding().severity() == severity)
        .count();
  }

  public Verdict verdict() {
    if (count(Severity.BLOCKER) > 0) {
      return Verdict.BLOCK;
    }
    return count(Severity.WARNING) > 0 ? Verdict.WARN : Verdict.PASS;
  }
}
