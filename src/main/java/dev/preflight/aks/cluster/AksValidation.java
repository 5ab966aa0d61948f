package dev.preflight.aks.cluster;

import dev.preflight.aks.nodepool.PoolChange;
import dev.preflight.aks.nodepool.Rolls;
import dev.preflight.fact.MissingInput;
import dev.preflight.io.json.Value;
import dev.preflight.model.ApiConstraints;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.model.RejectedChange;
import dev.preflight.terraform.plan.Action;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Changes to a cluster that plan cleanly and that the provider or AKS turns down. */
public record AksValidation(AksCluster cluster, Settings settings) {
  public static final ApiConstraints CONSTRAINTS = new ApiConstraints("aks-constraints.tsv");

  private static final long PORTS_PER_IP = 64_000;

  public static List<RejectedChange> refusals(List<AksCluster> clusters) {
    return clusters.stream()
        .filter(cluster -> cluster.action() != Action.DELETE)
        .flatMap(
            cluster ->
                cluster.settings().stream()
                    .flatMap(settings -> new AksValidation(cluster, settings).all()))
        .distinct()
        .toList();
  }

  /** Only a cluster's upgrade profile says which versions AKS offers it. */
  public static List<MissingInput> unreadProfiles(List<AksCluster> clusters) {
    return clusters.stream()
        .filter(cluster -> cluster.action() == Action.UPDATE && cluster.isUpgraded())
        .flatMap(cluster -> cluster.offeredVersions().missing().stream())
        .toList();
  }

  private Stream<RejectedChange> all() {
    Stream<RejectedChange> own =
        Stream.concat(
                CONSTRAINTS.refusals(settings.main().resource(), Map.of()).stream(),
                Stream.of(networkMigration(), versionNotOffered()).flatMap(Optional::stream))
            .map(refusal -> refusal.costing(RejectedChange.costOf(cluster.action())));
    return Stream.of(own, outboundPorts().stream(), new SubnetValidation(cluster).all())
        .flatMap(each -> each);
  }

  private RejectedChange refusal(AksField field, String reason, String fix, String... evidence) {
    return new RejectedChange(reason, List.of(evidence), fix, settings.setting(field), List.of());
  }

  private boolean turnsTo(AksField field, String word) {
    return Rolls.crossing(settings, field, word).isPresent()
        && Values.is(settings.after(field), word);
  }

  private Optional<RejectedChange> networkMigration() {
    boolean overlay = turnsTo(AksField.PLUGIN_MODE, "overlay");
    boolean cilium = turnsTo(AksField.DATA_PLANE, "cilium");
    if (cilium && (overlay || Values.is(settings.before(AksField.PLUGIN), "kubenet"))) {
      return Optional.of(
          refusal(
              AksField.DATA_PLANE,
              "AKS moves to Azure CNI Overlay and to the Cilium data plane only in two operations",
              "apply the move to overlay first, and Cilium in a second apply"));
    }
    if (cilium && cluster.poolChanges().stream().anyMatch(change -> change.before().isWindows())) {
      return Optional.of(
          refusal(
              AksField.DATA_PLANE,
              "a cluster with a Windows node pool cannot move to the Cilium data plane",
              "remove the Windows node pools in an earlier apply"));
    }
    Value policy = settings.before(AksField.NETWORK_POLICY);
    return overlay && (Values.is(policy, "azure") || Values.is(policy, "calico"))
        ? Optional.of(
            refusal(
                    AksField.PLUGIN_MODE,
                    "AKS documents the move to overlay only for clusters without a network policy engine",
                    "uninstall the engine in an earlier step, and turn it on again after the move")
                .uncertain())
        : Optional.empty();
  }

  /** A jump over a minor, and a step down, have rules of their own. */
  private Optional<RejectedChange> versionNotOffered() {
    Optional<Release> running = Release.of(cluster.runningVersion());
    Optional<Release> target = Release.of(settings.after(AksField.CLUSTER_VERSION));
    Optional<List<String>> offered = cluster.offeredVersions().known();
    if (running.isEmpty()
        || target.isEmpty()
        || offered.isEmpty()
        || !cluster.isUpgraded()
        || cluster.changes(AksField.SUPPORT_PLAN)
        || target.get().minor().minorsAbove(running.get().minor()) > 1) {
      return Optional.empty();
    }
    List<Release> ofMinor =
        offered.get().stream()
            .flatMap(text -> Release.parse(text).stream())
            .filter(one -> one.minor().equals(target.get().minor()))
            .toList();
    if (target.get().patch().isEmpty() ? !ofMinor.isEmpty() : ofMinor.contains(target.get())) {
      return Optional.empty();
    }
    RejectedChange refusal =
        refusal(
            AksField.CLUSTER_VERSION,
            "AKS does not offer this cluster " + settings.after(AksField.CLUSTER_VERSION).shown(),
            "choose a version that is offered; one whose community support has ended needs long-term support",
            "its upgrade profile offers "
                + (offered.get().isEmpty() ? "nothing" : Phrases.list(offered.get())));
    return Optional.of(ofMinor.isEmpty() ? refusal : refusal.uncertain());
  }

  /**
   * Every node gets a fixed share of the load balancer's ports: surge nodes, and those of the
   * autoscaler, too.
   */
  private Optional<RejectedChange> outboundPorts() {
    Optional<Long> room = roomForNodes(settings::after);
    if (room.isEmpty()) {
      return Optional.empty();
    }
    List<NodeGroup> pools = cluster.poolChanges().stream().map(PoolChange::group).toList();
    boolean tighter =
        roomForNodes(settings::before).filter(before -> before <= room.get()).isEmpty();
    ToIntFunction<NodeShape.Size> most = size -> size.autoscaled() ? size.max() : size.desired();
    int nodes = sum(pools, NodeGroup::after, NodeShape.Size::desired);
    int extra = pools.stream().mapToInt(AksValidation::extraNodes).max().orElse(0);
    int atMost = sum(pools, NodeGroup::after, most);
    boolean starts =
        tighter || extra > 0 || nodes > sum(pools, NodeGroup::before, NodeShape.Size::desired);
    boolean certain = starts && nodes + extra > room.get();
    if (!certain
        && !(atMost > room.get() && (tighter || atMost > sum(pools, NodeGroup::before, most)))) {
      return Optional.empty();
    }
    String need =
        certain
            ? Phrases.count(nodes + extra, "node")
                + (extra > 0 ? ", %s of them for the upgrade".formatted(extra) : "")
            : "up to " + Phrases.count(atMost, "node");
    return Optional.of(
        new RejectedChange(
            "outbound_ports_allocated = %s leaves ports for %s, and the cluster is to have %s"
                .formatted(
                    settings.after(AksField.OUTBOUND_PORTS).shown(),
                    Phrases.count(room.get(), "node"),
                    need),
            List.of("an outbound IP address has 64,000 ports"),
            "add outbound IP addresses, or lower outbound_ports_allocated",
            settings.setting(AksField.OUTBOUND_PORTS),
            pools.stream().map(NodeGroup::address).filter(cluster.plan()::changes).toList(),
            certain));
  }

  private static int extraNodes(NodeGroup pool) {
    return switch (pool.operation().kind()) {
      case ROLL -> ((Operation.Roll) pool.operation()).pace().surge();
      case ROTATE -> pool.nodeCount();
      case REPLACE -> pool.operation().leavesNoNodes() ? 0 : pool.nodeCount();
      case UNTOUCHED, ADD, REMOVE, SHRINK -> 0;
    };
  }

  private static int sum(
      List<NodeGroup> pools,
      Function<NodeGroup, Optional<NodeShape>> side,
      ToIntFunction<NodeShape.Size> count) {
    return pools.stream()
        .flatMap(pool -> side.apply(pool).stream())
        .map(NodeShape::size)
        .mapToInt(count)
        .sum();
  }

  /** Empty where Azure shares the ports out itself, or the addresses cannot be counted. */
  private static Optional<Long> roomForNodes(Function<AksField, Value> side) {
    int listed = side.apply(AksField.OUTBOUND_IPS).items().size();
    Optional<Integer> ips =
        listed > 0 ? Optional.of(listed) : Values.positive(side.apply(AksField.OUTBOUND_IP_COUNT));
    boolean counted =
        side.apply(AksField.OUTBOUND_PREFIXES).items().isEmpty()
            && side.apply(AksField.OUTBOUND_TYPE)
                .text()
                .orElse("loadBalancer")
                .equalsIgnoreCase("loadBalancer");
    return Values.positive(side.apply(AksField.OUTBOUND_PORTS))
        .filter(any -> counted)
        .flatMap(ports -> ips.map(count -> PORTS_PER_IP * count / ports));
  }
}
