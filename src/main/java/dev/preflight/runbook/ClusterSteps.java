package dev.preflight.runbook;

import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.GroupId;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.runbook.Runbook.Passage;
import dev.preflight.runbook.Stages.Apply;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The steps for one cluster: its control plane, add-ons and groups, one minor at a time. */
final class ClusterSteps {
  private static final int MOST_MINORS = 12;

  private final StepWriter out;
  private final Cluster cluster;
  private final RunbookSteps platform;
  private final ControlPlane plane;
  private final List<Move> retirements = new ArrayList<>();
  private final List<GroupSteps> groups = new ArrayList<>();
  private final List<NodeGroup> added = new ArrayList<>();
  private final List<Move> moves;
  private final Optional<AttributeRef> version;

  ClusterSteps(StepWriter out, RunbookInput.Site site) {
    this.out = out;
    cluster = site.cluster();
    platform = site.platform();
    plane = cluster.controlPlane();
    version = plane.setting().filter(any -> plane.rises() && plane.minorsGained() <= MOST_MINORS);
    moves =
        Moves.in(cluster).stream()
            .filter(it -> platform.nodes(cluster, it.from()).isPresent() && canWait(it))
            .toList();
    for (Move move : moves) {
      if (!move.isRetirement()) {
        groups.add(new GroupSteps(out, platform, move));
      } else if (out.input
          .plan()
          .at(move.from().address())
          .filter(Resource::existsAfter)
          .isEmpty()) {
        // A group that is still in the code goes by accident, and its finding has the remedy.
        retirements.add(move);
      }
    }
    cluster.groups().stream()
        .filter(it -> it.operation().kind() == Operation.Kind.ADD && it.refusals().isEmpty())
        .filter(it -> moves.stream().noneMatch(move -> move.successor().equals(Optional.of(it))))
        .forEach(added::add);
  }

  /** A roll that comes of a change to the cluster itself has nothing of its own to hold. */
  private boolean canWait(Move move) {
    NodeGroup group = move.from();
    return group.operation().kind() != Operation.Kind.ROLL
        || cluster.leavesBehind(group)
        || !platform.hold(out.input.plan(), cluster, group).isEmpty()
        || group.operation().causes().stream()
            .noneMatch(it -> cluster.address().equals(Optional.of(it.setting().address())));
  }

  Cluster cluster() {
    return cluster;
  }

  boolean hasSteps() {
    return version.isPresent() || !groups.isEmpty() || !retirements.isEmpty();
  }

  int size() {
    return moves.size();
  }

  String title() {
    boolean upgrades =
        version.isPresent()
            || cluster.groups().stream()
                .anyMatch(it -> it.rises() && it.versionAfter().equals(plane.after()));
    return upgrades
        ? "Upgrade " + cluster.name() + " to " + plane.after().orElseThrow()
        : "Change the nodes of " + cluster.name();
  }

  /** What its own steps change, and so judge afresh. */
  Stream<ResourceAddress> subjects() {
    return Stream.concat(
        version.map(AttributeRef::address).stream(),
        cluster.groups().stream().filter(this::hasStepsFor).map(NodeGroup::address));
  }

  boolean hasStepsFor(NodeGroup group) {
    return added.contains(group)
        || moves.stream()
            .filter(it -> !it.isRetirement() || retirements.contains(it))
            .anyMatch(it -> it.from().equals(group) || it.successor().equals(Optional.of(group)));
  }

  /** Settings of the cluster that have to be in force before its version changes. */
  List<Edit> lateSettings() {
    return version
        .map(it -> out.input.asPlanned(platform.lateSettings(cluster, it.address())))
        .orElse(List.of());
  }

  void hold() {
    version.ifPresent(
        it -> {
          Value now = out.input.plan().at(it.address()).orElseThrow().before().path(it.path());
          out.stages.hold(
              planeId(),
              Stream.concat(
                      Stream.of(
                          now.isUnset()
                              ? versionAt(plane.before().orElseThrow())
                              : Edit.of(Edit.Kind.HOLD, it.address(), it.path(), now)),
                      platform.holdParts(cluster).stream())
                  .toList());
        });
    groups.forEach(GroupSteps::hold);
    Stream.concat(moves.stream().flatMap(it -> it.successor().stream()), added.stream())
        .forEach(it -> out.stages.hold(GroupId.of(it), List.of(Edit.remove(unit(it)))));
  }

  /** These are no longer in the code, so any apply deletes them. */
  List<NodeGroup> emptyRetired() {
    retirements.forEach(move -> DrainSteps.empty(out, platform, move, Optional.empty()));
    return retirements.stream().map(Move::from).toList();
  }

  void write(List<Edit> withNewVersion) {
    List<GroupSteps> waiting = new ArrayList<>(groups);
    for (int left = version.isEmpty() || plane.maySkip() ? 0 : plane.minorsGained() - 1;
        left > 0;
        left--) {
      KubeVersion minor = plane.after().orElseThrow().plus(-left);
      controlPlane(
          minor,
          Stream.concat(Stream.of(versionAt(minor)), platform.holdParts(cluster).stream()).toList(),
          List.of());
      for (GroupSteps group : List.copyOf(waiting)) {
        if (group.goal().filter(it -> it.isAbove(minor)).isPresent()) {
          group.passThrough(minor);
        } else {
          group.write();
          waiting.remove(group);
        }
      }
    }
    if (version.isPresent()) {
      controlPlane(
          plane.after().orElseThrow(),
          out.stages.released(planeId(), withNewVersion),
          withNewVersion);
    }
    for (NodeGroup group : added) {
      String title = "Add " + Phrases.quoted(group.name());
      out.add(
          title,
          out.apply(
              title,
              "The new group comes up.",
              cluster,
              new Apply(Map.of(GroupId.of(group), List.of()), List.of(), Set.of(unit(group))),
              false),
          Passage.of(
              "Its nodes are Ready.",
              platform.nodes(cluster, group).map(NodeSet::awaitReady).stream().toList()),
          Passage.of("Drain it, then revert the patch and apply."),
          List.of(group.address()));
    }
    waiting.forEach(GroupSteps::write);
  }

  private void controlPlane(KubeVersion minor, List<Edit> holds, List<Edit> addons) {
    ResourceAddress address = version.orElseThrow().address();
    String title =
        "Control plane"
            + (out.input.sites().size() > 1 ? " of " + cluster.name() : "")
            + " to "
            + minor;
    List<String> awaitAddons = platform.awaitAddons(cluster);
    String text =
        "The control plane moves"
            + (awaitAddons.isEmpty() ? "." : ", and then the add-ons whose versions follow it.")
            + cluster.groups().stream()
                .filter(it -> Moves.movesByItself(cluster, it))
                .map(
                    it ->
                        " "
                            + Phrases.quoted(it.name())
                            + " replaces its nodes by itself; wait for that.")
                .collect(Collectors.joining());
    List<String> conditions = plane.rollbackConditions();
    out.add(
        title,
        out.apply(
            title,
            text,
            cluster,
            new Apply(Map.of(planeId(), holds), addons, Set.of(address)).with(out.unheld),
            false),
        Passage.of(
            "The server reports " + minor + " and is ready.",
            Stream.concat(
                    Stream.of("kubectl version", "kubectl get --raw /readyz"), awaitAddons.stream())
                .toList()),
        Passage.of(
            conditions.isEmpty()
                ? "None: a control plane cannot go back. The nodes still work as they are, so you can stop here."
                : "A rollback of one minor is possible only if: "
                    + String.join("; ", conditions)
                    + "."),
        Stream.concat(Stream.of(address), addons.stream().map(Edit::address)).toList());
  }

  private Edit versionAt(KubeVersion minor) {
    return Edit.set(version.orElseThrow().address(), version.orElseThrow().path(), minor).forNow();
  }

  private ResourceAddress unit(NodeGroup group) {
    return Move.unitOf(out.input.analysis().model(), group.address());
  }

  /** Its holds are kept like a group's, under a name that none has. */
  private GroupId planeId() {
    return new GroupId(version.orElseThrow().address(), "");
  }
}
