package dev.preflight.rules.drain;

import dev.preflight.model.NodeGroup;
import dev.preflight.rehearsal.Rehearsal;
import dev.preflight.rehearsal.Timeline;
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

  /** The rehearsal of a group's operation; empty without its state. */
  public static Optional<Rehearsal> rehearsalOf(Scene scene, NodeGroup group) {
    return Rehearsals.of(scene).holding(group).filter(rehearsal -> rehearsal.covers(group));
  }
}
