package dev.preflight.rules.objects;

import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodDisruptionBudget;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Phrases;
import dev.preflight.model.objects.ObjectId;
import dev.preflight.model.objects.ObjectSet;
import dev.preflight.model.objects.PlannedObject;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The apply leaves a PDB that allows no disruption even when every pod is healthy. */
public final class PdbClosed implements Rule<SharedAnalysis> {
  @Override
  public String id() {
    return "pdb-closed";
  }

  /** The PDBs and the workloads of one side of the apply. */
  private record Side(List<PodDisruptionBudget> pdbs, List<Controller> workloads) {
    static Side of(ClusterState state, Stream<Controller> more) {
      return new Side(
          state.budgets().known().orElseThrow(),
          Stream.concat(state.controllers().known().stream().filter(Controller::isWorkload), more)
              .toList());
    }

    List<Controller> covered(PodDisruptionBudget pdb) {
      return workloads.stream().filter(it -> covers(pdb, it)).toList();
    }

    List<WorkloadId> coveredTwice(PodDisruptionBudget pdb) {
      return covered(pdb).stream()
          .filter(
              it ->
                  it.replicas() > 0
                      && pdbs.stream().anyMatch(other -> !isSame(other, pdb) && covers(other, it)))
          .map(Controller::id)
          .toList();
    }
  }

  @Override
  public void check(SharedAnalysis shared, Findings out) {
    shared.objects().changed().forEach(set -> check(set, out));
  }

  private static void check(ObjectSet set, Findings out) {
    Map<ObjectId, PlannedObject> edits = new LinkedHashMap<>();
    set.objects().stream()
        .filter(it -> it.action().changes() && it.stays() && (isPdb(it) || setsReplicas(it)))
        .forEach(it -> edits.put(it.idAfter(), it));
    if (edits.isEmpty()) {
      return;
    }
    Optional<ClusterState> state =
        out.require(
            set.home()
                .state()
                .flatMap(it -> it.having(Kind.PDBS, Kind.DEPLOYMENTS, Kind.STATEFUL_SETS)));
    for (PlannedObject edit : edits.values().stream().filter(PdbClosed::isPdb).toList()) {
      Optional<PodDisruptionBudget> pdb = edit.read(Kind.PDBS);
      if (pdb.isEmpty()) {
        out.notChecked(
            "the plan does not show the whole spec of "
                + edit.id()
                + ", so it was taken to stay as it is");
      } else if (state.isEmpty() && isClosed(pdb.get(), Integer.MAX_VALUE / 100)) {
        report(edit, pdb.get(), List.of(), out);
      }
    }
    if (state.isPresent()) {
      Side before = Side.of(state.get(), Stream.empty());
      Set<WorkloadId> known =
          before.workloads().stream().map(Controller::id).collect(Collectors.toSet());
      Stream<Controller> added =
          edits.values().stream()
              .flatMap(it -> it.controller().stream())
              .filter(it -> it.isWorkload() && !known.contains(it.id()));
      Side after = Side.of(set.stateAfter(), added);
      Set<String> namespaces =
          edits.keySet().stream().map(ObjectId::namespace).collect(Collectors.toSet());
      after.pdbs().stream()
          .filter(pdb -> namespaces.contains(pdb.namespace()))
          .forEach(pdb -> check(pdb, edits, before, after, out));
    }
  }

  private static void check(
      PodDisruptionBudget pdb,
      Map<ObjectId, PlannedObject> edits,
      Side before,
      Side after,
      Findings out) {
    List<Controller> covered = after.covered(pdb);
    Optional<PlannedObject> edit =
        Stream.concat(
                Stream.of(new ObjectId(Kind.PDBS.name, pdb.namespace(), pdb.name())),
                covered.stream().map(it -> ObjectId.of(it.id())))
            .flatMap(id -> Stream.ofNullable(edits.get(id)))
            .findFirst();
    if (edit.isEmpty()) {
      return;
    }
    boolean wasClosed =
        before.pdbs().stream()
            .anyMatch(it -> isSame(it, pdb) && isClosed(it, replicas(before.covered(it))));
    if (!wasClosed && isClosed(pdb, replicas(covered))) {
      report(edit.get(), pdb, covered, out);
    } else if (isPdb(edit.get())) {
      checkOverlap(edit.get(), pdb, before, after, out);
    }
  }

  private static boolean isPdb(PlannedObject object) {
    return object.id().type().equals(Kind.PDBS.name) && !object.partial();
  }

  /** Where the number is left out, an autoscaler may own it. */
  private static boolean setsReplicas(PlannedObject object) {
    return object.changes("spec.replicas")
        && object.after().path("spec.replicas").integer().isPresent();
  }

  /** The Eviction API refuses a pod that two PDBs select, whatever they allow. */
  private static void checkOverlap(
      PlannedObject edit, PodDisruptionBudget pdb, Side before, Side after, Findings out) {
    List<WorkloadId> twice = after.coveredTwice(pdb);
    List<WorkloadId> already =
        before.pdbs().stream()
            .filter(it -> it.namespace().equals(pdb.namespace()))
            .flatMap(it -> before.coveredTwice(it).stream())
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

  private static boolean isSame(PodDisruptionBudget one, PodDisruptionBudget other) {
    return one.namespace().equals(other.namespace()) && one.name().equals(other.name());
  }

  private static boolean covers(PodDisruptionBudget pdb, Controller workload) {
    return pdb.namespace().equals(workload.namespace()) && pdb.covers(Pod.of(workload));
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
        .at(edit.setting(isPdb(edit) ? "spec." + field : "spec.replicas"))
        .workloads(covered.stream().map(Controller::id).toList())
        .evidence(field + " is " + pdb.maxUnavailable().or(pdb::minAvailable).orElseThrow() + pods)
        .fix("give the PDB a maxUnavailable of 1, and no minAvailable");
  }
}
