package dev.preflight.rules.arrival;

import dev.preflight.io.Shell;
import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Pod;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Model;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A workload has fewer ready pods than it asks for. */
public final class WorkloadNotBack extends Aftermath {
  private record Count(int ready, int wanted) {
    int missing() {
      return wanted - ready;
    }
  }

  public WorkloadNotBack(Optional<Model> before) {
    super(before);
  }

  @Override
  public String id() {
    return "workload-not-back";
  }

  @Override
  void check(Seen seen, Findings out) {
    if (out.require(seen.now().controllers().deployments()).isEmpty()) {
      return;
    }
    Map<WorkloadId, Count> before =
        seen.before()
            .flatMap(it -> it.index().known().map(index -> counts(it, index)))
            .orElse(Map.of());
    Map<Boolean, SortedMap<WorkloadId, Count>> byBlame =
        Map.of(true, new TreeMap<>(), false, new TreeMap<>());
    counts(seen.now(), seen.index())
        .forEach(
            (workload, count) -> {
              if (count.missing() > 0) {
                boolean worse =
                    count.missing() > before.getOrDefault(workload, new Count(0, 0)).missing();
                byBlame.getOrDefault(worse, new TreeMap<>()).put(workload, count);
              }
            });
    for (boolean worse : List.of(true, false)) {
      SortedMap<WorkloadId, Count> lacking = byBlame.getOrDefault(worse, new TreeMap<>());
      if (!lacking.isEmpty()) {
        String who =
            Phrases.list(lacking.keySet())
                + (lacking.size() == 1 ? " lacks" : " lack")
                + " ready pods";
        Draft finding =
            worse
                ? out.blocker(seen.about(), who + ".")
                    .fix(
                        "see why with: kubectl get events -n "
                            + Shell.quote(lacking.firstKey().namespace()))
                : out.note(seen.about(), who + ", as before the apply.");
        finding
            .workloads(lacking.keySet())
            .evidence(
                lacking.entrySet().stream()
                    .map(
                        it ->
                            "%s: %d of %d ready"
                                .formatted(it.getKey(), it.getValue().ready, it.getValue().wanted))
                    .toList())
            .evidence(worse ? List.of(seen.blame()) : List.of());
      }
    }
  }

  private static Map<WorkloadId, Count> counts(ClusterState state, ClusterIndex index) {
    Map<WorkloadId, Integer> ready = new HashMap<>();
    for (Pod pod : index.pods()) {
      if (pod.ready() && !pod.terminating()) {
        WorkloadId id =
            index.topControllerOf(pod).map(Controller::id).orElseGet(() -> index.workloadOf(pod));
        ready.merge(id, 1, Integer::sum);
      }
    }
    Set<Controller.Kind> lasting =
        EnumSet.of(
            Controller.Kind.DEPLOYMENT, Controller.Kind.STATEFUL_SET, Controller.Kind.DAEMON_SET);
    return state.controllers().known().stream()
        .filter(it -> lasting.contains(it.kind()))
        .collect(
            Collectors.toMap(
                Controller::id, it -> new Count(ready.getOrDefault(it.id(), 0), it.replicas())));
  }
}
