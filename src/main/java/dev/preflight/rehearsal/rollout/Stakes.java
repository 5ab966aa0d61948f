package dev.preflight.rehearsal.rollout;

import dev.preflight.kube.Placement;
import dev.preflight.model.Draining;
import dev.preflight.model.GroupId;
import dev.preflight.model.Operation;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.cluster.ControllerRef;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import dev.preflight.rehearsal.eviction.EvictionApi;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The workloads with pods on nodes that may go, as they stand before the apply. */
final class Stakes {
  private final SimulatedCluster cluster;
  private final Map<String, GroupsToRehearse.Member> groupOfNode = new HashMap<>();
  private final Map<ControllerRef, List<SimulatedPod>> pods = new LinkedHashMap<>();

  Stakes(GroupsToRehearse groups) {
    cluster = new SimulatedCluster(groups.baseline(), any -> true);
    for (GroupsToRehearse.Member member : groups.members()) {
      if (member.group().operation().nodesAtOnce(member.group().nodeCount()) > 0) {
        member.oldNodes().forEach(node -> add(node.name(), member));
      }
    }
  }

  private void add(String node, GroupsToRehearse.Member member) {
    groupOfNode.put(node, member);
    for (SimulatedPod pod : cluster.node(node).map(SimulatedNode::pods).orElse(List.of())) {
      if (!pod.finished() && !pod.staysWithNode()) {
        pods.computeIfAbsent(pod.workload().ref(), unused -> new ArrayList<>()).add(pod);
      }
    }
  }

  Set<ControllerRef> workloads() {
    return pods.keySet();
  }

  Set<String> nodesOf(ControllerRef workload) {
    return podsOf(workload).stream().map(Stakes::nodeOf).collect(Collectors.toSet());
  }

  private List<SimulatedPod> podsOf(ControllerRef workload) {
    return pods.getOrDefault(workload, List.of());
  }

  private static String nodeOf(SimulatedPod pod) {
    return pod.pod().nodeName().orElseThrow();
  }

  /**
   * Workloads with at most so many pods between them: the troubled ones, those of each group, and
   * those that heed other pods. One that follows other pods is never moved without them.
   */
  Set<ControllerRef> atRisk(Set<ControllerRef> troubled, int mostPods) {
    Map<GroupId, Set<ControllerRef>> byGroup = new LinkedHashMap<>();
    for (ControllerRef workload : workloads()) {
      for (SimulatedPod pod : podsOf(workload)) {
        byGroup.computeIfAbsent(groupOf(pod).id(), unused -> new HashSet<>()).add(workload);
      }
    }
    List<Collection<ControllerRef>> candidates = new ArrayList<>(byGroup.values());
    troubled.stream()
        .filter(
            it ->
                has(it, own -> own.podAffinity().isEmpty())
                    && podsOf(it).get(0).workload().readyAtStart() > 1)
        .forEach(it -> candidates.add(List.of(it)));
    candidates.add(workloads().stream().filter(it -> has(it, Stakes::onlyKeepsApart)).toList());
    Set<ControllerRef> chosen = new TreeSet<>();
    int room = mostPods;
    for (Collection<ControllerRef> more : candidates) {
      int size =
          more.stream().filter(it -> !chosen.contains(it)).mapToInt(it -> podsOf(it).size()).sum();
      if (size <= room) {
        chosen.addAll(more);
        room -= size;
      }
    }
    return chosen;
  }

  private static boolean onlyKeepsApart(Placement own) {
    return own.podAffinity().isEmpty()
        && !(own.podAntiAffinity().isEmpty() && own.topologySpread().isEmpty());
  }

  private boolean has(ControllerRef workload, Predicate<Placement> test) {
    return podsOf(workload).stream().limit(1).anyMatch(pod -> test.test(pod.spec().placement()));
  }

  /** The workloads whose nodes the platform may take together, with no PDB that paces them. */
  List<Impact<Harm>> outagesByChance() {
    EvictionApi pdbs = new EvictionApi(cluster);
    List<Impact<Harm>> outages = new ArrayList<>();
    pods.forEach(
        (workload, own) -> {
          List<SimulatedPod> ready = own.stream().filter(SimulatedPod::ready).toList();
          if (ready.size() < 2
              || ready.size() < ready.get(0).workload().readyAtStart()
              || !Journal.serves(ready.get(0))) {
            return;
          }
          SimulatedPod first = ready.get(0);
          GroupsToRehearse.Member member = groupOf(first);
          List<String> nodes = ready.stream().map(Stakes::nodeOf).distinct().sorted().toList();
          Operation.Disruptive operation = (Operation.Disruptive) member.group().operation();
          boolean undrained = operation.draining().pdbs() == Draining.PdbHandling.NOT_DRAINED;
          if (nodes.size() <= operation.nodesAtOnce(member.group().nodeCount())
              && ready.stream().allMatch(pod -> groupOf(pod).label().equals(member.label()))
              && (undrained
                  || (pdbs.beyondPdb(ready).isEmpty() && pdbs.refusal(first).isEmpty()))) {
            Harm.Loss loss = undrained ? Harm.Loss.TERMINATED : Harm.Loss.EVICTED;
            Harm harm =
                new Harm.Outage(
                    ready.size(), nodes, loss, pdbs.covering(first).stream().findFirst(), true);
            outages.add(new Impact<>(member.id(), workload, harm, Impact.Certainty.SOMETIMES));
          }
        });
    return outages;
  }

  private GroupsToRehearse.Member groupOf(SimulatedPod pod) {
    return Objects.requireNonNull(groupOfNode.get(nodeOf(pod)));
  }
}
