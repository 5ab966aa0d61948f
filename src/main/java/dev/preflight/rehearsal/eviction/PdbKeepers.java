package dev.preflight.rehearsal.eviction;

import dev.preflight.kube.Owner;
import dev.preflight.rehearsal.cluster.Baseline;
import dev.preflight.rehearsal.cluster.Operator;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import dev.preflight.rehearsal.cluster.Workload;
import java.util.Optional;

/** Knows who may open a PDB that allows no disruption. */
public final class PdbKeepers {
  /**
   * Who has to act on a refusal.
   *
   * @param mayAct it may do so by itself, so the refusal is not shown to last
   */
  public record Keeper(String summary, String fix, boolean mayAct) {}

  private static final Keeper RUN_ONCE =
      new Keeper(
          "a PDB holds run-once pods until their work is done",
          "let them finish before the apply, and pause whatever starts new ones",
          true);

  private final SimulatedCluster cluster;

  public PdbKeepers(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  /** The operator that moves this pod by itself at this moment, though its PDB refuses. */
  public Optional<Operator> mover(SimulatedPod pod, EvictionDenial denial) {
    Workload workload = pod.workload();
    return Operator.of(pod.pod())
        .filter(
            operator -> denial.cause() == EvictionDenial.Cause.NO_SLACK && isInstalled(operator))
        .filter(operator -> workload.ready() > 1 || operator.way() == Operator.Way.VIA_WEBHOOK)
        .filter(operator -> workload.unready().allMatch(SimulatedPod::original));
  }

  public Optional<Keeper> of(SimulatedPod pod, EvictionDenial denial) {
    if (denial.cause() == EvictionDenial.Cause.OVERLAP) {
      return Optional.empty();
    }
    boolean closed = denial.cause() == EvictionDenial.Cause.NO_SLACK;
    Optional<Operator> known = Operator.of(pod.pod());
    if (known.isPresent()) {
      return known.filter(any -> closed).map(operator -> keeper(operator, pod));
    }
    // An operator that owns a pod outright can delete it, whoever wrote the PDB.
    Optional<Owner> owner =
        denial.pdb().owner().or(() -> pod.pod().owner().filter(any -> !pod.runsOnce()));
    if (closed && owner.isPresent() && owner.get().builtInKind().isEmpty()) {
      return Optional.of(
          new Keeper(
              "a PDB allows no disruption until the operator of %s (%s) moves the pod or opens the PDB"
                  .formatted(owner.get().kind(), owner.get().apiVersion()),
              "check that this operator acts when a node is cordoned; if not, use its own way to move the pod before the apply",
              true));
    }
    return pod.runsOnce() ? Optional.of(RUN_ONCE) : Optional.empty();
  }

  private Keeper keeper(Operator operator, SimulatedPod pod) {
    boolean hasPeers = pod.workload().readyAtStart() > 1 || operator.isStorage();
    if (hasPeers && !isInstalled(operator) && operator.way() != Operator.Way.VIA_WEBHOOK) {
      return new Keeper(
          "a PDB allows no disruption until %s acts, and no ready pod of that operator was found"
              .formatted(operator.name()),
          "make sure that the operator is running before the apply",
          true);
    }
    return new Keeper(
        "a PDB allows no disruption, and %s cannot open the way".formatted(operator.name()),
        operator.fix(),
        false);
  }

  public boolean isInstalled(Operator operator) {
    Baseline baseline = cluster.baseline();
    return baseline.running(operator.actor()).stream()
            .filter(it -> !operator.label().matches(it.pod().labels()))
            .flatMap(it -> cluster.original(it.pod()).stream())
            .anyMatch(pod -> pod.workload().readyAtStart() > 0)
        || Baseline.ifRead(baseline.state().webhooks()).stream()
            .filter(hook -> hook.interceptsEvictions().orElse(false))
            .anyMatch(
                hook -> operator.actor().matcher(hook.configuration() + " " + hook.name()).find());
  }
}
