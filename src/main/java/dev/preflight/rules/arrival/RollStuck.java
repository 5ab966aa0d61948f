package dev.preflight.rules.arrival;

import dev.preflight.io.Shell;
import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.Node;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodDisruptionBudget;
import dev.preflight.model.Model;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A node that is being drained holds a pod whose eviction a PDB refuses. */
public final class RollStuck extends Aftermath {
  public RollStuck(Optional<Model> before) {
    super(before);
  }

  @Override
  public String id() {
    return "roll-stuck";
  }

  @Override
  void check(Seen seen, Findings out) {
    Set<String> already = seen.already(RollStuck::isDraining);
    List<Node> draining =
        seen.nodes().stream()
            .filter(node -> isDraining(node) && !already.contains(node.name()))
            .toList();
    if (draining.isEmpty() || out.require(seen.now().budgets()).isEmpty()) {
      return;
    }
    List<PodDisruptionBudget> pdbs = seen.now().budgets().known().orElseThrow();
    Set<PodDisruptionBudget> told = new HashSet<>();
    for (Node node : draining) {
      for (Pod pod : seen.index().podsToMoveFrom(node.name())) {
        List<PodDisruptionBudget> covering = pdbs.stream().filter(it -> it.covers(pod)).toList();
        Optional<String> why = whyRefused(pod, covering, seen.index());
        if (why.isPresent() && told.add(covering.get(0))) {
          String message =
              "The drain of %s is stuck on pod %s/%s: %s."
                  .formatted(node.name(), pod.namespace(), pod.name(), why.get());
          out.blocker(seen.groupOf(node), message)
              .workloads(List.of(seen.index().workloadOf(pod)))
              .fix(
                  "before the platform gives up, make room for its replicas or relax the PDB: kubectl edit pdb -n %s %s"
                      .formatted(
                          Shell.quote(pod.namespace()), Shell.quote(covering.get(0).name())));
        }
      }
    }
  }

  /** Karpenter taints a node where others cordon it. */
  private static boolean isDraining(Node node) {
    return node.unschedulable()
        || node.taints().stream().anyMatch(it -> it.key().equals("karpenter.sh/disrupted"));
  }

  /** Empty too while the PDB only waits for a replacement that has a node and is starting. */
  private static Optional<String> whyRefused(
      Pod pod, List<PodDisruptionBudget> covering, ClusterIndex index) {
    if (pod.terminating() || pod.phase() != Pod.Phase.RUNNING || covering.isEmpty()) {
      return Optional.empty();
    } else if (covering.size() > 1) {
      return Optional.of(
          "the PDBs "
              + Phrases.list(covering.stream().map(PodDisruptionBudget::name).toList())
              + " all cover it, which the Eviction API refuses");
    }
    PodDisruptionBudget pdb = covering.get(0);
    PodDisruptionBudget.Status status = pdb.status().orElse(null);
    if (status == null
        || status.disruptionsAllowed() > 0
        || (!pod.ready() && pdb.alwaysAllowsUnhealthy())) {
      return Optional.empty();
    }
    String refuses =
        "PDB %s needs %s and has %d"
            .formatted(
                pdb.name(),
                Phrases.count(status.desiredHealthy(), "healthy pod"),
                status.currentHealthy());
    return status.desiredHealthy() >= status.expectedPods()
        ? Optional.of(refuses + ", so it never allows an eviction")
        : index.pods().stream()
            .filter(it -> pdb.covers(it) && it.nodeName().isEmpty() && !it.finished())
            .findFirst()
            .map(it -> refuses + ", and " + it.name() + " has no node");
  }
}
