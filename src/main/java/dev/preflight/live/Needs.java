package dev.preflight.live;

import dev.preflight.live.kube.ClusterQuery;
import java.util.List;
import java.util.stream.Stream;

/** The live facts that a plan calls for. Nothing else is read. */
public record Needs(List<ClusterQuery> clusters) {
  public static final Needs NONE = new Needs(List.of());

  public static Needs ofClusters(List<ClusterQuery> clusters) {
    return new Needs(clusters);
  }

  public Needs merge(Needs other) {
    return new Needs(ClusterQuery.merged(both(clusters, other.clusters)));
  }

  public boolean isEmpty() {
    return clusters.isEmpty();
  }

  private static <T> List<T> both(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
