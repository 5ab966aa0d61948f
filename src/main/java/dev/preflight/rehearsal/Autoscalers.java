package dev.preflight.rehearsal;

import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.rehearsal.scheduling.NodeRules;
import dev.preflight.rehearsal.scheduling.Scheduler;
import dev.preflight.rehearsal.world.Host;
import dev.preflight.rehearsal.world.Replica;
import dev.preflight.rehearsal.world.Workload;
import dev.preflight.rehearsal.world.World;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Adds a node for a pod that fits nowhere, where the cluster has something that would. */
final class Autoscalers {
  private record Need(Workload workload, NodeRules rules) {}

  private final Scheduler scheduler;
  private final Daemons daemons;
  private final List<Supply> supplies = new ArrayList<>();
  private final List<Workload> clusterAutoscalers;
  private final Set<Need> unmet = new HashSet<>();
  private final Map<Host, Supply> added = new HashMap<>();

  Autoscalers(World world, NodeLabels labels, Scheduler scheduler, Daemons daemons) {
    this.scheduler = scheduler;
    this.daemons = daemons;
    clusterAutoscalers = GroupSupply.autoscalersIn(world);
    supplies.addAll(PoolSupply.allIn(world.listing(), labels));
  }

  /** From now on the group exists in its planned shape, and may be grown. */
  void offer(NodeGroup group, NewNodes newNodes) {
    if (group.liveNodes().stream().anyMatch(node -> node.label(NodeLabels.NODE_POOL).isPresent())) {
      return; // A NodePool is on offer already, with its own limits.
    }
    group
        .after()
        .map(NodeShape::size)
        .filter(size -> size.autoscaled() || !clusterAutoscalers.isEmpty())
        .ifPresent(
            size ->
                supplies.add(
                    new GroupSupply(
                        group,
                        size,
                        newNodes,
                        () ->
                            size.autoscaled()
                                || clusterAutoscalers.stream().anyMatch(one -> one.ready() > 0))));
    unmet.clear();
  }

  boolean any() {
    return !supplies.isEmpty();
  }

  /** Whether a node was added for the pod. */
  boolean addNodeFor(Replica pod) {
    Need need = new Need(pod.workload(), scheduler.rulesOf(pod));
    if (!unmet.add(need)) {
      return false;
    }
    for (Supply supply : supplies) {
      for (Host host : supply.offers(pod, need.rules(), "autoscaled/new-" + (added.size() + 1))) {
        if (scheduler.wouldFit(pod, daemons.afterOverhead(host))) {
          supply.taken(host);
          added.put(host, supply);
          daemons.join(host);
          return scheduler.find(pod).isPresent() && unmet.remove(need);
        }
      }
    }
    return false;
  }

  /** Who added this node, if an autoscaler did. */
  Optional<String> supplierOf(Host host) {
    return Optional.ofNullable(added.get(host)).map(Supply::description);
  }
}
