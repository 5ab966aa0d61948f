package dev.preflight.model;

import dev.preflight.kube.Node;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;
import java.util.Optional;

/**
 * Nodes that change together: a managed group, an Auto Scaling group, a pool or a single machine.
 *
 * @param name for messages; the shapes have the platform's exact names
 * @param before empty for a group that the plan adds
 * @param after empty for a group that the plan removes
 * @param operation untouched when a refusal comes before any node is
 * @param liveNodes its nodes in the cluster's state; none without state
 * @param pin what holds it on its present version; empty if it moves, or is outside this plan
 * @param undecided what hangs on values that are not known until apply
 * @param nameLabel the key of the label that holds its name on each of its nodes, if there is one
 * @param failure why the nodes that its operation starts are certain not to become Ready
 */
public record NodeGroup(
    ResourceAddress address,
    String name,
    Optional<NodeShape> before,
    Optional<NodeShape> after,
    Operation operation,
    List<Node> liveNodes,
    Optional<VersionPin> pin,
    List<RejectedChange> refusals,
    List<Undecided> undecided,
    Optional<String> nameLabel,
    Optional<String> failure) {

  /** What a rule cannot answer about a group. */
  public enum Question {
    /** Whether the platform refuses the change. */
    REFUSAL,
    /** Whether it ends with fewer nodes. */
    SIZE
  }

  public record Undecided(Question question, String reason) {}

  /** A group that nothing pins, and whose change the platform accepts. */
  public static NodeGroup of(
      ResourceAddress address,
      String name,
      Optional<NodeShape> before,
      Optional<NodeShape> after,
      Operation operation,
      List<Node> liveNodes) {
    return new NodeGroup(
        address,
        name,
        before,
        after,
        operation,
        liveNodes,
        Optional.empty(),
        List.of(),
        List.of(),
        Optional.empty(),
        Optional.empty());
  }

  public NodeGroup selectedBy(String label) {
    return new NodeGroup(
        address,
        name,
        before,
        after,
        operation,
        liveNodes,
        pin,
        refusals,
        undecided,
        Optional.of(label),
        failure);
  }

  public NodeGroup withNodes(List<Node> nodes) {
    return new NodeGroup(
        address, name, before, after, operation, nodes, pin, refusals, undecided, nameLabel,
        failure);
  }

  /** The same roll, for another reason. */
  public NodeGroup because(Cause cause) {
    Operation same =
        operation instanceof Operation.Roll roll
            ? new Operation.Roll(List.of(cause), roll.draining(), roll.pace(), roll.then())
            : operation;
    return new NodeGroup(
        address, name, before, after, same, liveNodes, pin, refusals, undecided, nameLabel,
        failure);
  }

  /** Whether a node's kubelet version or instance type tells a new one from an old one. */
  public boolean showsOnItsNodes() {
    return (versionAfter().isPresent() && !versionAfter().equals(versionBefore()))
        || !before.map(NodeShape::instanceTypes).equals(after.map(NodeShape::instanceTypes));
  }

  public NodeGroup failing(Optional<String> why) {
    return new NodeGroup(
        address, name, before, after, operation, liveNodes, pin, refusals, undecided, nameLabel,
        why);
  }

  public List<String> whyUndecided(Question question) {
    return undecided.stream()
        .filter(it -> it.question() == question)
        .map(Undecided::reason)
        .toList();
  }

  /** The nodes that it has now. An autoscaler moves that, so the live count beats the plan's. */
  public int nodeCount() {
    return liveNodes.isEmpty()
        ? before.map(shape -> shape.size().desired()).orElse(0)
        : liveNodes.size();
  }

  public boolean isTouched() {
    return operation.kind() != Operation.Kind.UNTOUCHED || !refusals.isEmpty();
  }

  public Optional<KubeVersion> versionBefore() {
    return before.flatMap(NodeShape::version);
  }

  public Optional<KubeVersion> versionAfter() {
    return after.flatMap(NodeShape::version);
  }

  /** Whether it moves to a higher minor. */
  public boolean rises() {
    return versionBefore()
        .flatMap(from -> versionAfter().map(to -> to.isAbove(from)))
        .orElse(false);
  }

  /** The other resources whose changes cause its operation, such as a launch template. */
  public List<ResourceAddress> related() {
    return operation.causes().stream()
        .map(cause -> cause.setting().address())
        .filter(other -> !other.equals(address))
        .distinct()
        .toList();
  }
}
