package dev.preflight.model.objects;

import dev.preflight.fact.Facts;
import dev.preflight.io.Lazy;
import dev.preflight.io.json.Value;
import dev.preflight.model.Cluster;
import dev.preflight.model.Model;
import dev.preflight.terraform.ProviderHost;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The plan's Kubernetes objects and Helm releases, by the cluster that they are in. */
public final class PlannedObjects {
  private final Map<Resource, Lazy<List<PlannedObject>>> objects = new LinkedHashMap<>();
  private final Map<Resource, String> homeKeys = new HashMap<>();
  private final Map<String, ObjectSet> sets = new LinkedHashMap<>();

  public PlannedObjects(Plan plan, Facts facts, Model model) {
    Map<Value, Home> byProvider = new HashMap<>();
    Map<String, Home> homes = new LinkedHashMap<>();
    Map<String, List<Resource>> byHome = new HashMap<>();
    for (Resource resource : plan.resources()) {
      if (Manifests.isInCluster(resource)) {
        Home home =
            byProvider.computeIfAbsent(
                ProviderHost.providerOf(plan, resource),
                first -> Home.find(resource, plan, facts, model));
        objects.put(resource, new Lazy<>(() -> Manifests.of(resource)));
        homeKeys.put(resource, home.key());
        homes.putIfAbsent(home.key(), home);
        byHome.computeIfAbsent(home.key(), first -> new ArrayList<>()).add(resource);
      }
    }
    homes.forEach(
        (key, home) ->
            sets.put(
                key, new ObjectSet(plan, home, byHome.getOrDefault(key, List.of()), this::of)));
  }

  public List<PlannedObject> of(Resource resource) {
    return Optional.ofNullable(objects.get(resource)).map(Lazy::get).orElse(List.of());
  }

  public List<PlannedObject> all() {
    return objects.values().stream().flatMap(held -> held.get().stream()).toList();
  }

  /** Those of each cluster that stays and in which the plan changes one. */
  public List<ObjectSet> changed() {
    return sets.values().stream().filter(set -> set.changes() && set.home().survives()).toList();
  }

  public List<ObjectSet> sets() {
    return List.copyOf(sets.values());
  }

  public Optional<ObjectSet> setOf(Resource resource) {
    return Optional.ofNullable(homeKeys.get(resource)).map(sets::get);
  }

  /** The model with each cluster's objects as this apply leaves them, and the nodes that drift. */
  public Model appliedTo(Model model) {
    List<Cluster> clusters = new ArrayList<>(model.clusters());
    for (ObjectSet set : changed()) {
      Home home = set.home();
      if (home.state().known().isPresent()) {
        Cluster after = new AppliedObjects(set).to(home.asCluster());
        clusters.replaceAll(other -> other.key().equals(after.key()) ? after : other);
        if (home.cluster().isEmpty() && !after.groups().isEmpty()) {
          clusters.add(after);
        }
      }
    }
    return model.withClusters(clusters);
  }

  /** The clusters of a root that holds nothing of them but Kubernetes objects. */
  public List<Cluster> clustersOutsideThePlan() {
    return sets().stream()
        .map(ObjectSet::home)
        .filter(it -> it.cluster().isEmpty() && it.state().known().isPresent())
        .map(Home::asCluster)
        .toList();
  }
}
