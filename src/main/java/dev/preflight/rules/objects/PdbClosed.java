package dev.preflight.rules.objects;

import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.PodDisruptionBudget;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Phrases;
import dev.preflight.model.objects.ObjectId;
import dev.preflight.model.objects.ObjectSet;
import dev.preflight.model.objects.PlannedObject;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import java.util.List;
import java.util.Optional;

/** The apply leaves a PDB that allows no disruption even when every pod is healthy. */
public final class PdbClosed implements Rule<SharedAnalysis> {
  @Override
  public String id() {
    return "pdb-closed";
  }

  @Override
  public void check(SharedAnalysis shared, Findings out) {
    for (ObjectSet set : shared.objects().changed()) {
      List<PlannedObject> edits =
          set.objects().stream()
              .filter(it -> it.action().changes() && it.stays())
              .filter(
                  it ->
                      it.id().type().equals(Kind.PDBS.name)
                          || (it.changes("spec.replicas") && !it.action().creates()))
              .toList();
      if (edits.isEmpty()) {
        continue;
      }
      Optional<ClusterState> before =
          out.require(
              set.home()
                  .state()
                  .flatMap(
                      it ->
                          it.budgets()
                              .flatMap(any -> it.controllers().deployments())
                              .map(any -> it)));
      for (PlannedObject edit : edits) {
        Optional<PodDisruptionBudget> written =
            edit.id().type().equals(Kind.PDBS.name) ? edit.read(Kind.PDBS) : Optional.empty();
        if (before.isEmpty()) {
          written
              .filter(pdb -> isClosed(pdb, Integer.MAX_VALUE / 100))
              .ifPresent(pdb -> report(edit, pdb, List.of(), out));
          continue;
        }
        ClusterState after = set.stateAfter();
        for (PodDisruptionBudget pdb : after.budgets().known().orElseThrow()) {
          List<Controller> covered = covered(pdb, after);
          boolean concerns =
              written
                  .map(it -> isSame(it, pdb))
                  .orElseGet(
                      () ->
                          covered.stream().anyMatch(it -> ObjectId.of(it.id()).equals(edit.id())));
          boolean wasClosed =
              before.get().budgets().known().orElseThrow().stream()
                  .anyMatch(
                      it -> isSame(it, pdb) && isClosed(it, replicas(covered(it, before.get()))));
          if (concerns && !wasClosed && isClosed(pdb, replicas(covered))) {
            report(edit, pdb, covered, out);
          } else if (concerns && written.isPresent()) {
            checkOverlap(edit, pdb, before.get(), after, out);
          }
        }
      }
    }
  }

  /** The Eviction API refuses a pod that two PDBs select, whatever they allow. */
  private static void checkOverlap(
      PlannedObject edit,
      PodDisruptionBudget pdb,
      ClusterState before,
      ClusterState after,
      Findings out) {
    List<WorkloadId> twice = coveredTwice(pdb, after);
    List<WorkloadId> already =
        before.budgets().known().orElseThrow().stream()
            .filter(it -> it.namespace().equals(pdb.namespace()))
            .flatMap(it -> coveredTwice(it, before).stream())
            .toList();
    if (!already.containsAll(twice)) {
      out.warning(
              edit.address(),
              "After this apply PDB %s/%s selects pods that another PDB selects too, so none of them can be evicted."
                  .formatted(pdb.namespace(), pdb.name()))
          .at(edit.setting("spec.selector"))
          .workloads(twice)
          .fix("narrow its selector, or delete the other PDB");
    }
  }

  private static List<WorkloadId> coveredTwice(PodDisruptionBudget pdb, ClusterState state) {
    List<Controller> own = covered(pdb, state);
    return state.budgets().known().orElseThrow().stream()
        .filter(other -> other.namespace().equals(pdb.namespace()) && !isSame(other, pdb))
        .flatMap(other -> covered(other, state).stream())
        .filter(it -> it.replicas() > 0 && own.contains(it))
        .map(Controller::id)
        .distinct()
        .toList();
  }

  private static boolean isSame(PodDisruptionBudget one, PodDisruptionBudget other) {
    return one.namespace().equals(other.namespace()) && one.name().equals(other.name());
  }

  private static List<Controller> covered(PodDisruptionBudget pdb, ClusterState state) {
    return state.controllers().known().stream()
        .filter(Controller::isWorkload)
        .filter(
            it ->
                it.namespace().equals(pdb.namespace())
                    && pdb.selector()
                        .filter(selector -> selector.matches(it.template().labels()))
                        .isPresent())
        .toList();
  }

  private static int replicas(List<Controller> controllers) {
    return controllers.stream().mapToInt(Controller::replicas).sum();
  }

  private static boolean isClosed(PodDisruptionBudget pdb, int pods) {
    return pods > 0
        && pdb.maxUnavailable()
            .map(most -> most.of(pods) == 0)
            .orElseGet(
                () -> pdb.minAvailable().filter(least -> least.of(pods) >= pods).isPresent());
  }

  private static void report(
      PlannedObject edit, PodDisruptionBudget pdb, List<Controller> covered, Findings out) {
    String field = pdb.maxUnavailable().isPresent() ? "maxUnavailable" : "minAvailable";
    String pods = covered.isEmpty() ? "" : ", with " + Phrases.count(replicas(covered), "replica");
    out.warning(
            edit.address(),
            "After this apply PDB %s/%s allows no disruption, so every drain of its pods' nodes stalls."
                .formatted(pdb.namespace(), pdb.name()))
        .at(
            edit.setting(
                edit.id().type().equals(Kind.PDBS.name) ? "spec." + field : "spec.replicas"))
        .workloads(covered.stream().map(Controller::id).toList())
        .evidence(field + " is " + pdb.maxUnavailable().or(pdb::minAvailable).orElseThrow() + pods)
        .fix("give the PDB a maxUnavailable of 1, and no minAvailable");
  }
}
