package dev.preflight.model.objects;

import dev.preflight.fact.Fact;
import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Namespace;
import dev.preflight.kube.NodePool;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PriorityClass;
import dev.preflight.kube.RuntimeClass;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Cluster;
import dev.preflight.model.NodeGroup;
import dev.preflight.terraform.plan.Action;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the plan's objects to the copy of a cluster. An object takes a second to write, so it is
 * in force before the first eviction, unless its code makes it wait for the nodes.
 */
final class AppliedObjects {
  private static final List<Kind<Controller>> WORKLOADS =
      List.of(Kind.DEPLOYMENTS, Kind.STATEFUL_SETS, Kind.DAEMON_SETS);

  private final ObjectSet set;
  private ClusterState state;
  private List<PlannedObject> written = List.of();

  AppliedObjects(ObjectSet set) {
    this.set = set;
    state = set.home().state().known().orElseThrow();
  }

  Cluster to(Cluster cluster) {
    write(
        it ->
            cluster.groups().stream()
                .noneMatch(group -> group.isTouched() && set.waitsFor(it, group.address())));
    List<NodeGroup> groups = new ArrayList<>(cluster.groups());
    NodePoolRolls.causedBy(set, state).stream()
        .filter(pool -> cluster.groups().stream().noneMatch(it -> it.name().equals(pool.name())))
        .forEach(groups::add);
    return cluster.withGroups(groups).withState(Fact.of(state));
  }

  ClusterState write(Predicate<PlannedObject> wanted) {
    written =
        set.objects().stream()
            .filter(it -> it.action().changes() && !it.partial())
            .filter(wanted)
            .toList();
    write(Kind.PDBS, it -> it.namespace() + "/" + it.name());
    write(Kind.QUOTAS, it -> it.namespace() + "/" + it.name());
    write(Kind.LIMIT_RANGES, it -> it.namespace() + "/" + it.name());
    write(Kind.SERVICES, it -> it.namespace() + "/" + it.name());
    write(Kind.SERVICE_ACCOUNTS, it -> it.namespace() + "/" + it.name());
    write(Kind.NAMESPACES, Namespace::name);
    write(Kind.PRIORITY_CLASSES, PriorityClass::name);
    write(Kind.RUNTIME_CLASSES, RuntimeClass::name);
    write(Kind.NODE_POOLS, NodePool::name, this::withItsNodes);
    state.index().known().ifPresent(this::roll);
    return state;
  }

  /** A manifest has no status, but the nodes that count against a pool's limits are still there. */
  private NodePool withItsNodes(NodePool pool) {
    return state.get(Kind.NODE_POOLS).known().stream()
        .flatMap(List::stream)
        .filter(live -> live.name().equals(pool.name()))
        .findFirst()
        .map(live -> pool.using(live.inUse()))
        .orElse(pool);
  }

  private Stream<PlannedObject> of(Kind<?> kind) {
    return written.stream().filter(it -> it.id().type().equals(kind.name));
  }

  private <T> void write(Kind<T> kind, Function<T, String> key) {
    write(kind, key, UnaryOperator.identity());
  }

  private <T> void write(Kind<T> kind, Function<T, String> key, UnaryOperator<T> withStatus) {
    Set<String> gone = new HashSet<>();
    List<T> made = new ArrayList<>();
    for (PlannedObject object : of(kind).toList()) {
      Optional<T> next = object.stays() ? object.read(kind) : Optional.empty();
      next.map(withStatus).ifPresent(made::add);
      // One that the plan does not show stays as the cluster has it.
      if (next.isPresent() || !object.stays()) {
        gone.add(object.id().key());
      }
    }
    if (!gone.isEmpty()) {
      replace(kind, it -> gone.contains(key.apply(it)), made);
    }
  }

  private <T> void replace(Kind<T> kind, Predicate<T> goes, List<T> made) {
    state =
        state.with(
            kind, all -> Stream.concat(all.stream().filter(goes.negate()), made.stream()).toList());
  }

  /** {@code planned} is empty for a controller that goes. */
  private record WorkloadEdit(PlannedObject object, Optional<Controller> planned) {
    /** An autoscaler may own the number, so only an edit of it counts. */
    private int replicas(int now) {
      boolean isSet =
          object.changes("spec.replicas")
              && object.after().path("spec.replicas").integer().isPresent();
      return planned.filter(any -> isSet).map(Controller::replicas).orElse(now);
    }

    Stream<Controller> applyTo(Controller old) {
      return planned.map(next -> old.making(replicas(old.replicas()), next.template())).stream();
    }

    List<Pod> applyTo(List<Pod> old) {
      boolean restarts = object.changes("spec.template.spec");
      int count = planned.isEmpty() ? 0 : replicas(old.size());
      List<Pod> pods = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        Pod pod = i < old.size() ? old.get(i) : old.get(0).sibling(object.id().name() + "-" + i);
        pods.add(
            restarts && pod.spec().claimNames().isEmpty()
                ? pod.running(planned.orElseThrow().template().spec())
                : pod);
      }
      return pods;
    }
  }

  /** A controller's pods follow its template and its number of replicas. */
  private void roll(ClusterIndex index) {
    Map<WorkloadId, WorkloadEdit> edits = new HashMap<>();
    for (PlannedObject object : WORKLOADS.stream().flatMap(this::of).toList()) {
      Optional<Controller> planned = set.after(object.id()).flatMap(PlannedObject::controller);
      if (planned.isPresent() || object.action() == Action.DELETE) {
        edits.merge(
            object.id().asWorkload(),
            new WorkloadEdit(object, planned),
            (one, other) -> one.object().stays() ? one : other);
      }
    }
    if (edits.isEmpty()) {
      return;
    }
    Predicate<Pod> isEdited = pod -> !pod.finished() && edits.containsKey(index.workloadOf(pod));
    List<Pod> pods = new ArrayList<>();
    index.pods().stream()
        .filter(isEdited)
        .collect(Collectors.groupingBy(index::workloadOf, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (workload, old) ->
                pods.addAll(Objects.requireNonNull(edits.get(workload)).applyTo(old)));
    replace(Kind.PODS, isEdited, pods);

    Function<Controller, Stream<Controller>> edit =
        old -> {
          // A Deployment's earlier ReplicaSets stay empty.
          WorkloadId owner =
              index.controllerOf(old).filter(any -> old.replicas() > 0).orElse(old).id();
          WorkloadEdit own = edits.get(owner);
          return own == null ? Stream.of(old) : own.applyTo(old);
        };
    Stream.concat(WORKLOADS.stream(), Stream.of(Kind.REPLICA_SETS))
        .forEach(kind -> state = state.with(kind, all -> all.stream().flatMap(edit).toList()));
  }
}
