package dev.preflight.model;

import dev.preflight.fact.MissingInput;
import dev.preflight.kube.ClusterState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A plan and the live facts, in terms that are the same on every platform.
 *
 * @param auditedCalls by the key of each cluster whose audit log the platform has summed up
 * @param refusals of changes to a cluster and its parts, node groups aside
 * @param unvalidated what it would take to tell whether such a change is refused
 * @param keepsOtherCluster a cluster that stays is in the plan and not among {@code clusters}
 */
public record Model(
    List<Cluster> clusters,
    List<SubnetLoad> subnets,
    List<QuotaLoad> quotas,
    List<NodeRange> ranges,
    Map<String, List<ApiCall>> auditedCalls,
    List<RejectedChange> refusals,
    List<MissingInput> unvalidated,
    boolean keepsOtherCluster) {
  public static final Model EMPTY = of(List.of());

  public Model(
      List<Cluster> clusters,
      List<SubnetLoad> subnets,
      List<QuotaLoad> quotas,
      List<NodeRange> ranges) {
    this(clusters, subnets, quotas, ranges, Map.of(), List.of(), List.of(), false);
  }

  public static Model of(List<Cluster> clusters) {
    return of(clusters, false);
  }

  public static Model of(List<Cluster> clusters, boolean keepsOtherCluster) {
    return new Model(
        clusters,
        List.of(),
        List.of(),
        List.of(),
        Map.of(),
        List.of(),
        List.of(),
        keepsOtherCluster);
  }

  public Model withClusters(List<Cluster> others) {
    return new Model(
        others, subnets, quotas, ranges, auditedCalls, refusals, unvalidated, keepsOtherCluster);
  }

  public Model plus(Model other) {
    Map<String, List<ApiCall>> calls = new HashMap<>(auditedCalls);
    calls.putAll(other.auditedCalls);
    return new Model(
        both(clusters, other.clusters),
        both(subnets, other.subnets),
        both(quotas, other.quotas),
        both(ranges, other.ranges),
        calls,
        both(refusals, other.refusals),
        both(unvalidated, other.unvalidated),
        keepsOtherCluster || other.keepsOtherCluster);
  }

  public Model refusing(List<RejectedChange> changes) {
    return new Model(
        clusters,
        subnets,
        quotas,
        ranges,
        auditedCalls,
        both(refusals, changes),
        unvalidated,
        keepsOtherCluster);
  }

  public Model lacking(List<MissingInput> inputs) {
    return new Model(
        clusters,
        subnets,
        quotas,
        ranges,
        auditedCalls,
        refusals,
        both(unvalidated, inputs),
        keepsOtherCluster);
  }

  /** One cause is one finding, so most rules leave a destroyed cluster to the rule that says so. */
  public List<Cluster> survivingClusters() {
    return clusters.stream().filter(Cluster::survives).toList();
  }

  /** Whether one of its clusters took this state, or another copy of it, for its own. */
  public boolean uses(ClusterState state) {
    return clusters.stream()
        .flatMap(cluster -> cluster.state().known().stream())
        .anyMatch(
            used ->
                used.origin().equals(state.origin())
                    && used.identity().server().equals(state.identity().server()));
  }

  private static <T> List<T> both(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
