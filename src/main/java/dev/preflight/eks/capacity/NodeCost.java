package dev.preflight.eks.capacity;

import dev.preflight.aws.Ec2;
import dev.preflight.aws.ec2.InstanceTypes;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Phrases;
import dev.preflight.model.SubnetLoad.Need;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What one node's ENIs take from a subnet, over the types that the group may launch and the
 * settings that the CNI may have by then.
 *
 * @param empty the least that can be shown for a node with no pods
 * @param loaded the most, with its share of pods
 * @param sum the arithmetic of {@code loaded}
 * @param gap why more may be needed than this
 */
record NodeCost(Need empty, Need loaded, String sum, Optional<String> gap) {
  private static final Need OWN_ADDRESS = new Need(1, 0);

  /** Of a node whose pods take nothing from its subnet. */
  static NodeCost ownAddress(String sum) {
    return new NodeCost(OWN_ADDRESS, OWN_ADDRESS, sum, Optional.empty());
  }

  static NodeCost of(NodeShape shape, int pods, ClusterCni cni) {
    if (cni.planned().ipv6()) {
      return ownAddress("a node of an IPv6 cluster takes 1 IPv4 address");
    }
    if (cni.foreign()) {
      return ownAddressOnly(cni.doubt().orElseThrow());
    }
    if ("windows".equals(shape.registration().platformLabels().get("kubernetes.io/os"))) {
      return ownAddressOnly("the IP addresses of pods on Windows nodes are not counted");
    }
    List<NodeCost> costs = new ArrayList<>();
    for (String name : shape.instanceTypes()) {
      Optional<Ec2.InstanceType> type = InstanceTypes.find(cni.eks().aws(), name);
      if (type.isEmpty()) {
        return ownAddressOnly(
            "the instance type " + name + " is not in the bundled table; use --live");
      }
      cni.candidates().forEach(settings -> costs.add(of(type.get(), settings, pods, cni)));
    }
    return costs.stream()
        .reduce(NodeCost::widen)
        .orElseGet(() -> ownAddressOnly("the plan does not show a group's instance type"));
  }

  private static NodeCost of(
      Ec2.InstanceType type, VpcCniSettings settings, int pods, ClusterCni cni) {
    WarmPool pool = settings.poolOn(type);
    WarmPool.Stock loaded = pool.stockFor(pods);
    boolean proved =
        cni.doubt().isEmpty() && settings.customNetworking() == cni.planned().customNetworking();
    String sum =
        "%s with %s: %s = %s (%s%s)"
            .formatted(
                type.name(),
                Phrases.count(pods, "pod"),
                loaded.sum(),
                Phrases.count(loaded.need().addresses(), "IP address"),
                cni.doubt().isPresent() ? "assuming " : "",
                settings.describeFor(type));
    return new NodeCost(
        proved ? pool.stockFor(0).need() : OWN_ADDRESS, loaded.need(), sum, cni.doubt());
  }

  private static NodeCost ownAddressOnly(String gap) {
    return new NodeCost(
        OWN_ADDRESS, OWN_ADDRESS, "each node takes at least 1 IP address", Optional.of(gap));
  }

  private NodeCost widen(NodeCost other) {
    String larger = other.loaded.addresses() > loaded.addresses() ? other.sum : sum;
    return new NodeCost(empty.min(other.empty), loaded.max(other.loaded), larger, gap);
  }
}
