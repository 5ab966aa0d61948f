package dev.preflight.platform.aks;

import dev.preflight.live.Fact;
import dev.preflight.live.azure.AgentPool;
import dev.preflight.live.azure.AzureFacts;
import dev.preflight.live.azure.ClusterProfile;
import dev.preflight.live.azure.Region;
import dev.preflight.live.kube.ClusterState;
import dev.preflight.live.kube.Node;
import dev.preflight.model.Setting;
import dev.preflight.plan.Plan;
import dev.preflight.plan.Value;
import dev.preflight.platform.aks.view.AksCluster;
import dev.preflight.platform.aks.view.AksPool;
import dev.preflight.platform.aks.view.Field;
import dev.preflight.platform.aks.view.Subnets;
import dev.preflight.platform.aks.view.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One cluster, with everything that is known of it from the plan and from outside it. */
record Site(
    AksCluster cluster,
    Plan plan,
    Subnets subnets,
    AzureFacts azure,
    Fact<ClusterState> state,
    Map<String, List<Node>> nodesByPool) {
  static Site of(
      AksCluster cluster, Plan plan, Subnets subnets, AzureFacts azure, Fact<ClusterState> state) {
    Map<String, List<Node>> byPool = new HashMap<>();
    for (Node node : state.flatMap(ClusterState::nodes).known().orElse(List.of())) {
      NodeLabels.poolOf(node)
          .ifPresent(pool -> byPool.computeIfAbsent(pool, key -> new ArrayList<>()).add(node));
    }
    return new Site(cluster, plan, subnets, azure, state, byPool);
  }

  Optional<ClusterProfile> profile() {
    return cluster.id().flatMap(id -> azure.profile(id).known());
  }

  Optional<String> location() {
    return cluster
        .location()
        .or(() -> profile().map(ClusterProfile::location))
        .map(it -> new Region("", it).location());
  }

  /** A new cluster has no id, and takes its subscription from its subnet's. */
  Optional<Region> region() {
    return cluster
        .id()
        .or(
            () ->
                cluster.pools().stream()
                    .flatMap(pool -> pool.latest(Field.SUBNET).text().stream())
                    .findFirst())
        .flatMap(id -> location().flatMap(location -> Region.of(id, location)));
  }

  List<AgentPool> livePools() {
    return cluster.id().flatMap(id -> azure.pools(id).known()).orElse(List.of());
  }

  Optional<AgentPool> livePool(AksPool pool) {
    return pool.nameBefore()
        .flatMap(name -> cluster.id().flatMap(id -> azure.pool(id, name).known()));
  }

  List<Node> nodes() {
    return state.known().flatMap(it -> it.nodes().known()).orElse(List.of());
  }

  List<Node> nodesOf(AksPool pool) {
    return pool.nameBefore().map(nodesByPool::get).orElse(List.of());
  }

  /** The nodes that a pool has now, from the freshest source. */
  int countOf(AksPool pool) {
    int registered = nodesOf(pool).size();
    return registered > 0
        ? registered
        : livePool(pool)
            .flatMap(AgentPool::count)
            .or(() -> Values.positive(pool.settings().before(Field.COUNT)))
            .or(() -> Values.positive(pool.settings().before(Field.MIN_COUNT)))
            .orElse(0);
  }

  Optional<String> nodeResourceGroup() {
    return nodeResourceGroup(cluster, azure);
  }

  static Optional<String> nodeResourceGroup(AksCluster cluster, AzureFacts azure) {
    return cluster
        .before(Field.NODE_RESOURCE_GROUP)
        .text()
        .or(
            () ->
                cluster
                    .id()
                    .flatMap(id -> azure.profile(id).known())
                    .flatMap(ClusterProfile::nodeResourceGroup));
  }

  /**
   * Whether the code leaves an attribute out. The plan's values cannot tell, for a computed one.
   */
  boolean omits(AksPool pool, Field field) {
    Setting setting = pool.settings().setting(field);
    if (setting.path().startsWith("body.")) {
      return pool.settings().after(field).isUnset();
    }
    Value expression = plan.configuration().expression(setting.address(), setting.path());
    return expression.get("references").isUnset() && expression.get("constant_value").isUnset();
  }

  Optional<Instant> now() {
    return plan.header().timestamp();
  }
}
