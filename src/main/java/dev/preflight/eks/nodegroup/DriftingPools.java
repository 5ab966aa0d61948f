package dev.preflight.eks.nodegroup;

import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.io.json.Value;
import dev.preflight.kube.CustomResources;
import dev.preflight.kube.Node;
import dev.preflight.kube.NodePool;
import dev.preflight.model.Cause;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.objects.NodePoolRolls;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Karpenter's and Auto Mode's pools, which replace their nodes once the control plane has moved.
 */
public final class DriftingPools {

  private DriftingPools() {}

  static List<NodeGroup> of(EksCluster cluster) {
    return drifting(cluster).known().stream()
        .flatMap(List::stream)
        .filter(pool -> !nodesOf(cluster, pool.name()::equals).isEmpty())
        .map(pool -> group(cluster, pool, nodesOf(cluster, pool.name()::equals)))
        .toList();
  }

  /** The NodePools that follow this upgrade. Absent if no node is of any NodePool. */
  public static Fact<List<NodePool>> drifting(EksCluster cluster) {
    if (!cluster.rises() || nodesOf(cluster, any -> true).isEmpty()) {
      return Fact.absent();
    }
    CustomResources resources = cluster.state().known().orElseThrow().customResources();
    return resources
        .nodePools()
        .flatMap(
            pools ->
                pools.stream().allMatch(NodePoolRolls::isAutoMode)
                    ? Fact.of(pools)
                    : resources.ec2NodeClasses().map(classes -> following(pools, classes)));
  }

  private static List<NodePool> following(
      List<NodePool> pools, List<CustomResources.Ec2NodeClass> classes) {
    return pools.stream()
        .filter(pool -> NodePoolRolls.isAutoMode(pool) || selectsByAlias(pool, classes))
        .toList();
  }

  private static List<Node> nodesOf(EksCluster cluster, Predicate<String> pool) {
    return Membership.nodesRead(cluster).stream()
        .filter(node -> node.label(NodePoolRolls.POOL_LABEL).filter(pool).isPresent())
        .toList();
  }

  /**
   * An alias follows the cluster's version even when it pins a release; an id or a name does not.
   */
  private static boolean selectsByAlias(NodePool pool, List<CustomResources.Ec2NodeClass> classes) {
    return classes.stream()
        .filter(nodeClass -> nodeClass.name().equals(pool.nodeClassRef().name()))
        .anyMatch(
            nodeClass ->
                nodeClass.amiSelectorTerms().isEmpty()
                    || nodeClass.amiSelectorTerms().stream()
                        .anyMatch(term -> term.alias().isPresent()));
  }

  private static NodeGroup group(EksCluster cluster, NodePool pool, List<Node> nodes) {
    String why =
        NodePoolRolls.runnerOf(pool)
            + " follows the control plane to "
            + cluster.target().orElseThrow();
    List<String> types =
        nodes.stream().flatMap(node -> node.instanceType().stream()).distinct().sorted().toList();
    Machines machines = new Machines(cluster, types, nodes, type -> Integer.MAX_VALUE);
    Function<Optional<KubeVersion>, NodeShape> shape =
        version ->
            NodePoolRolls.shape(
                pool, nodes, version, machines.labels(Value.ABSENT), machines.allocatable());
    return NodePoolRolls.group(
        pool,
        nodes,
        new Cause(Cause.Kind.VERSION, why, cluster.versionSetting()),
        shape.apply(KubeVersion.oldestKubelet(nodes)),
        shape.apply(cluster.target()));
  }
}
