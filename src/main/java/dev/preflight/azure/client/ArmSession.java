package dev.preflight.azure.client;

import static dev.preflight.azure.AzureTopic.AZURE;

import dev.preflight.azure.AgentPool;
import dev.preflight.azure.AzureTopic;
import dev.preflight.azure.ClusterProfile;
import dev.preflight.azure.Quota;
import dev.preflight.azure.Region;
import dev.preflight.azure.ResourceIds;
import dev.preflight.azure.SubnetUsage;
import dev.preflight.azure.VmSize;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.fact.Scope;
import dev.preflight.fact.Topic;
import dev.preflight.io.Parallel;
import dev.preflight.io.ReadFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** The calls that answer one query, side by side. A call that fails costs only its own fact. */
final class ArmSession {
  private static final int CALLS_AT_ONCE = 8;
  private static final String GUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
  private static final String NAME = "[-.\\p{L}\\d_()]{0,127}[-\\p{L}\\d_()]";
  private static final String PROVIDERS =
      "(?i)/subscriptions/" + GUID + "/resourceGroups/" + NAME + "/providers/Microsoft\\.";
  private static final String NETWORK = PROVIDERS + "Network/virtualNetworks/" + NAME;
  private static final String CLUSTER = PROVIDERS + "ContainerService/managedClusters/" + NAME;

  private static final String AKS_API = "?api-version=2025-10-01";

  private record Named(String name) {}

  private record Upgrades(ControlPlaneProfile controlPlaneProfile) {}

  private record ControlPlaneProfile(Optional<List<Upgrade>> upgrades) {}

  private record Upgrade(String kubernetesVersion) {}

  private record Sku(
      String name, Optional<String> family, Optional<List<Capability>> capabilities) {
    Optional<Double> number(String capability) {
      return capabilities.stream()
          .flatMap(List::stream)
          .filter(it -> it.name.equals(capability) && it.value.matches("\\d+(\\.\\d+)?"))
          .map(it -> Double.valueOf(it.value))
          .findFirst();
    }

    Optional<VmSize> vmSize() {
      Optional<Double> vcpus = number("vCPUs");
      Optional<Long> mebibytes = number("MemoryGB").map(gib -> Math.round(gib * 1024));
      return family
          .filter(any -> vcpus.isPresent() && mebibytes.isPresent())
          .map(
              quota ->
                  new VmSize(name, quota, vcpus.orElseThrow().intValue(), mebibytes.orElseThrow()));
    }
  }

  private record Capability(String name, String value) {}

  private final ArmClient arm;
  private final Parallel.Pool pool;
  private final Facts.Builder facts = Facts.builder();
  private final List<Runnable> waits = new ArrayList<>();

  private ArmSession(ArmClient arm, Parallel.Pool pool) {
    this.arm = arm;
    this.pool = pool;
  }

  static Facts read(Query query, ArmClient arm, Duration limit) {
    String late = "Azure did not answer within " + limit.toSeconds() + " s";
    try (Parallel.Pool pool = new Parallel.Pool(CALLS_AT_ONCE, limit, late)) {
      return new ArmSession(arm, pool).read(query);
    }
  }

  private Facts read(Query query) {
    start(AzureTopic.PROFILE, query::names, "settings", this::profile);
    start(AzureTopic.CLUSTERS, query::names, "clusters", this::clusters);
    start(AzureTopic.SUBNETS, query::names, "subnet usage", this::subnets);
    start(AzureTopic.POOLS, query::names, "node pools", this::pools);
    start(AzureTopic.UPGRADES, query::names, "upgrade profile", this::upgrades);
    start(AzureTopic.WINDOWS, query::names, "maintenance windows", this::windows);
    start(AzureTopic.QUOTAS, topic -> regions(query.names(topic)), "vCPU quotas", this::quotas);
    start(AzureTopic.VM_SIZES, topic -> regions(query.names(topic)), "VM sizes", this::vmSizes);
    return soFar();
  }

  private <T> void start(
      Topic<T> topic,
      Function<Topic<T>, Set<String>> names,
      String what,
      Function<String, T> call) {
    for (String name : names.apply(topic)) {
      Parallel<T> answer = pool.start(() -> call.apply(name));
      String subject =
          "the " + what + " of " + ResourceIds.key(name.substring(name.lastIndexOf('/') + 1));
      waits.add(() -> facts.put(topic, Scope.NONE, name, await(subject, answer)));
    }
  }

  private <T> Fact<T> await(String subject, Parallel<T> answer) {
    try {
      return Fact.of(pool.await(answer));
    } catch (ReadFailure failure) {
      return Fact.unavailable(AZURE.missing(subject + " could not be read: " + failure.reason()));
    }
  }

  private Facts soFar() {
    waits.forEach(Runnable::run);
    return facts.build();
  }

  private Set<String> regions(Set<String> asked) {
    Set<String> regions = new TreeSet<>(asked);
    if (regions.remove(AzureTopic.CLUSTERS_REGIONS)) {
      soFar()
          .table(AzureTopic.PROFILE)
          .forEach(
              (id, profile) ->
                  profile
                      .known()
                      .flatMap(it -> Region.of(id, it.location()))
                      .ifPresent(region -> regions.add(region.key())));
    }
    return regions;
  }

  private ClusterProfile profile(String cluster) {
    return arm.get(aks(cluster, ""), ClusterProfile.class);
  }

  private List<AzureTopic.Listed> clusters(String subscription) {
    String path =
        "/subscriptions/%s/providers/Microsoft.ContainerService/managedClusters"
            .formatted(checked(subscription, "(?i)" + GUID));
    return arm.list(path + AKS_API, AzureTopic.Listed.class).toList();
  }

  /** Azure gives -1 for what it does not count, such as a gateway subnet's IP addresses. */
  private List<SubnetUsage> subnets(String network) {
    return arm.list(checked(network, NETWORK) + "/usages?api-version=2025-01-01", SubnetUsage.class)
        .filter(it -> it.used() >= 0 && it.limit() >= 0)
        .sorted(Comparator.comparing(SubnetUsage::id))
        .toList();
  }

  private List<AgentPool> pools(String cluster) {
    return arm.list(aks(cluster, "/agentPools"), AgentPool.class)
        .sorted(Comparator.comparing(AgentPool::name))
        .toList();
  }

  /** A cluster on the newest version lists no upgrades. */
  private List<String> upgrades(String cluster) {
    Upgrades profile = arm.get(aks(cluster, "/upgradeProfiles/default"), Upgrades.class);
    return profile.controlPlaneProfile.upgrades.stream()
        .flatMap(List::stream)
        .map(Upgrade::kubernetesVersion)
        .sorted()
        .toList();
  }

  private List<String> windows(String cluster) {
    return arm.list(aks(cluster, "/maintenanceConfigurations"), Named.class)
        .map(Named::name)
        .sorted()
        .toList();
  }

  private List<Quota> quotas(String region) {
    return arm.list(compute(region, "/locations/{}/usages?api-version=2025-04-01"), Quota.class)
        .filter(it -> it.used() >= 0 && it.limit() >= 0)
        .sorted(Comparator.comparing(Quota::name))
        .toList();
  }

  private List<VmSize> vmSizes(String region) {
    String path = compute(region, "/skus?api-version=2021-07-01&$filter=location%20eq%20%27{}%27");
    return arm.list(path, Sku.class)
        .flatMap(sku -> sku.vmSize().stream())
        .sorted(Comparator.comparing(VmSize::name))
        .toList();
  }

  private static String aks(String cluster, String part) {
    return checked(cluster, CLUSTER) + part + AKS_API;
  }

  private static String compute(String region, String part) {
    String[] key = checked(region, GUID + "/[a-z0-9]{1,64}").split("/", 2);
    return "/subscriptions/" + key[0] + "/providers/Microsoft.Compute" + part.replace("{}", key[1]);
  }

  /**
   * Ids come from a plan, which may be hostile: none may reach another host, another resource or
   * the query string.
   */
  private static String checked(String id, String form) {
    if (!id.matches(form)) {
      throw new ReadFailure("the plan's id for it is not a well-formed Azure id");
    }
    return id;
  }
}
