package dev.preflight.report.render;

import dev.preflight.rehearsal.Timeline;
import java.util.ArrayList;
import java.util.List;

/** A group's nodes at one moment of an operation. */
record Census(int serving, int cordoned, int draining, int fresh) {
  /** Before the first step, and after each. */
  static List<Census> along(Timeline timeline, int nodesAtStart) {
    List<Census> moments = new ArrayList<>(List.of(new Census(nodesAtStart, 0, 0, 0)));
    timeline.steps().forEach(step -> moments.add(moments.get(moments.size() - 1).after(step)));
    return moments;
  }

  int total() {
    return serving + cordoned + draining + fresh;
  }

  /** The nodes furthest along go first. New ones go only when no old one is left, as surge does. */
  private Census after(Timeline.Step step) {
    Timeline.Kind kind = step.kind();
    if (kind == Timeline.Kind.ADD) {
      return new Census(serving, cordoned, draining, fresh + step.nodes());
    }
    int ofDraining = kind == Timeline.Kind.TERMINATE ? Math.min(draining, step.nodes()) : 0;
    int ofCordoned =
        kind == Timeline.Kind.CORDON ? 0 : Math.min(cordoned, step.nodes() - ofDraining);
    int ofServing = Math.min(serving, step.nodes() - ofDraining - ofCordoned);
    int ofFresh = Math.min(fresh, step.nodes() - ofDraining - ofCordoned - ofServing);
    int moved = ofCordoned + ofServing + ofFresh;
    return new Census(
        serving - ofServing,
        cordoned - ofCordoned + (kind == Timeline.Kind.CORDON ? moved : 0),
        draining - ofDraining + (kind == Timeline.Kind.DRAIN ? moved : 0),
        fresh - ofFresh);
  }
}
