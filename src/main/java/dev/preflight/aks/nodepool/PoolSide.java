package dev.preflight.aks.nodepool;

import dev.preflight.aks.cluster.AksCluster;
import dev.preflight.aks.cluster.AksField;
import dev.preflight.aks.cluster.AksPool;
import dev.preflight.aks.cluster.AksSubnet;
import dev.preflight.aks.cluster.AksSubnets;
import dev.preflight.aks.cluster.NetworkMode;
import dev.preflight.aks.cluster.Settings;
import dev.preflight.aks.cluster.Values;
import dev.preflight.azure.AgentPool;
import dev.preflight.io.json.Value;
import dev.preflight.model.NodeShape;
import java.util.Optional;
import java.util.function.Function;

/** A pool as it is now, or as the apply leaves it. */
public record PoolSide(AksCluster cluster, AksPool pool, boolean planned) {
  public static PoolSide before(AksCluster cluster, AksPool pool) {
    return new PoolSide(cluster, pool, false);
  }

  static PoolSide after(AksCluster cluster, AksPool pool) {
    return new PoolSide(cluster, pool, true);
  }

  public Value get(AksField field) {
    return planned ? pool.settings().after(field) : pool.settings().before(field);
  }

  public Optional<String> name() {
    return planned ? pool.nameAfter() : pool.nameBefore();
  }

  public Optional<String> vmSize() {
    return get(AksField.VM_SIZE).text().or(() -> live().flatMap(AgentPool::vmSize));
  }

  public boolean isSystem() {
    return (pool.inline() && pool.isAzurerm()) || Values.is(get(AksField.MODE), "System");
  }

  public boolean isSpot() {
    return pool.settings().isDeclared()
        ? Values.is(get(AksField.PRIORITY), "Spot")
        : cluster.isSpot(pool);
  }

  public boolean isWindows() {
    return Values.is(get(AksField.OS_TYPE), "Windows");
  }

  /** A pool that names no subnet goes into that of the cluster's first pool. */
  public Optional<AksSubnet> subnet() {
    Optional<AksSubnet> own = subnet(AksField.SUBNET, AgentPool::subnetId);
    if (own.isPresent() || get(AksField.SUBNET).isUnknown() || pool.inline()) {
      return own;
    }
    return cluster.pools().stream()
        .filter(AksPool::inline)
        .findFirst()
        .flatMap(first -> new PoolSide(cluster, first, planned).subnet());
  }

  public Optional<AksSubnet> podSubnet() {
    return subnet(AksField.POD_SUBNET, AgentPool::podSubnetId);
  }

  public boolean usesStaticBlocks() {
    return get(AksField.POD_ALLOCATION)
        .text()
        .or(() -> live().flatMap(AgentPool::podIpAllocationMode))
        .filter("StaticBlock"::equalsIgnoreCase)
        .isPresent();
  }

  public NetworkMode networkMode() {
    return NetworkMode.of(
        cluster, planned, !get(AksField.POD_SUBNET).isUnset() || podSubnet().isPresent());
  }

  public int maxPods() {
    return Values.positive(get(AksField.MAX_PODS))
        .or(() -> live().flatMap(AgentPool::maxPods))
        .map(pods -> Math.min(pods, 1000))
        .orElseGet(() -> networkMode().defaultMaxPods());
  }

  public NodeShape.Size size() {
    int desired = planned ? plannedCount() : cluster.countOf(pool);
    return get(AksField.AUTOSCALING).isTrue()
        ? new NodeShape.Size(
            desired,
            get(AksField.MIN_COUNT).integer().orElse(0),
            get(AksField.MAX_COUNT).integer().orElse(desired),
            true)
        : new NodeShape.Size(desired, desired, desired, false);
  }

  private int plannedCount() {
    Settings settings = pool.settings();
    int kept = settings.action().creates() ? 0 : cluster.countOf(pool);
    Value count = get(AksField.COUNT);
    int asked = settings.isWritten(AksField.COUNT) ? count.integer().orElse(kept) : kept;
    return Math.max(
        asked,
        get(AksField.AUTOSCALING).isTrue() ? get(AksField.MIN_COUNT).integer().orElse(0) : 0);
  }

  private Optional<AksSubnet> subnet(AksField field, Function<AgentPool, Optional<String>> liveId) {
    AksSubnets subnets = cluster.subnets();
    return (planned ? subnets.after(pool, field) : subnets.before(pool, field))
        .or(() -> cluster.undeclaredPool(pool).flatMap(liveId).map(subnets::withId));
  }

  private Optional<AgentPool> live() {
    return planned && pool.settings().action().creates()
        ? Optional.empty()
        : cluster.livePool(pool);
  }
}
