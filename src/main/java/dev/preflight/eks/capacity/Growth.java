package dev.preflight.eks.capacity;

import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.eks.nodegroup.NodeGroupOperations;
import dev.preflight.eks.nodegroup.NodeShapes;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.model.QuotaLoad;
import dev.preflight.model.Requester;
import dev.preflight.terraform.Side;
import java.util.List;
import java.util.Optional;

/**
 * The nodes that an operation starts.
 *
 * @param extra the most that run on top of the group's present size
 * @param required those of the extra ones without which it fails
 * @param successors nodes that start only as {@code predecessors} stop, and reuse what those held
 * @param why where the count comes from
 */
record Growth(
    NodeGroup group,
    NodeShape shape,
    String subject,
    int extra,
    int required,
    int successors,
    int predecessors,
    String why,
    Remedy remedy) {

  /** What would take less, and the line that it concerns. */
  record Remedy(String text, AttributeRef setting) {}

  static List<Growth> in(EksCluster cluster) {
    return cluster.model().groups().stream()
        .flatMap(group -> group.after().flatMap(shape -> of(cluster, group, shape)).stream())
        .filter(growth -> growth.extra > 0 || (growth.successors > 0 && growth.changesShape()))
        .toList();
  }

  QuotaLoad.Demand quotaDemand(int least, int full, List<String> sums) {
    return new QuotaLoad.Demand(
        remedy.setting(), Requester.of(group, subject), least, full, sums, remedy.text());
  }

  private static Optional<Growth> of(EksCluster cluster, NodeGroup group, NodeShape shape) {
    String adding = "Adding " + Phrases.quoted(group.name());
    int size = shape.size().desired();
    return switch (group.operation().kind()) {
      case ROLL ->
          group.nodeCount() == 0
              ? grow(group, shape)
              : Optional.of(roll(cluster, group, shape, (Operation.Roll) group.operation()));
      case ADD -> Optional.of(whole(group, shape, adding, size, "the whole group starts at once"));
      case REPLACE -> Optional.of(replace(group, shape, (Operation.Replace) group.operation()));
      case UNTOUCHED, ROTATE, REMOVE, SHRINK -> grow(group, asLaunched(cluster, group, shape));
    };
  }

  /** Auto Scaling adds instances from the changed launch template, though the running ones stay. */
  private static NodeShape asLaunched(EksCluster cluster, NodeGroup group, NodeShape shape) {
    if (EksGroup.isManaged(group) || added(group, shape) == 0) {
      return shape;
    }
    return cluster
        .resourcesOf(group)
        .map(
            own ->
                NodeShapes.instanceTypes(
                    cluster, own.resource(), own.resource().after(), own.launch(Side.AFTER)))
        .map(
            types ->
                new NodeShape(
                    shape.name(),
                    shape.version(),
                    shape.image(),
                    types,
                    shape.size(),
                    shape.zones(),
                    shape.subnets(),
                    shape.registration(),
                    Optional.empty()))
        .orElse(shape);
  }

  private static Growth replace(NodeGroup group, NodeShape shape, Operation.Replace replace) {
    String subject = "Replacing " + Phrases.quoted(group.name());
    int size = shape.size().desired();
    return replace.createFirst()
        ? whole(group, shape, subject, size, "the whole new group starts before the old one goes")
        : new Growth(
            group,
            shape,
            subject,
            0,
            0,
            size,
            group.nodeCount(),
            "the old group goes first",
            smaller(group));
  }

  private static Optional<Growth> grow(NodeGroup group, NodeShape shape) {
    return Optional.of(added(group, shape))
        .filter(nodes -> nodes > 0)
        .map(
            nodes ->
                whole(
                    group,
                    shape,
                    "Growing " + Phrases.quoted(group.name()),
                    nodes,
                    sizes(group, shape)));
  }

  private static String sizes(NodeGroup group, NodeShape shape) {
    return "from " + group.nodeCount() + " to " + shape.size().desired();
  }

  private static Growth roll(
      EksCluster cluster, NodeGroup group, NodeShape shape, Operation.Roll roll) {
    int surge = roll.pace().surge();

    int added = added(group, shape);
    int required = isPool(group) ? 0 : Math.min(surge, Math.max(1, shape.zoneCount()));
    String why =
        surge > 0 ? "the surge is up to " + Phrases.count(surge, "node") : "there is no surge";
    return new Growth(
        group,
        shape,
        (added > surge ? "Growing " : "Rolling ") + Phrases.quoted(group.name()),
        Math.max(surge, added),
        Math.max(required, added),
        group.nodeCount(),
        group.nodeCount(),
        added > surge ? sizes(group, shape) : why,
        surge > added ? withoutSurge(cluster, group) : smaller(group));
  }

  private static Growth whole(
      NodeGroup group, NodeShape shape, String subject, int nodes, String why) {
    return new Growth(group, shape, subject, nodes, nodes, 0, 0, why, smaller(group));
  }

  /** How many nodes a raised desired size adds to those that run. */
  private static int added(NodeGroup group, NodeShape shape) {
    int desired = shape.size().desired();
    boolean raised = group.before().filter(old -> old.size().desired() < desired).isPresent();
    return raised && group.refusals().isEmpty() ? Math.max(0, desired - group.nodeCount()) : 0;
  }

  private static Remedy withoutSurge(EksCluster cluster, NodeGroup group) {
    if (EksGroup.isManaged(group)) {
      boolean known =
          cluster
              .plan()
              .at(group.address())
              .filter(NodeGroupOperations::knowsUpdateStrategy)
              .isPresent();
      return new Remedy(
          (known ? "" : "upgrade the AWS provider to one that has update_strategy, and ")
              + "set update_config.update_strategy = \"MINIMAL\" in an earlier apply (this one rolls before it changes that setting)",
          AttributeRef.block(group.address()));
    }
    return isPool(group)
        ? new Remedy("lower the NodePool's disruption budget", AttributeRef.block(group.address()))
        : new Remedy(
            "set max_healthy_percentage = 100, so that a node stops before its successor starts",
            new AttributeRef(group.address(), "instance_refresh"));
  }

  /**
   * Karpenter's and Auto Mode's pools go by their cluster's address, and wait when they lack room.
   */
  private static boolean isPool(NodeGroup group) {
    return group.address().block().startsWith("aws_eks_cluster.");
  }

  private static Remedy smaller(NodeGroup group) {
    String size = EksGroup.isManaged(group) ? "scaling_config.desired_size" : "desired_capacity";
    return new Remedy("start with fewer or smaller nodes", new AttributeRef(group.address(), size));
  }

  /** Like for like, successors take only what their predecessors gave back. */
  private boolean changesShape() {
    return successors > predecessors
        || !group.before().map(NodeShape::instanceTypes).equals(Optional.of(shape.instanceTypes()))
        || !group.before().map(NodeShape::subnets).equals(Optional.of(shape.subnets()));
  }
}
