package dev.preflight.rules.objects;

import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.Resources;
import dev.preflight.kube.Taint;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Cluster;
import dev.preflight.model.GroupId;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Phrases;
import dev.preflight.model.objects.ObjectId;
import dev.preflight.rehearsal.rollout.GroupsToRehearse;
import dev.preflight.rehearsal.rollout.NodesAfter;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.rules.drain.SchedulingMessages;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A workload's next pod fits no node, because the apply edits labels or taints in place, or edits
 * the workload. No node is drained, so the rehearsal does not see it.
 */
public final class PodsStayPending implements Rule<SharedAnalysis> {
  @Override
  public String id() {
    return "pods-stay-pending";
  }

  @Override
  public void check(SharedAnalysis shared, Findings out) {
    for (Cluster cluster : shared.model().survivingClusters()) {
      List<NodeGroup> edited =
          cluster.groups().stream().filter(PodsStayPending::narrowsInPlace).toList();
      if (!edited.isEmpty()) {
        out.require(
                cluster
                    .state()
                    .flatMap(
                        it ->
                            it.having(Kind.NODES, Kind.PODS, Kind.DEPLOYMENTS, Kind.STATEFUL_SETS)))
            .ifPresent(
                state -> {
                  NodesAfter after = new NodesAfter(new GroupsToRehearse(cluster, state));
                  edited.forEach(group -> checkGroup(group, state, after, out));
                });
      }
    }
    shared
        .editedWorkloads()
        .forEach(edit -> out.require(edit).ifPresent(it -> checkWorkload(it, out)));
  }

  private static boolean narrowsInPlace(NodeGroup group) {
    if (group.operation().startsNodes() || group.before().isEmpty() || group.after().isEmpty()) {
      return false;
    }
    NodeShape.Registration before = group.before().get().registration();
    NodeShape.Registration after = group.after().get().registration();
    return !after.labels().entrySet().containsAll(before.labels().entrySet())
        || after.taints().stream()
            .anyMatch(it -> it.effect().equals(Taint.NO_SCHEDULE) && !before.taints().contains(it));
  }

  private static void checkGroup(
      NodeGroup group, ClusterState state, NodesAfter after, Findings out) {
    List<WorkloadId> stranded =
        state.controllers().known().stream()
            .filter(it -> it.replicas() > 0 && it.isWorkload())
            .filter(
                it -> group.liveNodes().stream().anyMatch(it.template().spec().placement()::suits))
            .filter(it -> !after.suit(it))
            .map(Controller::id)
            .toList();
    if (!stranded.isEmpty()) {
      NodeShape.Registration old = group.before().orElseThrow().registration();
      NodeShape.Registration next = group.after().orElseThrow().registration();
      List<String> edits =
          Stream.concat(
                  next.taints().stream()
                      .filter(it -> !old.taints().contains(it))
                      .map(it -> "gains the taint " + it),
                  old.labels().entrySet().stream()
                      .filter(it -> !next.labels().entrySet().contains(it))
                      .map(it -> "loses the label " + it))
              .toList();
      out.warning(
              group.address(),
              "%s %s, and then no node takes the next pod of %s."
                  .formatted(
                      Phrases.quoted(group.name()), Phrases.list(edits), Phrases.list(stranded)))
          .group(GroupId.of(group))
          .workloads(stranded)
          .evidence(
              "A pod that is restarted, by a rollout or by an update of its add-on, stays Pending.")
          .fix(
              "give those workloads the toleration or another node selector first, or add a node group that takes them");
    }
  }

  private static void checkWorkload(EditedWorkload edit, Findings out) {
    Optional<String> claim = missingClaim(edit);
    // A DaemonSet that suits no node makes no pod.
    boolean isDaemonSet = edit.planned().kind() == Controller.Kind.DAEMON_SET;
    if (!isDaemonSet && !edit.nodes().suit(edit.planned())) {
      edit.warn(out, "No node takes the new pods of %s, so they stay Pending.")
          .evidence(
              "Its node selector, node affinity and tolerations rule out every node, node group and NodePool that was seen.")
          .fix("correct its node selector or tolerations, or add the nodes first");
    } else if (claim.isPresent()) {
      edit.warn(out, "The new pods of %s mount a claim that does not exist, so they stay Pending.")
          .evidence(
              "Neither the cluster nor this plan has the PersistentVolumeClaim "
                  + claim.get()
                  + ".")
          .fix("create the claim in this apply, or correct its name");
    } else if (isDaemonSet) {
      checkEachNode(edit, out);
    } else {
      edit.nodes().shortfallOf(edit.planned()).ifPresent(it -> reportShortfall(edit, it, out));
    }
  }

  private static Optional<String> missingClaim(EditedWorkload edit) {
    String namespace = edit.planned().namespace();
    ClusterState state = edit.set().stateAfter();
    return edit.planned().template().spec().claimNames().stream()
        .filter(any -> state.volumeClaims().known().isPresent() && !edit.mayGetUnseenObjects())
        .map(name -> new ObjectId(Kind.VOLUME_CLAIMS.name, namespace, name))
        .filter(id -> edit.set().after(id).isEmpty() && !id.isIn(state))
        .map(ObjectId::name)
        .findFirst();
  }

  private static void checkEachNode(EditedWorkload edit, Findings out) {
    List<String> full = edit.nodes().fullFor(edit.planned());
    if (!full.isEmpty()) {
      edit.warn(out, "Some nodes have no room for the new pod of %s, so it stays Pending there.")
          .evidence(
              "It needs %s, and one pod slot. Full: %s."
                  .formatted(
                      Phrases.list(needs(edit.planned().template().spec())), Phrases.list(full)))
          .fix("ask for less, or give it a priorityClassName that lets it preempt other pods");
    }
  }

  private static void reportShortfall(
      EditedWorkload edit, NodesAfter.Shortfall shortfall, Findings out) {
    Controller planned = edit.planned();
    String fit =
        "With every node group at its maximum, %s of %s fit"
            .formatted(shortfall.fitting(), Phrases.count(planned.replicas(), "replica"));
    if (shortfall.why().isLackOfRoom()) {
      edit.warn(out, "The nodes have no room for all the pods of %s, so some stay Pending.")
          .evidence(fit + ", at " + Phrases.list(needs(planned.template().spec())) + " each.")
          .fix("ask for less, or add the nodes first");
    } else {
      edit.warn(out, "No node takes some of the pods of %s, so they stay Pending.")
          .evidence(fit + ": " + shortfall.why().detail() + ".")
          .fix(SchedulingMessages.fix(shortfall.why(), List.of()));
    }
  }

  private static List<String> needs(PodSpec spec) {
    Map<String, Long> amounts = new TreeMap<>(spec.requests().others());
    amounts.put("cpu", spec.requests().cpuMillis());
    amounts.put("memory", spec.requests().memoryBytes());
    return Stream.concat(
            amounts.entrySet().stream()
                .map(it -> Resources.shown(it.getKey(), it.getValue()) + " of " + it.getKey()),
            spec.hostPorts().stream().map(it -> "host port " + it.port()))
        .toList();
  }
}
