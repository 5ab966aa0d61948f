package dev.preflight.rules.arrival;

import dev.preflight.io.Shell;
import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Pod;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Model;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Severity;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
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
    out.require(seen.now().having(Kind.DEPLOYMENTS, Kind.STATEFUL_SETS, Kind.DAEMON_SETS));
    Map<WorkloadId, Count> before =
        seen.before()
            .flatMap(it -> it.index().known().map(index -> counts(it, index)))
            .orElse(Map.of());
    SortedMap<WorkloadId, Count> worse = new TreeMap<>();
    SortedMap<WorkloadId, Count> asBefore = new TreeMap<>();
    counts(seen.now(), seen.index())
        .forEach(
            (workload, count) -> {
              if (count.missing() > 0) {
                int missed = before.getOrDefault(workload, new Count(0, 0)).missing();
                (count.missing() > missed ? worse : asBefore).put(workload, count);
              }
            });
    if (!worse.isEmpty()) {
      report(seen, worse, Severity.BLOCKER, "", out)
          .evidence(seen.blame())
          .fix("see why with: kubectl get events -n " + Shell.quote(worse.firstKey().namespace()));
    }
    if (!asBefore.isEmpty()) {
      report(seen, asBefore, Severity.NOTE, ", as before the apply", out);
    }
  }

  private static Draft report(
      Seen seen, Map<WorkloadId, Count> lacking, Severity severity, String since, Findings out) {
    String message =
        "%s %s ready pods%s."
            .formatted(
                Phrases.list(lacking.keySet()), lacking.size() == 1 ? "lacks" : "lack", since);
    Draft finding = out.add(severity, seen.about(), message).workloads(lacking.keySet());
    lacking.forEach(
        (id, count) ->
            finding.evidence("%s: %d of %d ready".formatted(id, count.ready, count.wanted)));
    return finding;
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

    return state.controllers().known().stream()
        .filter(it -> it.isWorkload() || it.kind() == Controller.Kind.DAEMON_SET)
        .collect(
            Collectors.toMap(
                Controller::id, it -> new Count(ready.getOrDefault(it.id(), 0), it.replicas())));
  }
}
