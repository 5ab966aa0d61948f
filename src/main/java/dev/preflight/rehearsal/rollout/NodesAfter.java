package dev.preflight.rehearsal.rollout;

import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Node;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.Taint;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.rehearsal.cluster.Baseline;
import dev.preflight.rehearsal.cluster.ControllerRef;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import dev.preflight.rehearsal.eviction.EvictionApi;
import dev.preflight.rehearsal.rollout.GroupsToRehearse.Member;
import dev.preflight.rehearsal.rollout.RolloutStep.Arrival;
import dev.preflight.rehearsal.scheduling.NodeConstraints;
import dev.preflight.rehearsal.scheduling.Obstacle;
import dev.preflight.rehearsal.scheduling.PodPlacement;
import dev.preflight.rehearsal.scheduling.Room;
import dev.preflight.rehearsal.scheduling.Scheduler;
import dev.preflight.rehearsal.scheduling.Unplaceable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The nodes as the apply leaves them, and those that groups and NodePools can start. */
public final class NodesAfter {
  private final GroupsToRehearse groups;
  private final Map<String, SimulatedNode> nodes = new LinkedHashMap<>();

  /** Of each node that stays, where the group's maximum size bounds the room. */
  private final Map<String, Member> groupOfNode = new HashMap<>();

  private final Set<String> replaced = new HashSet<>();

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
      live.forEach(node -> replaced.add(node.name()));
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

  /** Only {@code fitting} of a workload's pods get a node. */
  public record Shortfall(int fitting, Unplaceable why) {}

  /** With each group at its maximum size. Empty where all fit, or no bound is known. */
  public Optional<Shortfall> shortfallOf(Controller workload) {
    List<String> suiting = suiting(workload).map(SimulatedNode::name).toList();
    if (mayComeFor(workload) || !groupOfNode.keySet().containsAll(suiting)) {
      return Optional.empty();
    }
    SimulatedCluster cluster = without(workload);
    Scheduler scheduler = new Scheduler(cluster, new EvictionApi(cluster), new Random(0));
    Pod template = groups.policies().nextPodOf(workload);
    boolean grown = false;
    for (int placed = 0; placed < workload.replicas(); placed++) {
      SimulatedPod pod = cluster.create(template, ControllerRef.of(workload.id()));
      cluster.admit(pod);
      if (!grown && scheduler.find(pod).isEmpty()) {
        grown = true;
        suiting.stream()
            .map(groupOfNode::get)
            .distinct()
            .forEach(member -> grow(cluster, member, workload.replicas()));
      }
      Optional<PodPlacement> placement = scheduler.find(pod);
      if (placement.isEmpty()) {
        // The pods that it wants to be near may come with the same apply.
        return Optional.of(new Shortfall(placed, scheduler.explain(pod)))
            .filter(it -> !it.why().is(Obstacle.Kind.AFFINITY));
      }
      placement.get().victims().forEach(cluster::delete);
      cluster.bind(pod, placement.get().node());
    }
    return Optional.empty();
  }

  private static void grow(SimulatedCluster cluster, Member member, int wanted) {
    NodeGroup group = member.group();
    int spares = group.after().orElseThrow().size().max() - group.nodeCount();
    Daemons daemons = new Daemons(cluster);
    for (int i = 0; i < Math.min(spares, wanted + member.newNodes().zones().size()); i++) {
      daemons.join(
          member
              .newNodes()
              .node(
                  new Arrival(
                      member.label() + "/spare-" + i, Optional.empty(), i, Optional.empty())));
    }
  }

  /** The nodes that stay and have no room for a DaemonSet's new pod, even once it has preempted. */
  public List<String> fullFor(Controller daemonSet) {
    Baseline baseline = groups.baseline();
    PodSpec spec = groups.policies().nextPodOf(daemonSet).spec();
    Set<String> hosts =
        baseline.podsIn(daemonSet.namespace()).stream()
            .filter(it -> it.workload().owner().equals(daemonSet.id()))
            .flatMap(it -> it.pod().nodeName().stream())
            .collect(Collectors.toSet());
    SimulatedCluster cluster = without(daemonSet);
    int priority = baseline.mayPreempt(spec) ? baseline.priorityOf(spec) : Integer.MIN_VALUE;
    List<String> full = new ArrayList<>();
    suiting(daemonSet)
        .filter(
            node ->
                !replaced.contains(node.name()) && (hosts.isEmpty() || hosts.contains(node.name())))
        .flatMap(node -> cluster.node(node.name()).stream())
        .forEach(
            node -> {
              List.copyOf(node.pods()).stream()
                  .filter(pod -> pod.priority() < priority)
                  .forEach(cluster::delete);
              if (!Room.fits(spec, node)) {
                full.add(node.name());
              }
            });
    return full;
  }

  private SimulatedCluster without(Controller workload) {
    SimulatedCluster cluster = new SimulatedCluster(groups.baseline(), any -> true);
    cluster.deletePodsOf(workload.id());
    return cluster;
  }

  private Stream<SimulatedNode> suiting(Controller workload) {
    return nodes.values().stream()
        .filter(NodeConstraints.of(workload.template().spec(), List.of())::admit);
  }

  private boolean mayComeFor(Controller workload) {
    return taintsToCome.stream().anyMatch(workload.template().spec().placement()::toleratesAll);
  }
}
