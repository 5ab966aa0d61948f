package dev.preflight.eks.nextnode;

import dev.preflight.aws.ec2.InstanceTypes;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.capacity.ClusterCni;
import dev.preflight.eks.capacity.EksAllocatable;
import dev.preflight.eks.capacity.VpcCniSettings;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nextnode.NodeFault.Stage;
import dev.preflight.eks.nodegroup.SelfManagedNodes;
import dev.preflight.fact.MissingInput;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.terraform.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Whether aws-node starts on a new node, which is not Ready until it does. */
final class CniChecks {
  private static final String ZONE_LABEL = "kubernetes.io/zone";

  private final EksCluster cluster;
  private final ClusterCni cni;

  CniChecks(EksCluster cluster) {
    this.cluster = cluster;
    this.cni = ClusterCni.of(cluster);
  }

  private Optional<AttributeRef> addon() {
    return PlannedAddon.cniOf(cluster).map(PlannedAddon::configurationSetting);
  }

  /** Settings of this apply that aws-node refuses on every node. */
  Optional<NodeFault> settings() {
    Optional<String> why = cni.planned().whyInvalid();
    if (why.isEmpty() || why.equals(cni.present().whyInvalid())) {
      return Optional.empty();
    }
    String reason = "aws-node exits because " + why.get();
    return addon().map(setting -> Stage.READY.fault(setting, reason, "correct the add-on's env"));
  }

  Stream<NodeFault> of(
      NodeGroup group,
      NodeShape shape,
      Launch launch,
      Side side,
      AttributeRef placement,
      Consumer<MissingInput> unchecked) {
    VpcCniSettings settings = settings(side);
    if (cni.foreign() || launch.ami().os() == NodeAmi.Os.WINDOWS) {
      return Stream.empty();
    }
    if (settings.ipv6()) {
      return shape.instanceTypes().stream()
          .flatMap(name -> InstanceTypes.find(cluster.aws(), name).stream())
          .filter(type -> !type.nitro())
          .map(
              type ->
                  Stage.READY.fault(
                      launch.ami().setting(),
                      "IPv6 needs a Nitro instance, and " + type.name() + " is not one",
                      "use a newer instance type"));
    }
    Map<String, String> names = new LinkedHashMap<>();
    shape
        .zones()
        .forEach(zone -> names.put(zone, cni.eniConfigName(group, shape, Optional.of(zone))));
    return eniConfigFaults(names, side, placement, unchecked);
  }

  /**
   * The scheduler fills a node up to max-pods, whether or not the CNI has an IP address for each.
   */
  Optional<NodeFault> podLimit(NodeShape shape, Launch launch, Side side) {
    Optional<Integer> asked = SelfManagedNodes.maxPods(launch.template());
    if (asked.isEmpty() || cni.doubt().isPresent() || launch.ami().os() == NodeAmi.Os.WINDOWS) {
      return Optional.empty();
    }
    VpcCniSettings settings = settings(side);
    return shape.instanceTypes().stream()
        .flatMap(name -> InstanceTypes.find(cluster.aws(), name).stream())
        .filter(
            type ->
                !settings.ipv6()
                    && !settings.usesPrefixesOn(type)
                    && asked.get() > EksAllocatable.maxPods(type, settings))
        .findFirst()
        .map(
            type ->
                Stage.IN_SERVICE.fault(
                    launch.userDataSetting(),
                    "their max-pods is above the %s pods that the VPC CNI has IP addresses for on %s"
                        .formatted(EksAllocatable.maxPods(type, settings), type.name()),
                    "lower max-pods, or set ENABLE_PREFIX_DELEGATION on the VPC CNI in an earlier apply"));
  }

  /** For a node of which only the zone is known. */
  Stream<NodeFault> inZone(
      String zone, Side side, AttributeRef placement, Consumer<MissingInput> unchecked) {
    return !cni.foreign() && settings(side).eniConfigLabel().endsWith(ZONE_LABEL)
        ? eniConfigFaults(Map.of(zone, zone), side, placement, unchecked)
        : Stream.empty();
  }

  private VpcCniSettings settings(Side side) {
    return side == Side.BEFORE ? cni.present() : cni.planned();
  }

  private Stream<NodeFault> eniConfigFaults(
      Map<String, String> namesByZone,
      Side side,
      AttributeRef placement,
      Consumer<MissingInput> unchecked) {
    VpcCniSettings settings = settings(side);
    if (!settings.customNetworking()) {
      return Stream.empty();
    }
    Optional<MissingInput> unread =
        cluster.state().flatMap(state -> state.customResources().eniConfigs()).missing();
    Map<String, String> subnets = eniConfigs(side);
    List<NodeFault> faults = new ArrayList<>();
    AttributeRef setting = cni.present().customNetworking() ? placement : addon().orElse(placement);
    // Nodes may get the label later, and a chart may bring the objects.
    boolean certain =
        settings.eniConfigLabel().endsWith(ZONE_LABEL)
            && !cluster.plan().changesAny("helm_release");
    for (Map.Entry<String, String> entry : namesByZone.entrySet()) {
      String zone = entry.getKey();
      String name = entry.getValue();
      String subnet = subnets.get(name);
      String subnetZone = subnet == null ? zone : cluster.subnets().zone(subnet).orElse(zone);
      if (subnet == null && unread.isPresent()) {
        unchecked.accept(
            unread.get().wantedFor("custom networking is on, and the ENIConfigs were not read"));
      } else if (subnet == null) {
        String reason =
            "custom networking is on, and no ENIConfig is named %s for the nodes in %s"
                .formatted(name, zone);
        String fix = "create that ENIConfig, with a subnet in " + zone + ", before the nodes start";
        faults.add(Stage.READY.fault(setting, reason, fix).certainIf(certain).asLatent());
      } else if (!subnetZone.equals(zone)) {
        String reason =
            "the nodes in %s take the ENIConfig %s, whose subnet is in %s"
                .formatted(zone, name, subnetZone);
        String fix = "give each zone an ENIConfig with a subnet of its own";
        faults.add(Stage.READY.fault(setting, reason, fix).certainIf(certain));
      }
    }
    return faults.stream();
  }

  /**
   * The subnet of each, by name; empty while it is unknown. One that is deleted is left to
   * resource-in-use.
   */
  private Map<String, String> eniConfigs(Side side) {
    Map<String, String> subnets = new HashMap<>(cni.podSubnets());
    Stream.of(Side.BEFORE, side)
        .flatMap(when -> Manifest.ofKind(cluster, "ENIConfig", when).stream())
        .forEach(
            config -> subnets.put(config.name(), config.spec().get("subnet").text().orElse("")));
    return subnets;
  }
}
