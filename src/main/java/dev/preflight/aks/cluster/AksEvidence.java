package dev.preflight.aks.cluster;

import dev.preflight.aks.nodepool.AksNodeLabels;
import dev.preflight.azure.ResourceIds;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.model.KubeVersion;
import dev.preflight.platform.Evidence;
import java.util.List;
import java.util.Optional;

/** Whether a snapshot or a listing is of this AKS cluster. */
record AksEvidence(AksCluster cluster) {
  /** A label's value is cut off there. */
  private static final int LABEL_LENGTH = 63;

  Evidence in(ClusterState state) {
    Optional<String> issuer = cluster.before(AksField.ISSUER).text();
    return state
        .identity()
        .issuer()
        .filter(given -> issuer.isPresent() && given.contains(".prod-aks."))
        .map(
            given ->
                given.equals(issuer.get())
                    ? Evidence.SAME_IDENTITY
                    : Evidence.otherCluster("its OIDC issuer is " + given))
        .or(() -> state.nodes().known().map(this::byNodes))
        .orElse(Evidence.NOTHING_AGAINST);
  }

  private Evidence byNodes(List<Node> all) {
    List<Node> nodes = all.stream().filter(node -> AksNodeLabels.poolOf(node).isPresent()).toList();
    Evidence resourceGroup =
        Evidence.of(
            nodes,
            "resource group",
            node -> AksNodeLabels.resourceGroupOf(node).map(AksEvidence::asLabel),
            cluster.nodeResourceGroup().map(AksEvidence::asLabel).stream().toList());
    // A resource group's name repeats from one subscription to the next.
    Evidence found =
        resourceGroup
            .and(
                Evidence.of(
                    nodes,
                    "subscription",
                    node -> subscription(node.providerId()),
                    cluster.id().flatMap(AksEvidence::subscription).stream().toList()))
            .and(Evidence.ofRegion(nodes, cluster.location()));
    if (cluster.plan().isApplied() && resourceGroup.agreeing() == 0) {
      return found;
    }
    if (resourceGroup.agreeing() > 0) {
      return found.and(Evidence.SAME_IDENTITY);
    }
    Evidence versions = Evidence.NOTHING_AGAINST;
    boolean seen = false;
    boolean expected = nodes.isEmpty();
    for (AksPool pool : cluster.pools()) {
      List<Node> own =
          nodes.stream()
              .filter(node -> AksNodeLabels.poolOf(node).equals(pool.nameBefore()))
              .toList();
      seen |= !own.isEmpty();
      expected |= Values.positive(pool.settings().before(AksField.COUNT)).isPresent();
      List<String> ranges =
          cluster
              .subnets()
              .before(pool, AksField.SUBNET)
              .filter(it -> !it.resized())
              .map(AksSubnet::ranges)
              .orElse(List.of());
      found = found.and(Evidence.ofSubnets(own, pool.name(), ranges));
      Optional<KubeVersion> version = KubeVersion.of(pool.settings().before(AksField.POOL_VERSION));
      versions = versions.or(Evidence.ofVersion(own, pool.name(), version));
    }
    if (seen) {
      return found.and(versions).and(Evidence.HAS_ITS_NODES);
    }
    return expected
        ? found.and(Evidence.otherCluster("none of its nodes belongs to a node pool of the plan"))
        : found;
  }

  private static Optional<String> subscription(String id) {
    return ResourceIds.nameOf(id.replaceFirst("^azure://", ""), "subscriptions");
  }

  private static String asLabel(String name) {
    return name.substring(0, Math.min(LABEL_LENGTH, name.length()));
  }
}
