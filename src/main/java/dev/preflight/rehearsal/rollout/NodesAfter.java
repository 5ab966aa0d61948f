package dev.preflight.rehearsal.rollout;

import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.LabelSelector;
import dev.preflight.kube.Node;
import dev.preflight.kube.Pod;
import dev.preflight.kube.Taint;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.rehearsal.cluster.Baseline;
import dev.preflight.rehearsal.cluster.ControllerRef;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.rollout.GroupsToRehearse.Member;
import dev.preflight.rehearsal.rollout.RolloutStep.Arrival;
import dev.preflight.rehearsal.scheduling.NodeConstraints;
import dev.preflight.rehearsal.scheduling.Room;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** The nodes as the apply leaves them, and those that groups and NodePools can start. */
public final class NodesAfter {
  private final GroupsToRehearse groups;
  private final Map<String, SimulatedNode> nodes = new LinkedHashMap<>();

  /** Of each node that stays, where the group's maximum size bounds the room. */
  private final Map<String, Member> groupOfNode = new HashMap<>();

  /** Of each NodePool, and each group with no node yet. Their nodes may get any label. */
  private final List<List<Taint>> taintsToCome = new ArrayList<>();

  public NodesAfter(GroupsToRehearse groups) {
    this.groups = groups;
    groups.baseline().nodes().forEach(node -> nodes.put(node.name(), SimulatedNode.empty(node)));
    groups.members().forEach(this::add);
    Baseline.ifRead(groups.baseline().state().get(Kind.NODE_POOLS))
        .forEach(pool -> taintsToCome.add(pool.taints()));
  }

  private void add(Member member) {
    NodeGroup group = member.group();
    List<Node> live = group.liveNodes();
    live.forEach(node -> nodes.remove(node.name()));
    if (group.after().isEmpty()) {
      return;
    }
    NodeShape shape = group.after().get();
    if (live.isEmpty()) {
      if (shape.size().max() > 0) {
        taintsToCome.add(
            shape.registration().taints().stream()
                .filter(it -> !StartupTaints.isKnown(it))
                .toList());
      }
    } else if (group.operation().startsNodes()) {
      // One for each old node, and at least one in each zone.
      for (int i = 0; i < live.size() + member.newNodes().zones().size(); i++) {
        Optional<String> old = i < live.size() ? Optional.of(live.get(i).name()) : Optional.empty();
        String name = old.orElse(member.label() + "/new-" + i);
        nodes.put(name, member.newNodes().node(new Arrival(name, old, i, Optional.empty())));
      }
    } else {
      for (Node node : live) {
        nodes.put(node.name(), SimulatedNode.empty(member.newNodes().relabelled(node, true)));
        if (node.allocatable().pods() > 0 && node.label(NodeLabels.NODE_POOL).isEmpty()) {
          groupOfNode.put(node.name(), member);
        }
      }
    }
  }

  /** Whether the labels and taints of some node suit its pods. */
  public boolean suit(Controller workload) {
    return mayComeFor(workload) || suiting(workload).findAny().isPresent();
  }

  /**
   * How many of its pods fit with each group at its maximum size, counted no further than its
   * replicas. Empty where no bound is known.
   */
  public OptionalLong roomFor(Controller workload) {
    List<String> suiting = suiting(workload).map(SimulatedNode::name).toList();
    if (mayComeFor(workload) || !groupOfNode.keySet().containsAll(suiting)) {
      return OptionalLong.empty();
    }
    SimulatedCluster cluster = new SimulatedCluster(groups.baseline(), any -> true);
    cluster.matching(workload.namespace(), LabelSelector.EVERYTHING).stream()
        .filter(pod -> pod.workload().ref().owner().equals(workload.id()))
        .forEach(cluster::delete);
    Daemons daemons = new Daemons(cluster);
    Set<String> grown = new HashSet<>();
    long room = 0;
    for (int i = 0; i < suiting.size() && room < workload.replicas(); i++) {
      String name = suiting.get(i);
      room += fill(cluster, cluster.node(name).orElseThrow(), workload);
      Member member = Objects.requireNonNull(groupOfNode.get(name));
      if (grown.add(member.label())) {
        NodeGroup group = member.group();
        SimulatedNode spare =
            member
                .newNodes()
                .node(new Arrival(name + "/spare", Optional.of(name), 0, Optional.empty()));
        daemons.join(spare);
        long spares = Math.max(0, group.after().orElseThrow().size().max() - group.nodeCount());
        room += spares * fill(cluster, spare, workload);
      }
    }
    return OptionalLong.of(room);
  }

  private static int fill(SimulatedCluster cluster, SimulatedNode node, Controller workload) {
    Pod pod = Pod.of(workload);
    int pods = 0;
    for (; pods < workload.replicas() && Room.fits(pod.spec(), node); pods++) {
      cluster.bind(cluster.create(pod, ControllerRef.of(workload.id())), node);
    }
    return pods;
  }

  private Stream<SimulatedNode> suiting(Controller workload) {
    return nodes.values().stream()
        .filter(NodeConstraints.of(workload.template().spec(), List.of())::admit);
  }

  private boolean mayComeFor(Controller workload) {
    return taintsToCome.stream().anyMatch(workload.template().spec().placement()::toleratesAll);
  }
}
