package dev.preflight.report;

import dev.preflight.rehearsal.Timeline;
import dev.preflight.rules.Concern;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A finding as an obstacle to a node group's operation. The pictures mark these and nothing else,
 * so they cannot disagree with the findings.
 *
 * @param step of the timeline, counted from 1; 0 where the finding does not say at which
 * @param details the pods that stick at that step
 */
public record Halt(Kind kind, int step, Reported cause, List<String> details) {
  public enum Kind {
    STICKS,
    /** A blocker on the group itself. */
    BLOCKED,
    /** A blocker on the cluster's own change, which comes first. */
    BEHIND_CLUSTER
  }

  /** In the order of the steps. {@code alarms} are the cluster's blockers and warnings. */
  public static List<Halt> of(ClusterSummary cluster, GroupSummary group, List<Reported> alarms) {
    List<Timeline.Step> steps = group.timeline().map(Timeline::steps).orElse(List.of());
    List<Halt> halts = new ArrayList<>();
    for (Reported one : alarms) {
      Finding finding = one.finding();
      boolean blocker = finding.severity() == Severity.BLOCKER;
      if (cluster.isAbout(group, finding)) {
        List<Halt> stuck = sticking(one, steps);
        halts.addAll(
            stuck.isEmpty() && blocker
                ? List.of(new Halt(Kind.BLOCKED, 0, one, List.of()))
                : stuck);
      } else if (blocker && !steps.isEmpty() && cluster.isAboutItsOwnChange(finding)) {
        halts.add(new Halt(Kind.BEHIND_CLUSTER, 0, one, List.of()));
      }
    }
    halts.sort(Comparator.comparing(Halt::step));
    return halts;
  }

  /**
   * The rehearsal assumes that new nodes start. Where they cannot, the first to be added sticks.
   */
  private static List<Halt> sticking(Reported one, List<Timeline.Step> steps) {
    Finding finding = one.finding();
    boolean failsToStart = finding.concern().isRoom() || finding.concern() == Concern.NEW_NODES;
    List<Halt> halts = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      if (failsToStart && steps.get(i).kind() == Timeline.Kind.ADD) {
        return List.of(new Halt(Kind.STICKS, i + 1, one, List.of()));
      }
      List<String> pods =
          steps.get(i).stuck().stream()
              .filter(
                  it ->
                      finding.concern() == Concern.STALLED_DRAIN
                          && finding.workloads().contains(it.workload()))
              .map(it -> it.workload() + ": " + it.why())
              .toList();
      if (!pods.isEmpty()) {
        halts.add(new Halt(Kind.STICKS, i + 1, one, pods));
      }
    }
    return halts;
  }

  public boolean isCertain() {
    return cause.finding().severity() == Severity.BLOCKER;
  }
}
