package dev.preflight.report.render;

import dev.preflight.plan.Address;
import dev.preflight.rehearsal.Timeline;
import dev.preflight.report.ClusterSummary;
import dev.preflight.report.GroupSummary;
import dev.preflight.report.PlanReport;
import dev.preflight.report.Reported;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The rehearsal assumes that new nodes start. This marks the rolls in which a blocker says not. */
final class Shortfalls {
  private static final Set<String> RULES = Set.of("subnet-ips-exhausted", "quota-exceeded");

  private final Map<Address, List<String>> reasons;

  private Shortfalls(PlanReport plan) {
    reasons =
        plan.findings().stream()
            .map(Reported::finding)
            .filter(
                finding -> finding.severity() == Severity.BLOCKER && RULES.contains(finding.rule()))
            .collect(
                Collectors.groupingBy(
                    Finding::address, Collectors.mapping(Finding::message, Collectors.toList())));
  }

  static List<ClusterSummary> markedClusters(PlanReport plan) {
    return plan.clusters().stream().map(new Shortfalls(plan)::mark).toList();
  }

  private ClusterSummary mark(ClusterSummary cluster) {
    return new ClusterSummary(
        cluster.name(),
        cluster.platform(),
        cluster.versionBefore(),
        cluster.versionAfter(),
        cluster.action(),
        cluster.groups().stream().map(this::mark).toList());
  }

  private GroupSummary mark(GroupSummary group) {
    return new GroupSummary(
        group.address(),
        group.name(),
        group.nodes(),
        group.kind(),
        group.change(),
        group.because(),
        group.before(),
        group.after(),
        group.timeline().map(this::mark));
  }

  private Timeline mark(Timeline timeline) {
    List<Timeline.Step> steps = new ArrayList<>(timeline.steps());
    int firstAdd = steps.stream().map(Timeline.Step::kind).toList().indexOf(Timeline.Kind.ADD);
    if (firstAdd >= 0) {
      Timeline.Step step = steps.get(firstAdd);
      List<String> stuck = new ArrayList<>(step.stuck());
      stuck.addAll(reasons.getOrDefault(timeline.group(), List.of()));
      steps.set(
          firstAdd,
          new Timeline.Step(step.kind(), step.nodes(), step.nodeNames(), step.podsMoved(), stuck));
    }
    return new Timeline(timeline.group(), timeline.name(), steps, timeline.leastDuration());
  }
}
