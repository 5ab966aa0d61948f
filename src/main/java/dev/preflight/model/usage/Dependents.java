package dev.preflight.model.usage;

import dev.preflight.fact.Fact;
import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.kube.Pod;
import dev.preflight.kube.Service;
import dev.preflight.kube.Volume;
import dev.preflight.kube.VolumeClaim;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Phrases;
import dev.preflight.model.objects.ObjectId;
import dev.preflight.model.usage.Use.Stake;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds the workloads, and the data, that hang on something in a cluster. */
public record Dependents(ClusterState state, ClusterIndex index) {
  static final String BALANCED = "LoadBalancer";

  public static <T> Fact<T> in(Fact<ClusterState> cluster, Function<Dependents, Fact<T>> find) {
    return cluster.flatMap(
        state -> state.index().flatMap(index -> find.apply(new Dependents(state, index))));
  }

  public static Thing thing(ObjectId id, String cluster) {
    return new Thing(id.type(), id.key(), cluster);
  }

  public List<WorkloadId> running(Predicate<Pod> wanted) {
    return index.pods().stream()
        .filter(pod -> !pod.finished() && wanted.test(pod))
        .map(index::workloadOf)
        .distinct()
        .sorted()
        .toList();
  }

  boolean runs(WorkloadId workload) {
    return index.pods().stream()
        .anyMatch(pod -> !pod.finished() && index.workloadOf(pod).equals(workload));
  }

  public List<Use> ofPods(Predicate<Pod> wanted, Stake stake, String effect) {
    return running(wanted).stream()
        .map(it -> Use.by(thing(ObjectId.of(it), ""), stake, effect).running(List.of(it)))
        .toList();
  }

  public Fact<List<Use>> ofNodes(Predicate<Node> wanted, Stake stake, String effect) {
    return state
        .nodes()
        .map(
            nodes -> {
              List<Node> found = nodes.stream().filter(wanted).toList();
              Thing user = new Thing(Phrases.count(found.size(), "running node"), "", "");
              return found.isEmpty()
                  ? List.of()
                  : List.of(Use.by(user, stake, effect).running(on(found)));
            });
  }

  public List<WorkloadId> on(List<Node> nodes) {
    return nodes.stream()
        .flatMap(node -> index.podsToMoveFrom(node.name()).stream())
        .map(index::workloadOf)
        .distinct()
        .toList();
  }

  /**
   * The claims that are bound to such volumes. A snapshot too old to describe volumes cannot tell.
   */
  public Fact<List<Use>> ofVolumes(Predicate<Volume> wanted, Stake stake, String effect) {
    return volumes()
        .map(all -> all.stream().filter(wanted).map(Volume::name).collect(Collectors.toSet()))
        .flatMap(names -> state.volumeClaims().map(claims -> bound(claims, names, stake, effect)));
  }

  /** Tells the pods that mount such a volume. */
  public Fact<Predicate<Pod>> mountingVolumes(Predicate<Volume> wanted) {
    return ofVolumes(wanted, Stake.UNHARMED, "")
        .map(claims -> claims.stream().map(it -> it.user().name()).collect(Collectors.toSet()))
        .map(
            keys ->
                pod ->
                    pod.spec().claimNames().stream()
                        .anyMatch(name -> keys.contains(pod.namespace() + "/" + name)));
  }

  private List<Use> bound(
      List<VolumeClaim> claims, Set<String> volumes, Stake stake, String effect) {
    return claims.stream()
        .filter(it -> it.volumeName().filter(volumes::contains).isPresent())
        .map(
            it ->
                Use.by(new Thing("claim", it.namespace() + "/" + it.name(), ""), stake, effect)
                    .running(mounting(it)))
        .toList();
  }

  List<WorkloadId> mounting(VolumeClaim claim) {
    return running(
        pod ->
            pod.namespace().equals(claim.namespace())
                && pod.spec().claimNames().contains(claim.name()));
  }

  /** The volume that is deleted with a claim; none if it is retained. */
  Fact<List<String>> dataOf(VolumeClaim claim) {
    String name = claim.volumeName().orElse("");
    String data = "volume %s (%s) of claim %s/%s, whose reclaim policy is Delete";
    return volumes()
        .map(
            all ->
                all.stream()
                    .filter(volume -> volume.name().equals(name))
                    .flatMap(volume -> volume.storage().stream())
                    .filter(it -> !it.retained())
                    .map(it -> data.formatted(name, it.capacity(), claim.namespace(), claim.name()))
                    .toList());
  }

  List<WorkloadId> behind(Service service) {
    return running(pod -> selects(service, pod.namespace(), pod.labels()));
  }

  static boolean selects(Service service, String namespace, Map<String, String> labels) {
    return service.namespace().equals(namespace)
        && !service.selector().isEmpty()
        && labels.entrySet().containsAll(service.selector().entrySet());
  }

  private Fact<List<Volume>> volumes() {
    return state
        .volumes()
        .flatMap(
            all ->
                all.stream().allMatch(it -> it.storage().isPresent())
                    ? Fact.of(all)
                    : Fact.unavailable(
                        "the snapshot holds no driver or reclaim policy of volumes; take a new one with this release"));
  }
}
