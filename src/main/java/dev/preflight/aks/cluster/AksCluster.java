package dev.preflight.aks.cluster;

import dev.preflight.aks.nodepool.AksNodeLabels;
import dev.preflight.aks.nodepool.PoolChange;
import dev.preflight.azure.AgentPool;
import dev.preflight.azure.AzureFacts;
import dev.preflight.azure.ClusterProfile;
import dev.preflight.azure.Region;
import dev.preflight.azure.ResourceIds;
import dev.preflight.fact.Fact;
import dev.preflight.io.Lazy;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.model.Cluster;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An AKS cluster, with all that the plan, Azure and the cluster itself say of it. */
public final class AksCluster {
  private final AksPlan plan;
  private final Optional<String> id;
  private final Optional<Settings> settings;
  private final List<AksPool> pools;
  private final List<Resource> windows;
  private final Lazy<Versions> versions = new Lazy<>(() -> new Versions(this));
  private final Lazy<List<PoolChange>> changes = new Lazy<>(() -> PoolChange.in(this));
  private final Lazy<Map<String, List<Node>>> nodesByPool =
      new Lazy<>(
          () ->
              nodes().stream()
                  .collect(Collectors.groupingBy(node -> AksNodeLabels.poolOf(node).orElse(""))));

  AksCluster(
      AksPlan plan,
      Optional<String> id,
      Optional<Settings> settings,
      List<AksPool> pools,
      List<Resource> windows) {
    this.plan = plan;
    this.id = id;
    this.settings = settings;
    this.pools = pools;
    this.windows = windows;
  }

  /** The same as that of its {@link #model}. */
  public String key() {
    return resource()
        .map(it -> it.address().text() + (it.deposed() ? " (deposed)" : ""))
        .or(() -> id)
        .orElseGet(() -> pools.get(0).resource().address().text());
  }

  public String name() {
    return id.flatMap(it -> ResourceIds.nameOf(it, "managedClusters"))
        .or(() -> resource().flatMap(it -> it.latest("name").text()))
        .orElseGet(this::key);
  }

  /** Empty for a cluster yet to be made. */
  public Optional<String> id() {
    return id;
  }

  /** Empty when the plan has only its node pools. */
  public Optional<Settings> settings() {
    return settings;
  }

  public List<AksPool> pools() {
    return pools;
  }

  public List<PoolChange> poolChanges() {
    return changes.get();
  }

  public Versions versions() {
    return versions.get();
  }

  /** Its maintenance configurations that are resources of their own. */
  List<Resource> windows() {
    return windows;
  }

  public Plan plan() {
    return plan.plan();
  }

  public AksSubnets subnets() {
    return plan.subnets();
  }

  public AzureFacts azure() {
    return plan.azure();
  }

  public Fact<ClusterState> state() {
    return plan.stateOf(this);
  }

  public Cluster model() {
    return new Cluster(
        key(),
        address(),
        name(),
        "AKS",
        action(),
        resource().filter(it -> it.action().destroys()).map(Cause::ofDestruction).orElse(List.of()),
        versions().controlPlane(),
        poolChanges().stream().map(PoolChange::group).toList(),
        state(),
        AksNodeLabels.CONVENTIONS);
  }

  public Optional<ResourceAddress> address() {
    return resource().map(Resource::address);
  }

  /** Empty when the cluster lives in another Terraform state. */
  public Optional<Resource> resource() {
    return settings.filter(Settings::isDeclared).map(it -> it.main().resource());
  }

  public Action action() {
    return settings.map(Settings::action).orElse(Action.UNPLANNED);
  }

  public boolean survives() {
    return !action().creates() && !action().destroys();
  }

  public Value before(AksField field) {
    return settings.map(it -> it.before(field)).orElse(Value.ABSENT);
  }

  public Value after(AksField field) {
    return settings.map(it -> it.after(field)).orElse(Value.ABSENT);
  }

  public boolean changes(AksField field) {
    return settings.filter(it -> it.changes(field)).isPresent();
  }

  /** What the control plane ran when Terraform last looked, with its patch where that is known. */
  public Value runningVersion() {
    Value running = before(AksField.RUNNING_VERSION);
    return running.isUnset() ? before(AksField.CLUSTER_VERSION) : running;
  }

  /** Whether the control plane is asked for an older minor or patch than it runs. */
  public boolean isDowngraded() {
    return changes(AksField.CLUSTER_VERSION)
        && Release.goesBack(runningVersion(), after(AksField.CLUSTER_VERSION));
  }

  boolean isUpgraded() {
    return changes(AksField.CLUSTER_VERSION)
        && Release.goesBack(after(AksField.CLUSTER_VERSION), runningVersion());
  }

  /** Its own and its pools'. */
  Stream<Settings> allSettings() {
    return Stream.concat(settings.stream(), pools.stream().map(AksPool::settings));
  }

  /**
   * The resources that change it or its pools through an azapi body that is known only at apply.
   */
  public List<ResourceAddress> opaque() {
    return allSettings()
        .filter(Settings::existsBefore)
        .flatMap(it -> it.opaque().stream())
        .map(Resource::address)
        .distinct()
        .toList();
  }

  /** Asks for its Kubernetes objects. */
  public ClusterQuery query() {
    List<String> hosts =
        Stream.of(AksField.FQDN, AksField.PRIVATE_FQDN)
            .flatMap(it -> before(it).text().stream())
            .toList();
    return new ClusterQuery(
        key(), name(), hosts, Optional.empty(), Set.of(ClusterQuery.Extra.DISRUPTION));
  }

  public Optional<ClusterProfile> profile() {
    return id.flatMap(it -> azure().profile(it).known());
  }

  /** The versions that AKS offers its control plane. */
  Fact<List<String>> offeredVersions() {
    return id.map(azure()::upgrades).orElseGet(Fact::absent);
  }

  public Optional<String> location() {
    return settings
        .flatMap(it -> it.main().resource().latest("location").text())
        .or(() -> profile().map(ClusterProfile::location))
        .map(it -> new Region("", it).location());
  }

  /** A new cluster has no id, and takes its subscription from its subnet's. */
  public Optional<Region> region() {
    Stream<String> subnets =
        pools.stream().flatMap(pool -> pool.latest(AksField.SUBNET).text().stream());
    return id.or(subnets::findFirst)
        .flatMap(it -> location().flatMap(location -> Region.of(it, location)));
  }

  /** Whether Azure was read, and has a node pool of this name. */
  public boolean isKnownToHavePool(String name) {
    return id.flatMap(it -> azure().pools(it).known())
        .filter(live -> live.stream().anyMatch(pool -> pool.name().equals(name)))
        .isPresent();
  }

  public Optional<AgentPool> livePool(AksPool pool) {
    return pool.nameBefore().flatMap(name -> id.flatMap(it -> azure().pool(it, name).known()));
  }

  /** Azure's account of a node pool, if the plan only patches it and so omits its settings. */
  public Optional<AgentPool> undeclaredPool(AksPool pool) {
    return livePool(pool).filter(any -> !pool.settings().isDeclared());
  }

  /** A patch does not tell a pool's priority, so then Azure or the pool's nodes do. */
  public boolean isSpot(AksPool pool) {
    if (Values.is(pool.latest(AksField.PRIORITY), "Spot")) {
      return true;
    }
    return !pool.settings().isDeclared()
        && livePool(pool)
            .flatMap(AgentPool::scaleSetPriority)
            .map("Spot"::equalsIgnoreCase)
            .orElseGet(() -> nodesOf(pool).stream().anyMatch(AksNodeLabels::isSpot));
  }

  /** None if they were not read: counts then come from the plan, and the rehearsal says so. */
  public List<Node> nodes() {
    return state().flatMap(ClusterState::nodes).known().orElse(List.of());
  }

  public List<Node> nodesOf(AksPool pool) {
    return pool.nameBefore().map(nodesByPool.get()::get).orElse(List.of());
  }

  /** The nodes that a pool has now, from the freshest source. */
  public int countOf(AksPool pool) {
    int registered = nodesOf(pool).size();
    return registered > 0
        ? registered
        : livePool(pool)
            .flatMap(AgentPool::count)
            .or(() -> Values.positive(pool.settings().before(AksField.COUNT)))
            .or(() -> Values.positive(pool.settings().before(AksField.MIN_COUNT)))
            .orElse(0);
  }

  public Optional<String> nodeResourceGroup() {
    return before(AksField.NODE_RESOURCE_GROUP)
        .text()
        .or(() -> profile().flatMap(ClusterProfile::nodeResourceGroup));
  }

  /**
   * Whether the code leaves an attribute out. The plan's values cannot tell, for a computed one.
   */
  public boolean omits(AksPool pool, AksField field) {
    AttributeRef setting = pool.settings().setting(field);
    if (setting.path().startsWith("body.")) {
      return pool.settings().after(field).isUnset();
    }
    Value expression = plan().configuration().expression(setting.address(), setting.path());
    return expression.get("references").isUnset() && expression.get("constant_value").isUnset();
  }

  public Optional<Instant> now() {
    return plan().header().timestamp();
  }
}
