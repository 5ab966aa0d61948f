package dev.preflight.aks.survey;

import dev.preflight.aks.nodepool.AksNodeLabels;
import dev.preflight.azure.AgentPool;
import dev.preflight.azure.AzureFacts;
import dev.preflight.azure.AzureTopic;
import dev.preflight.azure.ClusterProfile;
import dev.preflight.azure.ResourceIds;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.fact.Scope;
import dev.preflight.io.Bundled;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.kube.Taint;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Phrases;
import dev.preflight.platform.Sketch;
import dev.preflight.platform.Survey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An AKS cluster, from its nodes and from whatever Azure answers. */
public record AksSurvey(List<Node> nodes) implements Survey {
  /** A table may be this many releases behind. */
  private static final int UNLISTED_RELEASES = 3;

  public static Optional<Survey> of(ClusterState state) {
    Predicate<Node> isOwn =
        node -> AksNodeLabels.isOfAks(node) || node.label(AksNodeLabels.POOL).isPresent();
    return state
        .nodes()
        .known()
        .map(all -> all.stream().filter(isOwn).toList())
        .filter(nodes -> !nodes.isEmpty())
        .map(AksSurvey::new);
  }

  private String resourceGroup() {
    return AksNodeLabels.resourceGroupOf(nodes.get(0)).orElse("");
  }

  private Optional<String> subscription() {
    return ResourceIds.nameOf(nodes.get(0).machineId(), "subscriptions");
  }

  /** The cluster whose node resource group the nodes are in. */
  private Optional<String> id(Facts facts) {
    Predicate<Optional<String>> isOurs =
        group -> group.filter(resourceGroup()::equalsIgnoreCase).isPresent();
    Stream<String> listed =
        facts
            .allKnown(AzureTopic.CLUSTERS)
            .flatMap(List::stream)
            .filter(it -> isOurs.test(it.nodeResourceGroup()))
            .map(AzureTopic.Listed::id);
    Stream<String> profiled =
        facts.table(AzureTopic.PROFILE).entrySet().stream()
            .filter(
                it -> isOurs.test(it.getValue().known().flatMap(ClusterProfile::nodeResourceGroup)))
            .map(Map.Entry::getKey);
    return Stream.concat(listed, profiled).findFirst();
  }

  private Optional<ClusterProfile> profile(Facts facts) {
    return id(facts).flatMap(it -> new AzureFacts(facts).profile(it).known());
  }

  @Override
  public Needs needs(Facts soFar) {
    Query query = Query.in(Scope.NONE);
    List<String> id = id(soFar).stream().toList();
    return Needs.of(
        List.of(
            id.isEmpty()
                ? query.with(AzureTopic.CLUSTERS, subscription().stream().toList())
                : query.with(AzureTopic.PROFILE, id).with(AzureTopic.POOLS, id)));
  }

  @Override
  public boolean isPlaced(Facts facts) {
    return id(facts).isPresent();
  }

  @Override
  public String name(Facts facts) {
    return id(facts)
        .flatMap(it -> ResourceIds.nameOf(it, "managedClusters"))
        .orElse(resourceGroup().isEmpty() ? "cluster" : resourceGroup());
  }

  @Override
  public Optional<KubeVersion> version(Facts facts) {
    return profile(facts).flatMap(ClusterProfile::version).flatMap(KubeVersion::parse);
  }

  @Override
  public KubeVersion newest(Facts facts) {
    return Bundled.table("aks-versions.tsv").stream()
        .flatMap(row -> KubeVersion.parse(row.get(0)).stream())
        .max(Comparator.naturalOrder())
        .orElseThrow()
        .plus(UNLISTED_RELEASES);
  }

  @Override
  public Optional<String> groupOf(Node node) {
    return AksNodeLabels.poolOf(node);
  }

  @Override
  public void sketch(Sketch sketch, Facts facts, Predicate<String> rolls) {
    String id =
        id(facts)
            .orElse(
                "/subscriptions/%s/resourceGroups/unknown/providers/Microsoft.ContainerService/managedClusters/%s"
                    .formatted(subscription().orElse("unknown"), name(facts)));
    Map<String, Object> cluster =
        new HashMap<>(
            Map.of(
                "id",
                id,
                "name",
                name(facts),
                "kubernetes_version",
                sketch.from.toString(),
                "node_resource_group",
                resourceGroup()));
    nodes
        .get(0)
        .label("topology.kubernetes.io/region")
        .ifPresent(it -> cluster.put("location", it));
    sketch.add(
        Sketch.address("cluster", name(facts)),
        "azurerm_kubernetes_cluster",
        cluster,
        sketch.upgrades() ? Map.of("kubernetes_version", sketch.to.toString()) : Map.of());
    Map<String, List<Node>> byPool = new TreeMap<>();
    for (Node node : nodes) {
      groupOf(node)
          .ifPresent(name -> byPool.computeIfAbsent(name, key -> new ArrayList<>()).add(node));
    }
    byPool.forEach(
        (name, own) -> {
          Map<String, Object> pool =
              pool(sketch, new AzureFacts(facts).pool(id, name).known(), own);
          pool.putAll(Map.of("name", name, "kubernetes_cluster_id", id));
          boolean upgrades = rolls.test(name) && sketch.upgrades();
          sketch.add(
              Sketch.address("nodepool", name),
              "azurerm_kubernetes_cluster_node_pool",
              pool,
              upgrades ? Map.of("orchestrator_version", sketch.to.toString()) : Map.of());
          if (rolls.test(name) && !upgrades) {
            sketch.add(
                Sketch.address("nodeimage", name),
                "azapi_resource_action",
                Map.of(),
                Map.of(
                    "type",
                    "Microsoft.ContainerService/managedClusters/agentPools",
                    "resource_id",
                    id + "/agentPools/" + name,
                    "action",
                    "upgradeNodeImageVersion"));
          }
        });
  }

  private static Map<String, Object> pool(Sketch sketch, Optional<AgentPool> live, List<Node> own) {
    Node first = own.get(0);
    Map<String, Object> pool = new HashMap<>();
    Map<String, Object> upgrade = new HashMap<>();
    pool.put("node_count", own.size());
    pool.put(
        "orchestrator_version",
        (sketch.isFirstStep ? KubeVersion.oldestKubelet(own).orElse(sketch.from) : sketch.from)
            .toString());
    // Neither is known from outside, so new nodes are taken to be like the live ones.
    pool.put(
        "node_taints",
        first.taints().stream()
            .filter(
                taint ->
                    own.stream().allMatch(it -> it.taints().contains(taint))
                        && !taint.key().startsWith("node.kubernetes.io/"))
            .map(Taint::toString)
            .toList());
    pool.put(
        "node_labels",
        first.labels().entrySet().stream()
            .filter(
                label ->
                    !label.getKey().matches("agentpool|.*(kubernetes\\.io|azure\\.com)/.*")
                        && own.stream().allMatch(it -> it.labels().entrySet().contains(label)))
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    first.instanceType().ifPresent(it -> pool.put("vm_size", it));
    first
        .label("kubernetes.azure.com/mode")
        .ifPresent(it -> pool.put("mode", Phrases.capitalized(it)));
    first
        .label("kubernetes.azure.com/scalesetpriority")
        .ifPresent(it -> pool.put("priority", Phrases.capitalized(it)));
    live.ifPresentOrElse(
        it -> {
          it.maxPods().ifPresent(value -> pool.put("max_pods", value));
          it.subnetId().ifPresent(value -> pool.put("vnet_subnet_id", value));
          it.podSubnetId().ifPresent(value -> pool.put("pod_subnet_id", value));
          it.maxSurge().ifPresent(value -> upgrade.put("max_surge", value));
          it.maxUnavailable().ifPresent(value -> upgrade.put("max_unavailable", value));
          it.drainTimeoutInMinutes()
              .ifPresent(value -> upgrade.put("drain_timeout_in_minutes", value));
          it.nodeSoakDurationInMinutes()
              .ifPresent(value -> upgrade.put("node_soak_duration_in_minutes", value));
        },
        () ->
            sketch.assume(
                "Where AKS's upgrade settings were not read, its defaults stand in: a surge of 10%, and 30 minutes to drain a node."));
    pool.put("upgrade_settings", List.of(upgrade));
    return pool;
  }
}
