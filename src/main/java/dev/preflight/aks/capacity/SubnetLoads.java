package dev.preflight.aks.capacity;

import dev.preflight.aks.cluster.AksField;
import dev.preflight.aks.cluster.AksSubnet;
import dev.preflight.aks.cluster.NetworkMode;
import dev.preflight.aks.nodepool.PoolChange;
import dev.preflight.aks.nodepool.PoolSide;
import dev.preflight.azure.AzureCliOutput;
import dev.preflight.azure.AzureFacts;
import dev.preflight.azure.SubnetUsage;
import dev.preflight.fact.Fact;
import dev.preflight.fact.MissingInput;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Phrases;
import dev.preflight.model.Requester;
import dev.preflight.model.SubnetLoad;
import dev.preflight.model.SubnetLoad.Demand;
import dev.preflight.model.SubnetLoad.Need;
import dev.preflight.model.SubnetLoad.Room;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sums each subnet's use and demand over every pool of every cluster in it. */
public final class SubnetLoads {
  private static final String SUPPLY =
      "use --live, or pass the output of `" + AzureCliOutput.COMMAND + "` to --state";

  private final AzureFacts azure;
  private final Map<String, Long> heldByPools = new HashMap<>();

  private record Ask(PoolChange change, PoolIpUse use, Peak peak) {
    String subnet() {
      return use.subnet().key();
    }
  }

  public static List<SubnetLoad> of(AzureFacts azure, List<PoolChange> changes) {
    return new SubnetLoads(azure, changes).loads(changes);
  }

  private SubnetLoads(AzureFacts azure, List<PoolChange> changes) {
    this.azure = azure;
    for (PoolChange change : changes) {
      // A cluster that goes may free its addresses in time, so they prove nothing.
      if (change.cluster().survives()) {
        for (PoolIpUse use : PoolIpUse.of(change.before())) {
          long held = (long) use.perNode() * change.group().nodeCount();
          heldByPools.merge(use.subnet().key(), held, Long::sum);
        }
      }
    }
  }

  private List<SubnetLoad> loads(List<PoolChange> changes) {
    List<Ask> asks = new ArrayList<>();
    List<SubnetLoad> loads = new ArrayList<>();
    for (PoolChange change : changes) {
      Optional<String> unknown = whyUncountable(change);
      if (unknown.isPresent()) {
        loads.add(uncounted(change, unknown.get()));
        continue;
      }
      for (PoolIpUse use : PoolIpUse.of(change.after())) {
        Peak.of(change.group(), heldPerNode(change, use), use.perNode())
            .ifPresent(peak -> asks.add(new Ask(change, use, peak)));
      }
    }
    asks.stream()
        .collect(Collectors.groupingBy(Ask::subnet, LinkedHashMap::new, Collectors.toList()))
        .forEach((subnet, ofSubnet) -> load(ofSubnet).ifPresent(loads::add));
    return loads;
  }

  private static long heldPerNode(PoolChange change, PoolIpUse planned) {
    return PoolIpUse.of(change.before()).stream()
        .filter(use -> use.subnet().key().equals(planned.subnet().key()))
        .mapToLong(PoolIpUse::perNode)
        .sum();
  }

  private Fact<Room> room(PoolIpUse use) {
    AksSubnet subnet = use.subnet();
    long held = heldByPools.getOrDefault(subnet.key(), 0L);
    if (use.kind() == PoolIpUse.Kind.POD_RANGE) {
      return room(AksSubnet.size(subnet.ranges().get(0)), held, false);
    }
    Optional<SubnetUsage> usage = azure.subnet(subnet.id()).known();
    if (usage.isPresent()) {
      long limit =
          subnet.resized()
              ? subnet.usable().map(Long::valueOf).orElse(usage.get().limit())
              : usage.get().limit();
      // Azure does not document whether it counts what a delegated pod subnet has handed out.
      return use.kind() == PoolIpUse.Kind.POD_SUBNET && usage.get().used() < held
          ? room(limit, held, false)
          : room(limit, usage.get().used(), true);
    }
    return subnet
        .usable()
        .map(usable -> room(usable, held, subnet.fresh()))
        .orElseGet(
            () ->
                Fact.unavailable(
                    whyUnread(subnet)
                        .wantedFor("the plan does not show the size of " + subnet.name())));
  }

  private static Fact<Room> room(long usable, long used, boolean measured) {
    int limit = (int) Math.min(Integer.MAX_VALUE, usable);
    return Fact.of(new Room(limit, (int) Math.max(0, limit - used), measured, Fact.absent()));
  }

  private Optional<SubnetLoad> load(List<Ask> asks) {
    PoolIpUse use = asks.get(0).use();
    AksSubnet subnet = use.subnet();
    Fact<Room> room = room(use);
    int free = room.known().map(Room::free).orElse(0);
    // Nothing reports a pod range's use, so it is mentioned only when the plan shows it too small.
    if (use.kind() == PoolIpUse.Kind.POD_RANGE
        && asks.stream().mapToLong(ask -> ask.peak().amount()).sum() <= free) {
      return Optional.empty();
    }
    List<MissingInput> gaps = new ArrayList<>();
    if (room.known().filter(it -> !it.measured()).isPresent()
        && use.kind() != PoolIpUse.Kind.POD_RANGE) {
      gaps.add(whyUnread(subnet).wantedFor("a plan does not show what else uses " + subnet.name()));
    }
    if (asks.stream().anyMatch(ask -> ask.change().after().networkMode() == NetworkMode.UNKNOWN)) {
      gaps.add(
          MissingInput.because(
              "the plan does not show the cluster's network plugin, which decides what a node takes of "
                  + subnet.name()
                  + "; use --live"));
    }
    return Optional.of(
        new SubnetLoad(
            List.of(subnet.name()),
            Optional.empty(),
            Optional.of(String.join(", ", subnet.ranges())).filter(it -> !it.isEmpty()),
            room,
            asks.stream().map(ask -> demand(ask, free)).toList(),
            gaps));
  }

  private MissingInput whyUnread(AksSubnet subnet) {
    return azure
        .subnet(subnet.id())
        .missing()
        .orElse(MissingInput.because("Azure gave no count for it; " + SUPPLY));
  }

  private static Optional<String> whyUncountable(PoolChange change) {
    PoolSide after = change.after();
    Predicate<AksField> unknown =
        field -> after.get(field).isUnknown() && !change.cluster().omits(change.pool(), field);
    if (!change.startsNodes() && !unknown.test(AksField.COUNT)) {
      return Optional.empty();
    }
    String late = " of " + Phrases.quoted(change.group().name()) + " is known only after apply";
    if (after.subnet().isEmpty()) {
      return Optional.of(
          after.get(AksField.SUBNET).isUnknown()
              ? "the subnet" + late
              : "the plan names no subnet for the node pools of "
                  + change.cluster().name()
                  + ", as when AKS manages the network");
    }

    return Stream.of(AksField.COUNT, AksField.MAX_PODS, AksField.MAX_SURGE)
        .filter(field -> unknown.test(field) && (field != AksField.MAX_SURGE || change.rolls()))
        .findFirst()
        .map(field -> change.pool().settings().spelling(field) + late);
  }

  private static SubnetLoad uncounted(PoolChange change, String reason) {
    Demand demand =
        new Demand(
            change.setting(),
            Requester.of(change.group(), ""),
            Need.NONE,
            Need.NONE,
            change.stage(),
            List.of(),
            "");
    return new SubnetLoad(
        change.group().name(),
        Optional.empty(),
        Optional.empty(),
        Fact.unavailable(reason),
        List.of(demand));
  }

  private static Demand demand(Ask ask, int free) {
    PoolChange change = ask.change();
    Need need = new Need(ask.peak().clamped(), 0);
    List<String> sums = new ArrayList<>(List.of(ask.peak().equation() + ": " + ask.use().why()));
    change.surgeOrigin().ifPresent(sums::add);
    NodeShape.Size size = change.after().size();
    if (size.autoscaled() && size.max() > size.desired()) {
      sums.add(
          "that is for %s; at its maximum of %s the pool alone holds %s"
              .formatted(
                  Phrases.count(size.desired(), "node"),
                  size.max(),
                  (long) size.max() * ask.use().perNode()));
    }
    return new Demand(
        change.setting(),
        Requester.of(change.group(), ask.peak().subject()),
        need,
        need,
        change.stage(),
        sums,
        change.waysOut(free / ask.use().perNode(), "another subnet"));
  }
}
