package dev.preflight.rehearsal.rollout;

import dev.preflight.kube.Node;
import dev.preflight.kube.Requirement;
import dev.preflight.kube.Taint;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.rollout.RolloutStep.Arrival;
import dev.preflight.rehearsal.scheduling.NodeConstraints;
import dev.preflight.rehearsal.scheduling.Obstacle;
import dev.preflight.rehearsal.scheduling.Unplaceable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a group's new nodes look like: the plan's shape, filled in from its live nodes. */
public final class NewNodes {

  private final NodeGroup group;
  private final NodeLabels labels;
  private final NewSizes sizes;
  private final StartupTaints startup;
  private final NodeShape.Registration before;
  private final NodeShape.Registration after;
  private final Map<String, Node> live = new TreeMap<>();
  private final Map<String, Boolean> carried = new HashMap<>();
  private final List<Taint> taints;

  NewNodes(
      NodeGroup group,
      NodeLabels labels,
      List<Node> cluster,
      StartupTaints startup,
      Function<String, Map<String, Integer>> attachLimits) {
    sizes = new NewSizes(group, cluster, attachLimits);
    this.startup = startup;
    this.group = group;
    this.labels = labels;
    before = group.before().map(NodeShape::registration).orElse(NodeShape.Registration.UNKNOWN);
    after = group.after().map(NodeShape::registration).orElse(NodeShape.Registration.UNKNOWN);
    group.liveNodes().forEach(node -> live.put(node.name(), node));
    taints =
        Stream.concat(after.taints().stream(), taintsFromUserData())
            .filter(taint -> !startup.isTakenOff(taint))
            .distinct()
            .toList();
  }

  public SimulatedNode node(Arrival arrival) {
    Optional<Node> succeeded = arrival.succeeds().map(live::get);
    Optional<Node> like = succeeded.or(() -> live.values().stream().findFirst());
    List<String> zones = zones();
    Optional<String> zone =
        succeeded
            .flatMap(Node::zone)
            .filter(old -> !movesZones() || zones.contains(old))
            .or(
                () ->
                    zones.stream().skip(arrival.number() % Math.max(1, zones.size())).findFirst());
    Map<String, String> own = labelsLike(like);
    arrival.groupName().ifPresent(name -> rename(own, name));
    String hostname =
        succeeded
            .filter(node -> node.name().equals(arrival.name()))
            .flatMap(node -> node.label(SimulatedNode.HOSTNAME))
            .orElse(arrival.name());
    NewSizes.Size size = sizes.like(like);
    return new SimulatedNode(
            arrival.name(),
            labels.locate(own, hostname, zone),
            taints,
            size.allocatable(),
            size.sizing())
        .attaching(sizes.attachLimits(like, size));
  }

  /** The zones that its new nodes are dealt over. */
  public List<String> zones() {
    List<String> planned = group.after().map(NodeShape::zones).orElse(List.of());
    if (!planned.isEmpty()) {
      return planned.stream().distinct().sorted().toList();
    }
    return live.isEmpty()
        ? labels.zones()
        : live.values().stream().flatMap(node -> node.zone().stream()).distinct().sorted().toList();
  }

  /** The labels that a pod selects and live nodes have, for no reason that the plan shows. */
  List<String> handLabels(Unplaceable why, NodeConstraints constraints) {
    if (!why.is(Obstacle.Kind.NODE_SELECTOR)) {
      return List.of();
    }
    return constraints
        .conditions()
        .map(Requirement::key)
        .distinct()
        .filter(this::wasAddedByHand)
        .toList();
  }

  /** Whether a pod selects a label that seems to be dropped, though the plan may not show all. */
  boolean mayStillSet(NodeConstraints constraints) {
    return group.after().isPresent()
        && !after.complete()
        && constraints
            .conditions()
            .map(Requirement::key)
            .anyMatch(key -> before.labels().containsKey(key) && !isPlanned(key, after));
  }

  private boolean wasAddedByHand(String key) {
    return !isPlanned(key, before)
        && !isPlanned(key, after)
        && !isCarried(key)
        && live.values().stream().anyMatch(node -> node.labels().containsKey(key));
  }

  private Map<String, String> labelsLike(Optional<Node> like) {
    Map<String, String> old = like.map(Node::labels).orElse(Map.of());
    Map<String, String> own = new HashMap<>(old);
    own.keySet().removeIf(key -> !isCarried(key));
    // Of a group with several machine types the plan names one, and the live node knows better.
    after
        .platformLabels()
        .forEach(
            (key, value) ->
                own.put(
                    key,
                    value.equals(before.platformLabels().get(key))
                        ? old.getOrDefault(key, value)
                        : value));
    own.putAll(after.labels());
    return own;
  }

  /** User data may set any label, and would have set it on every node. */
  private boolean isCarried(String label) {
    return carried.computeIfAbsent(
        label,
        key ->
            !isPlanned(key, before)
                && (labels.isAutomatic(key)
                    || (!after.complete()
                        && live.values().stream()
                            .allMatch(node -> node.labels().containsKey(key)))));
  }

  private static boolean isPlanned(String key, NodeShape.Registration registration) {
    return registration.labels().containsKey(key) || registration.platformLabels().containsKey(key);
  }

  private void rename(Map<String, String> own, String temporaryName) {
    Optional<String> name = group.after().flatMap(NodeShape::name);
    after.platformLabels().entrySet().stream()
        .filter(label -> holdsName(label.getKey()) && name.equals(Optional.of(label.getValue())))
        .forEach(label -> own.put(label.getKey(), temporaryName));
  }

  /** The label that names the group, with or without its domain. */
  private boolean holdsName(String key) {
    return group
        .nameLabel()
        .filter(label -> label.equals(key) || label.endsWith("/" + key))
        .isPresent();
  }

  private Stream<Taint> taintsFromUserData() {
    return live.values().stream()
        .limit(after.complete() ? 0 : 1)
        .flatMap(node -> node.taints().stream())
        .filter(taint -> !before.taints().contains(taint))
        .filter(labels::lasts)
        .filter(taint -> live.values().stream().allMatch(node -> node.taints().contains(taint)));
  }

  private boolean movesZones() {
    return !group.before().map(NodeShape::zones).equals(group.after().map(NodeShape::zones));
  }

  /**
   * A live node that stays, with the labels and taints that the plan changes in place.
   *
   * @param atWorst it loses a dropped label even where the plan may not show all labels
   */
  Node relabelled(Node node, boolean atWorst) {
    if (before.labels().equals(after.labels()) && before.taints().equals(after.taints())) {
      return node;
    }
    Map<String, String> own = new HashMap<>(node.labels());
    if (after.complete() || atWorst) {
      own.keySet().removeAll(before.labels().keySet());
    }
    own.putAll(after.labels());
    Stream<Taint> kept = node.taints().stream().filter(taint -> !before.taints().contains(taint));
    return new Node(
        node.name(),
        own,
        node.annotations(),
        Stream.concat(kept, after.taints().stream().filter(taint -> !startup.isTakenOff(taint)))
            .toList(),
        node.unschedulable(),
        node.ready(),
        node.allocatable(),
        node.capacity(),
        node.kubeletVersion(),
        node.providerId(),
        node.addresses(),
        node.podCidrs());
  }
}
