package dev.preflight.platform.aks;

import dev.preflight.live.Facts;
import dev.preflight.model.Cause;
import dev.preflight.model.Cluster;
import dev.preflight.plan.Plan;
import dev.preflight.plan.Resource;
import dev.preflight.platform.aks.view.AksCluster;
import dev.preflight.platform.aks.view.AksPlan;
import dev.preflight.platform.aks.view.Subnets;
import java.util.List;

/** One cluster, worked out. */
record Survey(Site site, Versions versions, List<PoolChange> pools) {

  static List<Survey> of(Plan plan, Facts facts) {
    List<AksCluster> clusters = AksPlan.clusters(plan);
    if (clusters.isEmpty()) {
      return List.of();
    }
    StateMatcher states = new StateMatcher(clusters, facts);
    Subnets subnets = new Subnets(plan);
    return clusters.stream()
        .map(cluster -> of(Site.of(cluster, plan, subnets, facts.azure(), states.stateOf(cluster))))
        .toList();
  }

  private static Survey of(Site site) {
    Versions versions = new Versions(site);
    Operations operations = new Operations(site, versions);
    return new Survey(
        site,
        versions,
        site.cluster().pools().stream()
            .map(pool -> PoolChange.of(site, versions, operations, pool))
            .toList());
  }

  /** The pools of clusters that the apply does not destroy. */
  static List<PoolChange> lastingPools(List<Survey> surveys) {
    return surveys.stream()
        .filter(survey -> !survey.site().cluster().action().destroys())
        .flatMap(survey -> survey.pools().stream())
        .toList();
  }

  Cluster cluster() {
    AksCluster cluster = site.cluster();
    return new Cluster(
        cluster.key(),
        cluster.resource().map(Resource::address),
        cluster.name(),
        "AKS",
        cluster.action(),
        cluster
            .resource()
            .filter(it -> it.action().destroys())
            .map(Cause::ofDestruction)
            .orElse(List.of()),
        versions.controlPlane(),
        pools.stream().map(PoolChange::group).toList(),
        site.state());
  }
}
