package dev.preflight.rules.objects;

import dev.preflight.fact.Fact;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.model.objects.Manifests;
import dev.preflight.model.objects.ObjectSet;
import dev.preflight.model.objects.PlannedObject;
import dev.preflight.rehearsal.admission.Policies;
import dev.preflight.rehearsal.rollout.GroupsToRehearse;
import dev.preflight.rehearsal.rollout.NodesAfter;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import java.util.List;
import java.util.stream.Stream;

/**
 * A Deployment, StatefulSet, DaemonSet or ReplicationController that gets new pods from this apply.
 *
 * @param policies and {@code nodes} are as they stand once all the plan's objects are written
 */
public record EditedWorkload(
    ObjectSet set, PlannedObject object, Controller planned, Policies policies, NodesAfter nodes) {

  public static Stream<Fact<EditedWorkload>> in(ObjectSet set) {
    List<PlannedObject> edits = set.objects().stream().filter(EditedWorkload::getsPods).toList();
    if (edits.isEmpty()) {
      return Stream.empty();
    }
    Fact<ClusterState> state = set.home().state().flatMap(it -> it.having(Kind.NODES, Kind.PODS));
    if (state.known().isEmpty()) {
      return state.missing().stream().map(Fact::unavailable);
    }
    GroupsToRehearse after = new GroupsToRehearse(set.home().asCluster(), set.stateAfter());
    NodesAfter nodes = new NodesAfter(after);
    return edits.stream()
        .flatMap(
            edit ->
                edit
                    .controller()
                    .filter(it -> it.replicas() > 0 || it.kind() == Controller.Kind.DAEMON_SET)
                    .map(it -> Fact.of(new EditedWorkload(set, edit, it, after.policies(), nodes)))
                    .stream());
  }

  static boolean getsPods(PlannedObject object) {

    return object.stays()
        && object.action().changes()
        && object.isWorkload()
        && (object.changes("spec.template.spec") || object.addsReplicas());
  }

  /** Whether something in this apply may make objects that the plan does not show. */
  boolean mayGetUnseenObjects() {
    return set.releases().stream()
            .anyMatch(it -> it.action().changes() && !Manifests.isRendered(it))
        || set.objects().stream()
            .anyMatch(it -> it.action().changes() && it.stays() && it.id().name().isEmpty());
  }

  Draft warn(Findings out, String message) {
    return out.warning(object.address(), message.formatted(planned.id()))
        .at(
            object.setting(
                object.changes("spec.template.spec") ? "spec.template" : "spec.replicas"))
        .workloads(List.of(planned.id()));
  }
}
