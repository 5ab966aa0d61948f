package dev.preflight.report;

import dev.preflight.config.Suppressions;
import dev.preflight.model.AccessChain;
import dev.preflight.model.SubnetLoad;
import dev.preflight.model.change.Change;
import dev.preflight.platform.Occasion;
import dev.preflight.rules.Fault;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Severity;
import dev.preflight.runbook.Fixes;
import dev.preflight.runbook.Runbook;
import java.util.List;

/**
 * What was found in one plan.
 *
 * @param name the plan's file, as the user gave it
 * @param inputs what was used: plan, cluster, AWS, Azure
 * @param findings most severe first, without the suppressed ones
 * @param checked ids of the rules that ran with all that they needed
 * @param assumptions sentences on what was taken for granted, such as a listing with no budgets
 */
public record PlanReport(
    String name,
    Occasion.Question question,
    List<String> inputs,
    Ownership owners,
    List<ClusterSummary> clusters,
    List<Reported> findings,
    List<NotChecked> notChecked,
    List<Change> changes,
    List<String> checked,
    List<Fault> faults,
    List<String> assumptions,
    Suppressions suppressions,
    List<SubnetLoad> subnets,
    List<AccessChain> accessChains,
    Runbook runbook,
    Fixes fixes) {

  public Report alone() {
    return new Report(List.of(this));
  }

  /** A cluster's blockers and warnings, worst first. */
  public List<Reported> alarmsOf(ClusterSummary cluster) {
    return findings.stream()
        .filter(
            it ->
                it.finding().severity() != Severity.NOTE && it.clusters().contains(cluster.name()))
        .toList();
  }
}
