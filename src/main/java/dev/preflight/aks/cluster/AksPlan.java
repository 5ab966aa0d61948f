package dev.preflight.aks.cluster;

import dev.preflight.azure.AzureFacts;
import dev.preflight.azure.ResourceIds;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.io.Lazy;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterState;
import dev.preflight.platform.ClusterMatcher;
import dev.preflight.terraform.References;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Joins a plan's AKS resources into clusters: by id, and by reference while an id is unknown. */
public final class AksPlan {
  static final String ACTION = "azapi_resource_action";
  private static final String CLUSTER = "azurerm_kubernetes_cluster";

  private final Plan plan;
  private final List<ClusterParts> all = new ArrayList<>();
  private final Map<String, ClusterParts> byId = new HashMap<>();
  private final Map<Resource, ClusterParts> byResource = new LinkedHashMap<>();

  private final Facts facts;
  private final List<AksCluster> clusters;
  private final Lazy<AksSubnets> subnets = new Lazy<>(() -> new AksSubnets(plan()));
  private final Lazy<ClusterMatcher<AksCluster>> states;

  public AksPlan(Plan plan, Facts facts) {
    this.plan = plan;
    this.facts = facts;
    addClusters();
    addPools();
    all.forEach(ClusterParts::addListedPools);
    addPatches();
    clusters = all.stream().map(parts -> parts.build(this)).filter(AksPlan::isManaged).toList();
    List<AksCluster> existing =
        clusters.stream().filter(it -> it.action() != Action.CREATE).toList();
    states =
        new Lazy<>(
            () ->
                new ClusterMatcher<>(
                    facts,
                    existing,
                    AksCluster::key,
                    (it, state) -> new AksEvidence(it).in(state)));
  }

  public List<AksCluster> clusters() {
    return clusters;
  }

  Plan plan() {
    return plan;
  }

  AksSubnets subnets() {
    return subnets.get();
  }

  AzureFacts azure() {
    return new AzureFacts(facts);
  }

  Fact<ClusterState> stateOf(AksCluster cluster) {
    return cluster.action() == Action.CREATE
        ? Fact.absent()
        : states.get().stateOf(cluster, cluster.name());
  }

  /** A data source alone is no reason to look at a cluster. */
  private static boolean isManaged(AksCluster cluster) {
    return !cluster.windows().isEmpty()
        || cluster
            .allSettings()
            .flatMap(settings -> settings.layers().stream())
            .anyMatch(layer -> !layer.resource().data());
  }

  private void addClusters() {
    plan.ofType(CLUSTER).forEach(it -> declare(Layer.azurerm(it), it.before()));
    Azapi.resources(plan, Azapi.CLUSTERS).forEach(it -> declare(Layer.azapi(it), it.before()));
    for (Resource lookup : plan.ofType("data." + CLUSTER)) {
      Optional<String> id = lookup.after().get("id").text();
      if (id.isPresent() && !byId.containsKey(ResourceIds.key(id.get()))) {
        declare(Layer.azurerm(lookup), lookup.after());
      }
    }
  }

  private void declare(Layer layer, Value present) {
    Optional<String> id = present.get("id").text();
    ClusterParts parts = add(id);
    parts.declare(layer);
    byResource.put(layer.resource(), parts);
    id.ifPresent(known -> byId.putIfAbsent(ResourceIds.key(known), parts));
  }

  private void addPools() {
    plan.ofType(CLUSTER + "_node_pool")
        .forEach(it -> addPool(Layer.azurerm(it), "kubernetes_cluster_id"));
    Azapi.resources(plan, Azapi.POOLS).forEach(it -> addPool(Layer.azapi(it), "parent_id"));
  }

  private void addPool(Layer pool, String parent) {
    Resource resource = pool.resource();
    Optional<ClusterParts> from = resource.before().get(parent).text().map(this::withId);
    Optional<ClusterParts> to = plannedParent(resource, parent);
    if (pool.action().replaces() && from.isPresent() && to.isPresent() && !from.equals(to)) {
      from.get().addPool(pool.departing());
      to.get().addPool(pool.arriving());
    } else {
      from.or(() -> to).orElseGet(() -> add(Optional.empty())).addPool(pool);
    }
  }

  private Optional<ClusterParts> plannedParent(Resource child, String path) {
    Value planned = child.after().get(path);
    if (!planned.isUnknown()) {
      return planned.text().map(this::withId);
    }
    List<Resource> referenced =
        plan.configuration().referencedBy(child.address(), path).stream()
            .filter(byResource::containsKey)
            .toList();
    List<Resource> candidates =
        referenced.isEmpty() && !child.existsBefore()
            ? byResource.keySet().stream().filter(it -> it.action().creates()).toList()
            : referenced;
    return References.nearest(child, candidates, Resource::address).map(byResource::get);
  }

  private void addPatches() {
    for (Resource patch : Azapi.ofType(plan, Settings.PATCH, Azapi.CLUSTERS)) {
      Azapi.target(patch, "managedClusters").ifPresent(id -> withId(id).patch(Layer.azapi(patch)));
    }
    for (Resource patch : Azapi.ofType(plan, Settings.PATCH, Azapi.POOLS)) {
      atPool(patch, (cluster, name) -> cluster.patchPool(name, Layer.azapi(patch)));
    }
    for (Resource action : Azapi.ofType(plan, ACTION, Azapi.POOLS)) {
      if (upgradesImage(action)) {
        atPool(action, (cluster, name) -> cluster.upgradeImage(name, action));
      }
    }
    for (Resource window : Azapi.resources(plan, Azapi.WINDOWS)) {
      window
          .before()
          .get("parent_id")
          .text()
          .map(this::withId)
          .or(() -> plannedParent(window, "parent_id"))
          .ifPresent(cluster -> cluster.addWindow(window));
    }
  }

  private static boolean upgradesImage(Resource action) {
    return (action.action().creates() || action.action() == Action.UPDATE)
        && Values.is(action.after().get("action"), "upgradeNodeImageVersion")
        && !Values.is(action.after().get("when"), "destroy");
  }

  private void atPool(Resource resource, BiConsumer<ClusterParts, String> use) {
    String id = Azapi.target(resource, "agentPools").orElse("");
    ResourceIds.parentOf(id, "agentPools")
        .ifPresent(
            cluster ->
                use.accept(withId(cluster), ResourceIds.nameOf(id, "agentPools").orElseThrow()));
  }

  private ClusterParts withId(String id) {
    return byId.computeIfAbsent(ResourceIds.key(id), key -> add(Optional.of(id)));
  }

  private ClusterParts add(Optional<String> id) {
    ClusterParts parts = new ClusterParts(id);
    all.add(parts);
    return parts;
  }
}
