package dev.preflight.aks.rules;

import dev.preflight.aks.AksAnalysis;
import dev.preflight.aks.cluster.AksCluster;
import dev.preflight.aks.nodepool.PoolChange;
import dev.preflight.model.Cause;
import dev.preflight.model.GroupId;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Concern;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.plan.ResourceAddress;

/** The plan says "update", and the provider rebuilds the node pool through a temporary one. */
public final class NodePoolRotated implements Rule<AksAnalysis> {

  @Override
  public String id() {
    return "node-pool-rotated";
  }

  @Override
  public Concern concern() {
    return Concern.OTHER_WAY;
  }

  @Override
  public void check(AksAnalysis aks, Findings out) {
    for (AksCluster cluster : aks.clusters().stream().filter(AksCluster::survives).toList()) {
      for (ResourceAddress patch : cluster.opaque()) {
        out.notChecked(
            "the body of %s is known only after apply, and so is what it does to nodes"
                .formatted(patch));
      }
      for (NodeGroup pool : cluster.poolChanges().stream().map(PoolChange::group).toList()) {
        // On AKS a refusal is in doubt only when a rotation is.
        pool.whyUndecided(NodeGroup.Question.REFUSAL).forEach(out::notChecked);
        if (pool.operation() instanceof Operation.Rotate rotation) {
          report(pool, rotation, out);
        }
      }
    }
  }

  private static void report(NodeGroup group, Operation.Rotate rotation, Findings out) {
    String name = Phrases.quoted(group.name());
    String temporary = Phrases.quoted(rotation.temporaryName());
    String message =
        "The plan says update, but %s rebuilds node pool %s and its %s."
            .formatted(
                Cause.summary(rotation.causes()), name, Phrases.count(group.nodeCount(), "node"));
    out.add(group.nodeCount() == 0 ? Severity.NOTE : Severity.WARNING, group.address(), message)
        .group(GroupId.of(group))
        .evidence(
            "The provider creates %s, deletes %s, creates it again and deletes %s, so every pod moves twice."
                .formatted(temporary, name, temporary),
            rotation.draining().explanation(),
            "Pods that select the pool by its name stay Pending until the final pool is up.")
        .fix(
            "add a new node pool and drain this one into it, so that pods move once; see: preflight runbook")
        .at(rotation.causes().get(0).setting());
  }
}
