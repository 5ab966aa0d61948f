package dev.preflight.rules.nodes;

import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.Node;
import dev.preflight.kube.Placement;
import dev.preflight.kube.Pod;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.NodeGroup;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.Rehearsal;
import dev.preflight.rehearsal.scheduling.Unplaceable;
import dev.preflight.rules.SharedAnalysis;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The workloads on a departing group's nodes, as the cluster and the rehearsal show them. */
record Displaced(NodeGroup group, Rehearsal rehearsal) {
  /** Empty if the cluster was not read. */
  static Optional<Displaced> from(SharedAnalysis shared, NodeGroup group) {
    return shared.rehearsals().of(group).map(rehearsal -> new Displaced(group, rehearsal));
  }

  /** Those that can be left with nowhere to run once the apply is done. */
  SortedSet<WorkloadId> unschedulable(Predicate<Unplaceable> because) {
    return rehearsal.impacts(group, Harm.Unschedulable.class).stream()
        .filter(impact -> because.test(impact.harm().why()))
        .map(Impact::workload)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /**
   * Those whose selectors or tolerations rule out these nodes, and get no other from an autoscaler.
   */
  SortedSet<WorkloadId> refusedByAll(List<Node> nodes) {
    Map<Placement, Boolean> refused = new HashMap<>();
    SortedSet<WorkloadId> workloads =
        having(
            (pod, home) ->
                refused.computeIfAbsent(
                    pod.spec().placement(),
                    placement -> nodes.stream().noneMatch(placement::suits)));
    for (Impact<Harm> impact : rehearsal.impacts()) {
      if (impact.harm() instanceof Harm.NeedsAutoscaler needs && needs.standing()) {
        workloads.remove(impact.workload());
      }
    }
    return workloads;
  }

  /** Those that would not select their own node without these labels. */
  SortedSet<WorkloadId> selecting(Set<String> keys) {
    return having(
        (pod, home) -> {
          Map<String, String> without = new HashMap<>(home.labels());
          without.keySet().removeAll(keys);
          return !pod.spec().placement().selects(home.name(), without);
        });
  }

  private SortedSet<WorkloadId> having(BiPredicate<Pod, Node> podOnNode) {
    ClusterIndex index = rehearsal.index().orElseThrow();
    SortedSet<WorkloadId> workloads = new TreeSet<>();
    for (Node node : group.liveNodes()) {
      for (Pod pod : index.podsToMoveFrom(node.name())) {
        if (podOnNode.test(pod, node)) {
          workloads.add(index.workloadOf(pod));
        }
      }
    }
    return workloads;
  }
}
