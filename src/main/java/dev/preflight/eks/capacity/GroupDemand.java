package dev.preflight.eks.capacity;

import dev.preflight.fact.MissingInput;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Phrases;
import dev.preflight.model.Requester;
import dev.preflight.model.SubnetLoad.Demand;
import dev.preflight.model.SubnetLoad.Need;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** The IP addresses that one group's new nodes take, zone by zone. They are spread evenly. */
final class GroupDemand {
  private static final int STAGE = 1;

  private final Growth growth;
  private final ClusterCni cni;
  private final PodCounts pods;
  private final List<List<String>> zones;
  private final NodeCost cost;

  GroupDemand(Growth growth, ClusterCni cni, PodCounts pods) {
    this.growth = growth;
    this.cni = cni;
    this.pods = pods;
    this.zones = cni.eks().subnets().byZone(growth.shape().subnets());
    this.cost = NodeCost.of(growth.shape(), pods.onNewNode(growth), cni);
  }

  void addTo(SubnetLedger ledger) {
    if (zones.isEmpty()) {
      ledger.addUnplaced(
          demand(Need.NONE, cost.loaded(), List.of()),
          "the plan does not show the subnets of " + Phrases.quoted(growth.group().name()));
      return;
    }
    Optional<MissingInput> gap = cost.gap().map(MissingInput::because).or(pods::gap);
    List<MissingInput> gaps = cni.planned().ipv6() ? List.of() : gap.stream().toList();
    SortedSet<String> everywhere = new TreeSet<>();
    Optional<NodeCost> oldCost = oldCost();
    for (List<String> own : zones) {
      Optional<List<String>> forPods = cni.subnetsForPods(growth.group(), growth.shape(), own);
      Demand demand = inZone(own, cost, oldCost);
      if (forPods.isEmpty()) {
        ledger.addUnplaced(
            demand,
            "custom networking is on and the ENIConfig of a zone was not found; use --live, or add eniconfigs to the listing");
      } else {
        ledger.add(forPods.get(), demand, gaps);
        everywhere.addAll(forPods.get());
      }
      if (!forPods.equals(Optional.of(own))) {
        NodeCost node =
            NodeCost.ownAddress(
                "each node takes 1 IP address here; its pods can use another subnet");
        ledger.add(own, inZone(own, node, Optional.of(node)), List.of());
      }
    }
    // Rounding down zone by zone loses the remainder, which must fit somewhere too.
    if (growth.required() % zones.size() != 0 && !cni.planned().customNetworking()) {
      Need all = cost.empty().times(growth.required());
      String sum =
          "%s × %s even with no pods"
              .formatted(Phrases.count(growth.required(), "node"), cost.empty().addresses());
      ledger.add(List.copyOf(everywhere), demand(all, all, List.of(growth.why(), sum)), gaps);
    }
  }

  private Demand inZone(List<String> own, NodeCost node, Optional<NodeCost> old) {
    int extra = WarmPool.divideUp(growth.extra(), zones.size());
    int required = growth.required() / zones.size();
    int successors = WarmPool.divideUp(growth.successors(), zones.size());
    Need returned = old.map(NodeCost::loaded).orElse(Need.NONE).times(predecessorsIn(own));
    Need swap = node.loaded().times(successors).minus(returned);
    Need leastSwap = node.empty().times(growth.successors() / zones.size()).minus(returned);
    Need least =
        node.empty()
            .times(required)
            .max(old.isPresent() && isEstimate(old.get()) ? Need.NONE : leastSwap);

    List<String> sums = new ArrayList<>(List.of(node.sum()));
    if (extra > 0) {
      sums.add(
          "%s, so %s in this zone: %s"
              .formatted(growth.why(), extra, product(extra, node.loaded())));
    }
    if (swap.addresses() > 0) {
      sums.add(
          "successors here take %s, and the old nodes give back %s"
              .formatted(product(successors, node.loaded()), returned.addresses()));
    }
    if (required > 0) {
      sums.add(
          "at the least, %s with no pods: %s"
              .formatted(Phrases.count(required, "node"), product(required, node.empty())));
    }
    return demand(least, node.loaded().times(extra).plus(swap), sums);
  }

  /** What old nodes give back is only known when their pods were counted. */
  private boolean isEstimate(NodeCost old) {
    return old.gap().isPresent() || pods.gap().isPresent();
  }

  private Optional<NodeCost> oldCost() {
    NodeGroup group = growth.group();
    return group.before().map(old -> NodeCost.of(old, pods.onOldNode(group), cni));
  }

  private int predecessorsIn(List<String> own) {
    List<String> before = growth.group().before().map(NodeShape::subnets).orElse(List.of());
    return Collections.disjoint(before, own)
        ? 0
        : WarmPool.divideUp(growth.predecessors(), cni.eks().subnets().byZone(before).size());
  }

  private Demand demand(Need least, Need full, List<String> sums) {
    String fix = growth.remedy().text();
    VpcCniSettings settings = cni.planned();
    if (cost.loaded().blocks() == 0
        && cost.loaded().addresses() > 1
        && !settings.targets().countAddresses()) {
      fix += "; or shrink the warm pools first with WARM_IP_TARGET and MINIMUM_IP_TARGET";
    }
    return new Demand(
        growth.remedy().setting(),
        Requester.of(growth.group(), growth.subject()),
        least,
        full.max(least),
        STAGE,
        sums,
        fix);
  }

  private static String product(int nodes, Need each) {
    return each.blocks() > 0
        ? "%s × %s = %s"
            .formatted(nodes, each.blocks(), Phrases.count(each.times(nodes).blocks(), "/28 block"))
        : "%s × %s = %s".formatted(nodes, each.addresses(), each.times(nodes).addresses());
  }
}
