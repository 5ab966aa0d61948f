package dev.preflight.aks.capacity;

import dev.preflight.aks.nodepool.PoolChange;
import dev.preflight.aks.nodepool.PoolSide;
import dev.preflight.azure.AzureFacts;
import dev.preflight.azure.Quota;
import dev.preflight.azure.Region;
import dev.preflight.azure.VmSize;
import dev.preflight.fact.Fact;
import dev.preflight.fact.MissingInput;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.model.QuotaLoad;
import dev.preflight.model.Requester;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sums the vCPUs that new nodes ask of each quota. */
public final class QuotaLoads {
  private record Bucket(Region region, String quota, int stage) {}

  private final AzureFacts azure;
  private final Map<Bucket, List<QuotaLoad.Demand>> demands = new LinkedHashMap<>();
  private final Map<MissingInput, PoolChange> gaps = new LinkedHashMap<>();

  private QuotaLoads(AzureFacts azure) {
    this.azure = azure;
  }

  public static List<QuotaLoad> of(AzureFacts azure, List<PoolChange> changes) {
    QuotaLoads sums = new QuotaLoads(azure);
    changes.stream().filter(PoolChange::startsNodes).forEach(sums::add);
    List<QuotaLoad> loads = new ArrayList<>();
    sums.demands.forEach(
        (bucket, asks) ->
            loads.add(
                new QuotaLoad(
                    bucket.quota(),
                    bucket.region().location(),
                    QuotaLoad.Unit.VCPU,
                    sums.usage(bucket),
                    asks)));
    sums.gaps.forEach((gap, change) -> loads.add(uncounted(change, gap)));
    return loads;
  }

  private static QuotaLoad uncounted(PoolChange change, MissingInput gap) {
    QuotaLoad.Demand nothing =
        new QuotaLoad.Demand(
            change.setting(), Requester.of(change.group(), ""), 0, 0, List.of(), "");
    return new QuotaLoad("vCPUs", "", QuotaLoad.Unit.VCPU, Fact.unavailable(gap), List.of(nothing));
  }

  private void add(PoolChange change) {
    Optional<Region> region = change.cluster().region();
    Fact<VmSize> size = size(change.after());
    if (region.isEmpty() || size.known().isEmpty()) {
      String unlisted =
          "Azure does not list the VM size of %s in its region"
              .formatted(Phrases.quoted(change.group().name()));
      gaps.putIfAbsent(size.missing().orElse(MissingInput.because(unlisted)), change);
      return;
    }
    VmSize planned = size.known().get();
    for (String quota : quotas(change.after(), planned)) {
      // A present size that is not known is taken to free as much as the new one takes.
      int held =
          size(change.before())
              .known()
              .map(old -> quotas(change.before(), old).contains(quota) ? old.vcpus() : 0)
              .orElse(planned.vcpus());
      Bucket bucket = new Bucket(region.get(), quota, change.stage());
      Optional<Peak> peak = Peak.of(change.group(), held, planned.vcpus());
      int left = usage(bucket).known().map(it -> it.limit() - it.used()).orElse(Integer.MAX_VALUE);
      peak.ifPresent(
          it ->
              demands
                  .computeIfAbsent(bucket, key -> new ArrayList<>())
                  .add(demand(change, it, planned, left)));
      if (peak.filter(it -> it.amount() > left).isPresent()) {
        return;
      }
    }
  }

  private static List<String> quotas(PoolSide side, VmSize size) {
    return side.isSpot() ? List.of(Quota.SPOT) : List.of(size.family(), Quota.REGIONAL);
  }

  private Fact<VmSize> size(PoolSide side) {
    Optional<Region> region = side.cluster().region();
    Optional<String> name = side.vmSize();
    return region.isPresent() && name.isPresent()
        ? azure.vmSize(region.get(), name.get())
        : Fact.unavailable(
            "the plan does not show the "
                + (region.isEmpty()
                    ? "subscription and region of " + side.cluster().name()
                    : "VM size of " + Phrases.quoted(side.pool().name())));
  }

  private Fact<QuotaLoad.Usage> usage(Bucket bucket) {
    return azure
        .quota(bucket.region(), bucket.quota())
        .map(it -> new QuotaLoad.Usage((int) it.limit(), (int) it.used()));
  }

  private static QuotaLoad.Demand demand(PoolChange change, Peak peak, VmSize size, int left) {
    List<String> sums = new ArrayList<>(List.of(peak.equation() + " vCPUs of " + size.name()));
    int least = peak.clamped();
    if (change.group().operation() instanceof Operation.Roll roll
        && roll.pace().surge() > 1
        && change
            .group()
            .versionBefore()
            .filter(version -> version.isAbove(new KubeVersion(1, 34)))
            .isPresent()) {
      least -= (roll.pace().surge() - 1) * size.vcpus();
      sums.add("from 1.35 on, AKS falls back to one surge node when quota is short");
    }
    return new QuotaLoad.Demand(
        change.setting(),
        Requester.of(change.group(), peak.subject()),
        least,
        peak.clamped(),
        sums,
        change.waysOut(left / Math.max(1, size.vcpus()), "a VM size of another family"));
  }
}
