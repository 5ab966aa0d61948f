package dev.preflight.rules.nodes;

import dev.preflight.live.kube.ClusterIndex;
import dev.preflight.live.kube.ClusterState;
import dev.preflight.live.kube.Node;
import dev.preflight.live.kube.Placement;
import dev.preflight.live.kube.Pod;
import dev.preflight.live.kube.Taint;
import dev.preflight.live.kube.WorkloadId;
import dev.preflight.model.Cluster;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/** Where a departing group's pods can go while it is away. */
record Refuge(Cluster cluster, NodeGroup departing) {

  /** From the plan alone: why there may be no such place. */
  List<String> doubtsFromPlan() {
    // With the cluster in another state, the plan does not show its other groups.
    if (cluster.address().isEmpty() && cluster.state().known().isEmpty()) {
      return List.of();
    }
    NodeShape old = departing.before().orElseThrow();
    List<NodeGroup> others =
        cluster.groups().stream().filter(other -> !isDeparting(other)).toList();
    List<String> doubts = new ArrayList<>();
    if (others.stream().noneMatch(other -> other.before().isPresent() && takesPodsOf(old, other))) {
      doubts.add("No other running group can take its pods.");
    }
    Traits unique =
        Traits.of(old).notOn(others.stream().flatMap(other -> other.after().stream()).toList());
    if (!unique.labelsAndTaints().isEmpty()) {
      doubts.add("Only this group has " + Phrases.list(unique.labelsAndTaints()) + ".");
    }
    return doubts;
  }

  /**
   * From the cluster's state: workloads whose selectors or tolerations rule out every such node.
   */
  List<WorkloadId> acceptedByNoStayingNode() {
    ClusterState state = cluster.state().known().orElseThrow();
    Set<String> leaving =
        cluster.groups().stream()
            .filter(this::isDeparting)
            .flatMap(group -> group.liveNodes().stream())
            .map(Node::name)
            .collect(Collectors.toSet());
    List<Node> staying =
        state.nodes().known().orElse(List.of()).stream()
            .filter(node -> !leaving.contains(node.name()) && !node.unschedulable())
            .toList();
    Map<Placement, Boolean> accepted = new HashMap<>();
    return workloadsWith(
        (pod, home) ->
            !accepted.computeIfAbsent(
                pod.spec().placement(),
                placement -> staying.stream().anyMatch(node -> accepts(node, placement))));
  }

  /** The workloads on the departing nodes that have a pod which passes the test, with its node. */
  List<WorkloadId> workloadsWith(BiPredicate<Pod, Node> test) {
    ClusterIndex index = new ClusterIndex(cluster.state().known().orElseThrow());
    return departing.liveNodes().stream()
        .flatMap(
            node ->
                index.podsOn(node.name()).stream()
                    .filter(
                        pod ->
                            !pod.finished()
                                && !pod.mirror()
                                && !pod.ownedByDaemonSet()
                                && test.test(pod, node)))
        .map(index::workloadOf)
        .distinct()
        .toList();
  }

  private boolean isDeparting(NodeGroup group) {
    return (group.address().equals(departing.address())
            && group.before().equals(departing.before()))
        || group.operation() instanceof Operation.Remove
        || (group.operation() instanceof Operation.Replace replace && !replace.createFirst());
  }

  private static boolean takesPodsOf(NodeShape old, NodeGroup other) {
    return other
        .after()
        .filter(shape -> shape.size().desired() > 0 || shape.size().autoscaled())
        .filter(
            shape ->
                shape.registration().taints().stream()
                    .filter(Taint::repels)
                    .allMatch(old.registration().taints()::contains))
        .isPresent();
  }

  private static boolean accepts(Node node, Placement placement) {
    return placement.selects(node.name(), node.labels())
        && node.taints().stream().filter(Taint::repels).allMatch(placement::tolerates);
  }
}
