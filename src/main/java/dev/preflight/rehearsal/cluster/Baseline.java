package dev.preflight.rehearsal.cluster;

import dev.preflight.fact.Fact;
import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Node;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodDisruptionBudget;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.PriorityClass;
import dev.preflight.kube.Resources;
import dev.preflight.kube.Volume;
import dev.preflight.kube.VolumeClaim;
import dev.preflight.kube.WorkloadId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The cluster before the apply, indexed once for all the runs of a rehearsal. */
public final class Baseline {
  /** Every cluster has these classes, whether or not a listing shows them. */
  private static final Map<String, Integer> BUILT_IN_PRIORITIES =
      Map.of("system-cluster-critical", 2_000_000_000, "system-node-critical", 2_000_001_000);

  /** A live pod, with the pods that stand in for it. */
  public record Owned(Pod pod, ControllerRef workload) {}

  private final ClusterState state;
  private final ClusterIndex index;
  private final List<Node> nodes;
  private final Map<String, List<Pod>> listed = new TreeMap<>();
  private final Map<String, List<Owned>> owned = new HashMap<>();
  private final Map<String, Resources> requested = new HashMap<>();
  private final Set<String> alwaysInPlay = new TreeSet<>();
  private final Map<WorkloadId, PodSpec> daemonSpecs = new HashMap<>();
  private final Map<String, List<Owned>> programs = new HashMap<>();
  private final Map<String, Map<String, Integer>> attachLimits = new HashMap<>();
  private int lowestPriority = Integer.MAX_VALUE;
  private final Map<String, List<PodDisruptionBudget>> pdbs = new HashMap<>();
  private final Map<String, Map<String, String>> namespaceLabels = new HashMap<>();
  private final Map<String, PriorityClass> priorityClasses = new HashMap<>();
  private final Optional<PriorityClass> defaultClass;
  private final Map<String, Volume> volumesByClaim = new HashMap<>();

  /** {@code inPlace} makes the changes that the plan makes to a node that stays. */
  public Baseline(ClusterState state, UnaryOperator<Node> inPlace) {
    this.state = state;
    index = state.index().known().orElseThrow();
    nodes = state.nodes().known().orElseThrow().stream().map(inPlace).toList();

    for (PodDisruptionBudget pdb : ifRead(state.budgets())) {
      pdbs.computeIfAbsent(pdb.namespace(), unused -> new ArrayList<>()).add(pdb);
    }
    pdbs.values().forEach(all -> all.sort(Comparator.comparing(PodDisruptionBudget::name)));
    ifRead(state.namespaces()).forEach(space -> namespaceLabels.put(space.name(), space.labels()));
    ifRead(state.priorityClasses()).forEach(named -> priorityClasses.put(named.name(), named));
    defaultClass =
        priorityClasses.values().stream()
            .filter(PriorityClass::globalDefault)
            .min(Comparator.comparingInt(PriorityClass::value).thenComparing(PriorityClass::name));
    bindClaims();
    ifRead(state.get(Kind.CSI_NODES))
        .forEach(node -> attachLimits.put(node.name(), node.attachLimits()));
    index.pods().stream().filter(pod -> !pod.terminating()).forEach(this::file);
  }

  private void file(Pod pod) {
    listed.computeIfAbsent(pod.namespace(), unused -> new ArrayList<>()).add(pod);
    lowestPriority = Math.min(lowestPriority, priorityOf(pod.spec()));
    if (pod.finished()) {
      return;
    }
    pod.nodeName()
        .ifPresent(
            node -> requested.merge(node, SimulatedPod.footprint(pod.spec()), Resources::plus));
    if (pod.ownedByDaemonSet()) {
      daemonSpecs.putIfAbsent(
          new WorkloadId(pod.namespace(), "DaemonSet", pod.owner().orElseThrow().name()),
          pod.spec());
    }
    if (pod.nodeName().isEmpty() || pod.spec().placement().looksAtOtherNamespaces()) {
      alwaysInPlay.add(pod.namespace());
    }
  }

  private void bindClaims() {
    Map<String, Volume> volumes = new HashMap<>();
    ifRead(state.volumes()).forEach(volume -> volumes.put(volume.name(), volume));
    for (VolumeClaim claim : ifRead(state.volumeClaims())) {
      claim
          .volumeName()
          .map(volumes::get)
          .ifPresent(volume -> volumesByClaim.put(claim.namespace() + "/" + claim.name(), volume));
    }
  }

  /** {@code Gaps} stops a rehearsal that needs them, or says what was assumed in their place. */
  public static <T> List<T> ifRead(Fact<List<T>> objects) {
    return objects.known().orElse(List.of());
  }

  public ClusterState state() {
    return state;
  }

  public ClusterIndex index() {
    return index;
  }

  public List<Node> nodes() {
    return nodes;
  }

  /** Those that have pods. */
  public Set<String> namespaces() {
    return Collections.unmodifiableSet(listed.keySet());
  }

  /** The namespaces with pods that wait for a node, or whose affinity looks beyond their own. */
  Set<String> alwaysInPlay() {
    return alwaysInPlay;
  }

  public List<Owned> podsIn(String namespace) {
    return owned.computeIfAbsent(
        namespace,
        unused -> {
          ControllerRefs refs = new ControllerRefs(index, pdbsIn(namespace));
          return listed.getOrDefault(namespace, List.of()).stream()
              .map(pod -> new Owned(pod, refs.of(pod)))
              .toList();
        });
  }

  /**
   * A pod for each workload whose images or name show that it is a program, such as an operator.
   */
  public List<Owned> running(Pattern program) {
    return programs.computeIfAbsent(
        program.pattern(),
        unused -> {
          Set<PodSpec> specs = Collections.newSetFromMap(new IdentityHashMap<>());
          Set<Pod> found = Collections.newSetFromMap(new IdentityHashMap<>());
          listed.values().stream()
              .flatMap(List::stream)
              .filter(pod -> !pod.finished() && specs.add(pod.spec()))
              .filter(pod -> program.matcher(pod.name() + " " + pod.spec().images()).find())
              .forEach(found::add);
          return found.stream()
              .map(Pod::namespace)
              .distinct()
              .sorted()
              .flatMap(name -> podsIn(name).stream())
              .filter(it -> found.contains(it.pod()))
              .toList();
        });
  }

  /** As its pods run, with what admission added. */
  public PodSpec specOf(Controller daemonSet) {
    return daemonSpecs.getOrDefault(daemonSet.id(), daemonSet.template().spec());
  }

  Resources requestedOn(String node) {
    return requested.getOrDefault(node, Resources.NONE);
  }

  /** By CSI driver. */
  public Map<String, Integer> attachLimitsOf(String node) {
    return attachLimits.getOrDefault(node, Map.of());
  }

  /** Whether some node has a limit for a CSI driver, or may have. */
  public boolean limitsAttachments(String driver) {
    return attachLimits.isEmpty()
        || attachLimits.values().stream().anyMatch(it -> it.containsKey(driver));
  }

  int lowestPriority() {
    return lowestPriority;
  }

  public List<PodDisruptionBudget> pdbsIn(String namespace) {
    return pdbs.getOrDefault(namespace, List.of());
  }

  public Map<String, String> labelsOfNamespace(String name) {
    Map<String, String> labels = namespaceLabels.get(name);
    return labels != null ? labels : Map.of("kubernetes.io/metadata.name", name);
  }

  /** The volumes bound to the claims that a pod mounts. */
  public List<Volume> volumesOf(Pod pod) {
    if (pod.spec().claimNames().isEmpty()) {
      return List.of();
    }
    return pod.spec().claimNames().stream()
        .flatMap(claim -> Stream.ofNullable(volumesByClaim.get(pod.namespace() + "/" + claim)))
        .toList();
  }

  public int priorityOf(PodSpec spec) {
    return spec.priority().isPresent()
        ? spec.priority().getAsInt()
        : priorityClassOf(spec)
            .map(PriorityClass::value)
            .orElse(BUILT_IN_PRIORITIES.getOrDefault(spec.priorityClassName(), 0));
  }

  public boolean mayPreempt(PodSpec spec) {
    String policy =
        spec.preemptionPolicy().isEmpty()
            ? priorityClassOf(spec).map(PriorityClass::preemptionPolicy).orElse("")
            : spec.preemptionPolicy();
    return !policy.equals("Never");
  }

  private Optional<PriorityClass> priorityClassOf(PodSpec spec) {
    return spec.priorityClassName().isEmpty()
        ? defaultClass
        : Optional.ofNullable(priorityClasses.get(spec.priorityClassName()));
  }
}
