package dev.preflight.rehearsal.cluster;

import dev.preflight.kube.LabelSelector;
import dev.preflight.kube.Node;
import dev.preflight.kube.Pod;
import dev.preflight.kube.WorkloadId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The copy of a cluster that one run changes. Its lists only grow, with what has left marked as
 * gone, so an index can catch up from where it last read. A namespace is copied when it is first
 * looked at, so what a run costs follows what it touches.
 */
public final class SimulatedCluster {

  /** Keeps sums over pods: a change is a pod counted out (-1) and counted in again (+1). */
  public interface Tally {
    void count(SimulatedPod pod, int sign);
  }

  /** Keeps sums over the unfinished pods that have a node. */
  public interface PlaceTally {
    void count(SimulatedPod pod, SimulatedNode node, int sign);
  }

  private final Baseline baseline;
  private final List<SimulatedNode> nodes = new ArrayList<>();
  private final Map<String, SimulatedNode> nodesByName = new HashMap<>();
  private final List<SimulatedPod> pods = new ArrayList<>();
  private final Map<String, PodIndex> namespaces = new HashMap<>();
  private final IdentityHashMap<Pod, SimulatedPod> originals = new IdentityHashMap<>();
  private final Map<String, SimulatedNode> originalNodes = new HashMap<>();
  private final Map<ControllerRef, Workload> workloads = new HashMap<>();
  private final List<SimulatedNode> openings = new ArrayList<>();
  private final List<Tally> tallies = new ArrayList<>();
  private final List<PlaceTally> placeTallies = new ArrayList<>();
  private int lowestPriority;
  private final List<SimulatedNode> nodeChanges = new ArrayList<>();
  private int podChanges;

  /** A node lists its DaemonSet pods, and its other pods if their namespace is {@code seen}. */
  public SimulatedCluster(Baseline baseline, Predicate<String> seen) {
    this.baseline = baseline;
    lowestPriority = baseline.lowestPriority();
    watchPlaces((pod, node, sign) -> pod.workload().placed(node, sign));
    for (Node node : baseline.nodes()) {
      add(SimulatedNode.of(node, baseline, () -> originalsOn(node.name(), seen)));
    }
    originalNodes.putAll(nodesByName);
    baseline.alwaysInPlay().forEach(this::namespace);
  }

  private List<SimulatedPod> originalsOn(String node, Predicate<String> seen) {
    List<SimulatedPod> found = new ArrayList<>();
    for (Pod pod : baseline.index().podsOn(node)) {
      if (pod.ownedByDaemonSet() || seen.test(pod.namespace())) {
        original(pod).filter(copy -> !copy.gone()).ifPresent(found::add);
      }
    }
    return found;
  }

  /** The copy of a listed pod; empty if that was already terminating. */
  public Optional<SimulatedPod> original(Pod pod) {
    namespace(pod.namespace());
    return Optional.ofNullable(originals.get(pod));
  }

  private PodIndex namespace(String name) {
    PodIndex index = namespaces.get(name);
    if (index == null) {
      index = new PodIndex();
      namespaces.put(name, index);
      for (Baseline.Owned owned : baseline.podsIn(name)) {
        SimulatedPod pod = register(owned.pod(), owned.workload(), true);
        originals.put(owned.pod(), pod);
        owned.pod().nodeName().map(originalNodes::get).ifPresent(node -> place(pod, node));
      }
    }
    return index;
  }

  public Baseline baseline() {
    return baseline;
  }

  public List<SimulatedNode> nodes() {
    return Collections.unmodifiableList(nodes);
  }

  public Optional<SimulatedNode> node(String name) {
    return Optional.ofNullable(nodesByName.get(name));
  }

  /** Those of the namespaces that have been looked at. */
  public List<SimulatedPod> pods() {
    return Collections.unmodifiableList(pods);
  }

  public Set<String> namespaces() {
    return baseline.namespaces();
  }

  /** The pods of now that a selector matches, finished and unplaced ones included. */
  public List<SimulatedPod> matching(String namespace, LabelSelector selector) {
    return namespace(namespace).matching(selector);
  }

  /** A node for each time that one gained room: the only places where a refused pod may now fit. */
  public List<SimulatedNode> openings() {
    return Collections.unmodifiableList(openings);
  }

  public int lowestPriority() {
    return lowestPriority;
  }

  /** A node for each time that one was added, cordoned or deleted. */
  public List<SimulatedNode> nodeChanges() {
    return Collections.unmodifiableList(nodeChanges);
  }

  /** Rises with every change that can matter to the scheduler. */
  public int changes() {
    return nodeChanges.size() + podChanges;
  }

  public void watch(Tally tally) {
    tallies.add(tally);
  }

  /** It hears first of the pods that already have a node. */
  public void watchPlaces(PlaceTally tally) {
    pods.forEach(pod -> tell(pod, tally, +1));
    placeTallies.add(tally);
  }

  public static void tell(SimulatedPod pod, PlaceTally tally, int sign) {
    SimulatedNode node = pod.node();
    if (node != null && !pod.finished()) {
      tally.count(pod, node, sign);
    }
  }

  public void add(SimulatedNode node) {
    nodes.add(node);
    nodesByName.put(node.name(), node);
    openings.add(node);
    nodeChanges.add(node);
  }

  public void cordon(SimulatedNode node) {
    node.cordon();
    nodeChanges.add(node);
  }

  /** Its pods are left to the caller. */
  public void delete(SimulatedNode node) {
    node.delete();

    nodesByName.remove(node.name());
    nodeChanges.add(node);
  }

  /** A pod that a controller wants, as yet neither admitted nor on a node. */
  public SimulatedPod create(Pod pod, ControllerRef owner) {
    namespace(pod.namespace());
    return register(pod, owner, false);
  }

  public void admit(SimulatedPod pod) {
    count(pod, -1);
    pod.admit();
    count(pod, +1);
  }

  private void place(SimulatedPod pod, SimulatedNode node) {
    pod.bind(node);
    placeTallies.forEach(tally -> tell(pod, tally, +1));
  }

  public void bind(SimulatedPod pod, SimulatedNode node) {
    place(pod, node);
    node.add(pod);
    podChanges++;
  }

  public void start(SimulatedPod pod, Pod.Phase phase, boolean ready) {
    count(pod, -1);
    pod.start(phase, ready);
    count(pod, +1);
  }

  public void deletePodsOf(WorkloadId workload) {
    matching(workload.namespace(), LabelSelector.EVERYTHING).stream()
        .filter(pod -> pod.workload().ref().owner().equals(workload))
        .forEach(this::delete);
  }

  public void delete(SimulatedPod pod) {
    count(pod, -1);
    SimulatedNode node = pod.node();
    if (node != null) {
      node.remove(pod);
      placeTallies.forEach(tally -> tell(pod, tally, -1));
      podChanges++;
      if (!node.cordoned() && !node.gone()) {
        openings.add(node);
      }
    }
    pod.delete();
  }

  private SimulatedPod register(Pod pod, ControllerRef owner, boolean original) {
    Workload workload = workloads.computeIfAbsent(owner, Workload::new);
    SimulatedPod simulated =
        new SimulatedPod(pod, workload, baseline.priorityOf(pod.spec()), original);
    pods.add(simulated);
    workload.add(simulated);
    namespace(pod.namespace()).add(simulated);
    lowestPriority = Math.min(lowestPriority, simulated.priority());
    count(simulated, +1);
    return simulated;
  }

  private void count(SimulatedPod pod, int sign) {
    pod.workload().count(pod, sign);
    tallies.forEach(tally -> tally.count(pod, sign));
  }
}
