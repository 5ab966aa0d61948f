package dev.preflight.runbook;

import dev.preflight.model.Cluster;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the groups of a cluster whose pods the plan moves, and pairs old groups with new ones. */
final class Moves {
  private Moves() {}

  static List<Move> in(Cluster cluster) {
    List<NodeGroup> unpaired = new ArrayList<>(cluster.groups());
    unpaired.removeIf(
        it ->
            it.before().isEmpty()
                || !(it.nodeCount() > 0 || it.rises() || cluster.leavesBehind(it)));
    unpaired.removeIf(
        it ->
            cluster.groups().stream()
                .anyMatch(other -> takesNameOf(it, other) || takesNameOf(other, it)));
    List<Move> moves = new ArrayList<>();
    for (NodeGroup added : cluster.groups()) {
      if (added.operation().kind() == Operation.Kind.ADD) {
        unpaired.stream()
            .filter(old -> likeness(old, added) > 0)
            .max(Comparator.comparingInt(old -> likeness(old, added)))
            .ifPresent(
                old -> {
                  unpaired.remove(old);
                  moves.add(new Move(cluster, old, Optional.of(added)));
                });
      }
    }
    unpaired.stream()
        .filter(group -> changesItsNodes(cluster, group))
        .forEach(group -> moves.add(new Move(cluster, group, Optional.empty())));
    return moves;
  }

  /** A group that only changes its Terraform address needs a moved block, and no pod need move. */
  private static boolean takesNameOf(NodeGroup taker, NodeGroup holder) {
    Optional<String> held = holder.before().flatMap(NodeShape::name);
    Optional<String> wanted =
        taker.before().isEmpty()
            ? Optional.of(taker.name())
            : taker.after().flatMap(NodeShape::name);
    return !taker.address().equals(holder.address()) && held.isPresent() && wanted.equals(held);
  }

  private static boolean changesItsNodes(Cluster cluster, NodeGroup group) {
    return !movesByItself(cluster, group)
        && (group.operation().removesNodes()
            || !group.refusals().isEmpty()
            || cluster.leavesBehind(group));
  }

  /** Karpenter's pools, for one, follow the cluster's own settings and have none to hold. */
  static boolean movesByItself(Cluster cluster, NodeGroup group) {
    return group.pin().isEmpty()
        && cluster.controlPlane().setting().isPresent()
        && Move.versionLine(group).equals(cluster.controlPlane().setting());
  }

  /** Above zero when the new group looks meant to take over from the old one. */
  private static int likeness(NodeGroup old, NodeGroup added) {
    boolean leaves = old.operation().kind() == Operation.Kind.REMOVE;
    if (!leaves && old.isTouched()) {
      return 0;
    }
    NodeShape.Registration present = old.before().orElseThrow().registration();
    NodeShape.Registration planned = added.after().orElseThrow().registration();
    boolean samePlacement =
        present.labels().equals(planned.labels())
            && Set.copyOf(present.taints()).equals(Set.copyOf(planned.taints()));
    boolean marked = !present.labels().isEmpty() || !present.taints().isEmpty();
    boolean sameStem = stem(added.name()).equals(stem(old.name()));
    return (leaves ? 2 : 0) + (samePlacement && (marked || leaves) ? 2 : 0) + (sameStem ? 1 : 0);
  }

  private static String stem(String name) {
    return name.replaceFirst("[-_]?(blue|green|old|new|[bg]|v?\\d+)$", "");
  }
}
