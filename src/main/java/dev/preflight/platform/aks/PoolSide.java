package dev.preflight.platform.aks;

import dev.preflight.live.azure.AgentPool;
import dev.preflight.model.NodeShape;
import dev.preflight.plan.Value;
import dev.preflight.platform.aks.view.AksPool;
import dev.preflight.platform.aks.view.Field;
import dev.preflight.platform.aks.view.Settings;
import dev.preflight.platform.aks.view.Subnet;
import dev.preflight.platform.aks.view.Subnets;
import dev.preflight.platform.aks.view.Values;
import java.util.Optional;
import java.util.function.Function;

/** A pool as it is now, or as the apply leaves it. */
record PoolSide(Site site, AksPool pool, boolean planned) {
  static PoolSide before(Site site, AksPool pool) {
    return new PoolSide(site, pool, false);
  }

  static PoolSide after(Site site, AksPool pool) {
    return new PoolSide(site, pool, true);
  }

  Value get(Field field) {
    return planned ? pool.settings().after(field) : pool.settings().before(field);
  }

  Optional<String> name() {
    return planned ? pool.nameAfter() : pool.nameBefore();
  }

  Optional<String> vmSize() {
    return get(Field.VM_SIZE).text().or(() -> live().flatMap(AgentPool::vmSize));
  }

  boolean isSystem() {
    return (pool.inline() && pool.isAzurerm()) || Values.is(get(Field.MODE), "System");
  }

  boolean isSpot() {
    return Values.is(get(Field.PRIORITY), "Spot");
  }

  boolean isWindows() {
    return Values.is(get(Field.OS_TYPE), "Windows");
  }

  /** A pool that names no subnet goes into that of the cluster's first pool. */
  Optional<Subnet> subnet() {
    Optional<Subnet> own = subnet(Field.SUBNET, AgentPool::subnetId);
    if (own.isPresent() || get(Field.SUBNET).isUnknown() || pool.inline()) {
      return own;
    }
    return site.cluster().pools().stream()
        .filter(AksPool::inline)
        .findFirst()
        .flatMap(first -> new PoolSide(site, first, planned).subnet());
  }

  Optional<Subnet> podSubnet() {
    return subnet(Field.POD_SUBNET, AgentPool::podSubnetId);
  }

  boolean usesStaticBlocks() {
    return get(Field.POD_ALLOCATION)
        .text()
        .or(() -> live().flatMap(AgentPool::podIpAllocationMode))
        .filter("StaticBlock"::equalsIgnoreCase)
        .isPresent();
  }

  NetworkMode networkMode() {
    return NetworkMode.of(
        site, planned, !get(Field.POD_SUBNET).isUnset() || podSubnet().isPresent());
  }

  int maxPods() {
    return Values.positive(get(Field.MAX_PODS))
        .or(() -> live().flatMap(AgentPool::maxPods))
        .map(pods -> Math.min(pods, 1000))
        .orElseGet(() -> networkMode().defaultMaxPods());
  }

  NodeShape.Size size() {
    int desired = planned ? plannedCount() : site.countOf(pool);
    return get(Field.AUTOSCALING).isTrue()
        ? new NodeShape.Size(
            desired,
            get(Field.MIN_COUNT).integer().orElse(0),
            get(Field.MAX_COUNT).integer().orElse(desired),
            true)
        : new NodeShape.Size(desired, desired, desired, false);
  }

  private int plannedCount() {
    Settings settings = pool.settings();
    int kept = settings.action().creates() ? 0 : site.countOf(pool);
    Value count = get(Field.COUNT);
    int asked = settings.isWritten(Field.COUNT) ? count.integer().orElse(kept) : kept;
    return Math.max(
        asked, get(Field.AUTOSCALING).isTrue() ? get(Field.MIN_COUNT).integer().orElse(0) : 0);
  }

  private Optional<Subnet> subnet(Field field, Function<AgentPool, Optional<String>> liveId) {
    Subnets subnets = site.subnets();
    return (planned ? subnets.after(pool, field) : subnets.before(pool, field))
        .or(
            () ->
                pool.settings().isDeclared()
                    ? Optional.empty()
                    : live().flatMap(liveId).map(subnets::withId));
  }

  private Optional<AgentPool> live() {
    return planned && pool.settings().action().creates() ? Optional.empty() : site.livePool(pool);
  }
}
