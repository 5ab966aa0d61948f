package dev.preflight.live;

import dev.preflight.live.kube.ClusterState;
import java.util.List;
import java.util.Map;

/**
 * Everything read from clusters, clouds and state files. All reading ends before a rule runs.
 *
 * @param unreadClusters why a wanted cluster was not read at all, by its query's key
 * @param whyNoCluster what to say of a cluster that has neither state nor a reason of its own
 */
public record Facts(
    List<ClusterState> clusters, Map<String, String> unreadClusters, String whyNoCluster) {

  public static Facts none(String reason) {
    return new Facts(List.of(), Map.of(), reason);
  }

  /** Why there is no state for this query, and how to supply it. */
  public String whyUnread(String queryKey) {
    return unreadClusters.getOrDefault(queryKey, whyNoCluster);
  }
}
