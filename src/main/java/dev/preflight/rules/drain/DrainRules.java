package dev.preflight.rules.drain;

import dev.preflight.live.kube.WorkloadId;
import dev.preflight.model.NodeGroup;
import dev.preflight.rehearsal.Timeline;
import dev.preflight.rehearsal.scheduling.Obstacle;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import java.util.List;
import java.util.Optional;

/** The rules that read the rehearsal of a drain. */
public final class DrainRules {
  private DrainRules() {}

  public static List<Rule> all() {
    return List.of(
        new PdbBlocksDrain(),
        new PdbBypassed(),
        new PodUnschedulable(),
        new WorkloadOutage(),
        new PodNotRecreated(),
        new PdbMissing(),
        new LocalDataLost());
  }

  /** Each group's operation, step by step. */
  public static List<Timeline> timelines(Scene scene) {
    return Rehearsals.of(scene).all().stream()
        .flatMap(rehearsal -> rehearsal.timelines().stream())
        .toList();
  }

  /** The workloads that a group's operation leaves with nowhere to run; empty without its state. */
  public static Optional<List<WorkloadId>> homeless(Scene scene, NodeGroup group) {
    return Rehearsals.of(scene).holding(group).flatMap(rehearsal -> rehearsal.homeless(group));
  }

  /** Of those, the ones that no node suits, as against those that only find the nodes full. */
  public static Optional<List<WorkloadId>> unsuited(Scene scene, NodeGroup group) {
    return Rehearsals.of(scene)
        .holding(group)
        .flatMap(
            rehearsal ->
                rehearsal.homeless(
                    group,
                    why ->
                        !why.is(Obstacle.Kind.RESOURCE)
                            && !why.is(Obstacle.Kind.POD_SLOTS)
                            && !why.is(Obstacle.Kind.HOST_PORT)));
  }
}
