package dev.preflight.eks.nodegroup;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.model.objects.NodePoolRolls;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Which live nodes belong to which of a cluster's groups. */
public final class Membership {
  public static final String GROUP_LABEL = "eks.amazonaws.com/nodegroup";
  public static final String COMPUTE_LABEL = "eks.amazonaws.com/compute-type";

  private final EksCluster cluster;

  private final Map<String, List<Node>> managed = new HashMap<>();
  private final Map<EksGroup, Map<String, String>> labelsByGroup = new HashMap<>();
  private final List<Node> selfManaged = new ArrayList<>();

  /** The nodes that were read. They only refine the plan; rules that need them all require them. */
  static List<Node> nodesRead(EksCluster cluster) {
    return cluster.state().flatMap(ClusterState::nodes).known().stream()
        .flatMap(List::stream)
        .toList();
  }

  public Membership(EksCluster cluster, List<Node> nodes) {
    this.cluster = cluster;
    for (Node node : nodes) {
      Optional<String> group = node.label(GROUP_LABEL);
      if (group.isPresent()) {
        managed.computeIfAbsent(group.get(), name -> new ArrayList<>()).add(node);
      } else if (node.label(NodePoolRolls.POOL_LABEL).isEmpty()
          && node.label(COMPUTE_LABEL).isEmpty()) {
        selfManaged.add(node);
      }
    }
  }

  public List<Node> of(EksGroup group) {
    return group
        .nameBefore()
        .map(name -> group.isManaged() ? managed.get(name) : ofScalingGroup(group, name))
        .map(List::copyOf)
        .orElse(List.of());
  }

  /** No label names an Auto Scaling group. Without AWS, take the nodes that only it could start. */
  private List<Node> ofScalingGroup(EksGroup group, String name) {
    Optional<Ec2.ScalingGroup> live =
        cluster.aws().get(AwsTopic.SCALING_GROUP, cluster.scope(), name).known();
    if (live.isPresent()) {
      Set<String> ids =
          live.get().instances().stream().map(Ec2.ScalingInstance::id).collect(Collectors.toSet());
      return selfManaged.stream().filter(node -> ids.contains(node.machineId())).toList();
    }
    List<EksGroup> rivals =
        cluster.groups().stream()
            .filter(
                other ->
                    !other.isManaged()
                        && other.resource().existsBefore()
                        && !other.resource().equals(group.resource()))
            .toList();
    return selfManaged.stream()
        .filter(
            node ->
                likeness(group, node) >= 0
                    && rivals.stream()
                        .allMatch(rival -> likeness(rival, node) < likeness(group, node)))
        .toList();
  }

  /**
   * How many of the group's labels the node shares; negative if the group cannot have started it.
   */
  private int likeness(EksGroup group, Node node) {
    Map<String, String> labels =
        labelsByGroup.computeIfAbsent(group, any -> SelfManagedNodes.labels(group.launchBefore()));
    List<String> types = NodeShapes.instanceTypes(group.resource().before(), group.launchBefore());
    boolean possible =
        node.labels().entrySet().containsAll(labels.entrySet())
            && (types.isEmpty() || node.instanceType().map(types::contains).orElse(true));
    return possible ? labels.size() : -1;
  }
}
