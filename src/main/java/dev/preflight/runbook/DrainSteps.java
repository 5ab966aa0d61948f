package dev.preflight.runbook;

import dev.preflight.io.Shell;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.PodDisruptionBudget;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Cluster;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Phrases;
import dev.preflight.rehearsal.eviction.Relaxation;
import dev.preflight.rules.Concern;
import dev.preflight.runbook.Runbook.Code;
import dev.preflight.runbook.Runbook.Passage;
import dev.preflight.runbook.Runbook.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The steps that empty nodes by hand, and those that get the PDBs ready for any drain. */
final class DrainSteps {
  static final String UNHEALTHY_PODS =
      "kubectl get pods -A --field-selector 'status.phase!=Running,status.phase!=Succeeded'";
  private static final String LIST_PDBS = "kubectl get pdb -A";

  private DrainSteps() {}

  static Step lookForPdbs() {
    return new Step(
        "Look for PodDisruptionBudgets (PDBs) that would stop a drain",
        Passage.of(
            "No drain was rehearsed, for want of the cluster's state. Loosen each PDB that allows no disruption, and note its values. With --live or --state, this step has the exact edits.",
            LIST_PDBS),
        Passage.of("ALLOWED DISRUPTIONS is at least 1 for every PDB."),
        Passage.of("Put the values back, as you will also do at the end."));
  }

  /** {@code where} names the cluster, if the runbook has several. */
  static Optional<Step> preparePdbs(PdbEdits pdbs, String where) {
    List<String> points = new ArrayList<>();
    List<String> commands = new ArrayList<>();
    List<String> undo = new ArrayList<>();
    for (PodDisruptionBudget pdb : pdbs.added()) {
      points.add("Add PDB %s/%s with maxUnavailable: 1.".formatted(pdb.namespace(), pdb.name()));
      commands.add(PdbEdits.create(pdb));
      undo.add(
          Shell.command(
              "kubectl", "delete", "pdb/" + pdb.name(), "--namespace=" + pdb.namespace()));
    }
    for (Relaxation one : pdbs.loosened()) {
      points.add("In PDB %s, set %s.".formatted(one.name(), one.edit()));
      commands.add(one.relax());
      undo.add(one.restore());
    }
    pdbs.notOurs().forEach(it -> points.add(it + "."));
    return Optional.of(
            new Step(
                    "Prepare the PodDisruptionBudgets (PDBs)" + where,
                    new Passage(
                        "With these, each drain takes one ready pod of a workload at a time. Pause any tool that would revert them.",
                        points,
                        List.of(Code.shell(commands))),
                    Passage.of("Those with ready pods allow a disruption.", LIST_PDBS),
                    Passage.of("Undo the edits.", undo))
                .clearing(Concern.STALLED_DRAIN))
        .filter(any -> !undo.isEmpty());
  }

  static Optional<Step> restorePdbs(PdbEdits pdbs, String where) {
    List<Relaxation> loosened = pdbs.loosened();
    if (loosened.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Step(
            "Restore the PDBs" + where,
            Passage.of(
                "Skip this to keep the new values; the old ones stop the next drain too.",
                loosened.stream().map(Relaxation::restore).toList()),
            Passage.of("They show their old values.", LIST_PDBS),
            Passage.of("Loosen them again.", loosened.stream().map(Relaxation::relax).toList())));
  }

  /** Cordons and drains a group, into its successor if it has one. */
  static void empty(
      StepWriter out, RunbookSteps platform, Move move, Optional<NodeGroup> successor) {
    Cluster cluster = move.cluster();
    NodeGroup old = move.from();
    NodeSet nodes = platform.nodes(cluster, old).orElseThrow();
    String name = Phrases.quoted(old.name());
    List<String> off = platform.autoscaling(cluster, old, false);
    List<String> uncordon = concat(nodes.uncordon(), platform.autoscaling(cluster, old, true));
    out.add(
        "Cordon " + name,
        Passage.of(
            (off.isEmpty()
                    ? ""
                    : "Turn off its autoscaler, or it gains nodes that are not cordoned. ")
                + "Cordon all its nodes, so that no pod moves twice, and keep Cluster Autoscaler from deleting them.",
            concat(off, nodes.cordon())),
        Passage.of("Every node shows SchedulingDisabled.", nodes.list()),
        Passage.of("Undo that. No pod has moved.", uncordon),
        List.of());
    Forecast forecast =
        out.rehearse(
            "Drain " + name,
            cluster,
            concat(successor.stream().toList(), List.of(Forecast.drained(old))));
    List<WorkloadId> bare = barePods(move);
    String losses =
        (forecast.losingData().isEmpty()
                ? ""
                : " Data on the nodes is lost for " + Phrases.list(forecast.losingData()) + ".")
            + (bare.isEmpty()
                ? ""
                : " --force deletes " + Phrases.list(bare) + ", which nothing recreates.")
            + (forecast.rehearsed() ? "" : " Data in emptyDir volumes is lost.");
    Optional<NodeSet> fresh = successor.flatMap(it -> platform.nodes(cluster, it));
    out.add(
        "Drain " + name,
        Passage.of(
            "kubectl empties one node after another, and waits for the PDBs." + losses,
            nodes.drain(!bare.isEmpty())),
        Passage.of(
            "Every workload is ready again.",
            UNHEALTHY_PODS,
            "kubectl get deployments,statefulsets -A"),
        Passage.of(
            fresh.isPresent()
                ? "Uncordon the old nodes, and drain the new ones into them."
                : "Uncordon the nodes, and Pending pods start there again.",
            concat(uncordon, fresh.map(it -> it.drain(false)).stream().toList())),
        List.of(old.address()));
  }

  static void delete(
      StepWriter out, Cluster cluster, List<NodeGroup> emptied, Stages.Apply change) {
    String title =
        "Delete " + Phrases.list(emptied.stream().map(it -> Phrases.quoted(it.name())).toList());
    out.add(
        title,
        out.apply(
            title,
            "Wait until the workloads have proved themselves where they are now.",
            cluster,
            change,
            true),
        Passage.of(
            "The old nodes are gone, and no more pods are unhealthy than at the start.",
            "kubectl get nodes",
            UNHEALTHY_PODS),
        Passage.of(
            "None: this ends the fallback. Restoring the code brings new nodes, not the old ones."),
        List.of());
  }

  /** kubectl refuses to start on a node that has one, whether or not a PDB would keep it. */
  private static List<WorkloadId> barePods(Move move) {
    return move.cluster().state().flatMap(ClusterState::index).known().stream()
        .flatMap(
            index ->
                move.from().liveNodes().stream()
                    .flatMap(node -> index.podsToMoveFrom(node.name()).stream()))
        .filter(pod -> pod.owner().isEmpty())
        .map(pod -> new WorkloadId(pod.namespace(), "Pod", pod.name()))
        .toList();
  }

  static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
