package dev.preflight.rehearsal.cluster;

import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Owner;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodDisruptionBudget;
import dev.preflight.kube.WorkloadId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds which pods of one namespace stand in for one another. */
final class ControllerRefs {
  private static final Pattern NUMBER = Pattern.compile("-(\\d+|[a-z])$");

  private final ClusterIndex index;
  private final List<PodDisruptionBudget> pdbs;
  private final Map<Owner, ControllerRef> byOwner = new HashMap<>();
  private final Map<List<Object>, WorkloadId> firstReplicas = new HashMap<>();

  ControllerRefs(ClusterIndex index, List<PodDisruptionBudget> pdbs) {
    this.index = index;
    this.pdbs = pdbs;
  }

  ControllerRef of(Pod pod) {
    return pod.owner().isEmpty() || pod.mirror()
        ? ControllerRef.of(index.workloadOf(pod))
        : byOwner.computeIfAbsent(pod.owner().get(), unused -> find(pod));
  }

  private ControllerRef find(Pod pod) {
    WorkloadId owner = index.workloadOf(pod);
    return new ControllerRef(
        owner,
        index
            .topControllerOf(pod)
            .map(
                top ->
                    top.replicas() == 1 && !top.id().equals(owner)
                        ? firstReplica(top, pod, owner)
                        : top.id())
            .orElse(owner));
  }

  /**
   * Some operators give each replica a controller of its own. One PDB covers those, and they are
   * numbered or run the same images. They go by the name of the first.
   */
  private WorkloadId firstReplica(Controller top, Pod pod, WorkloadId owner) {
    Matcher number = NUMBER.matcher(top.name());
    Object role = number.find() ? number.replaceFirst("") : pod.spec().images();
    return Operator.of(pod)
        .filter(Operator::isStorage)
        .map(Operator::name)
        .or(
            () ->
                pdbs.stream()
                    .filter(pdb -> pdb.covers(pod))
                    .map(PodDisruptionBudget::name)
                    .findFirst())
        .map(
            guard ->
                firstReplicas.computeIfAbsent(
                    List.of(owner, top.kind(), guard, role), unused -> top.id()))
        .orElse(top.id());
  }
}
