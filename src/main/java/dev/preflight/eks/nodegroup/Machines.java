package dev.preflight.eks.nodegroup;

import dev.preflight.aws.Ec2;
import dev.preflight.aws.ec2.InstanceTypes;
import dev.preflight.eks.capacity.EksAllocatable;
import dev.preflight.eks.capacity.VpcCniSettings;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.kube.Node;
import dev.preflight.kube.Resources;
import dev.preflight.model.NodeShape;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * What nodes of some instance types offer, and the labels that EKS gives them.
 *
 * @param examples the group's own live nodes, when the types are the ones that they were made from
 * @param podLimit the most pods that its kubelet takes, whatever the CNI could address
 */
record Machines(
    EksCluster cluster,
    List<String> types,
    List<Node> examples,
    ToIntFunction<Ec2.InstanceType> podLimit) {

  Optional<NodeShape.Allocatable> allocatable() {
    Optional<Resources> own = smallest(examples.stream());
    if (own.isPresent() || types.isEmpty()) {
      return own.map(resources -> new NodeShape.Allocatable(resources, false));
    }
    return types.stream()
        .flatMap(type -> allocatable(type).stream())
        .min(Comparator.comparing(NodeShape.Allocatable::resources, bySize()));
  }

  private Optional<NodeShape.Allocatable> allocatable(String type) {
    return smallest(
            Membership.nodesRead(cluster).stream()
                .filter(node -> node.instanceType().equals(Optional.of(type))))
        .filter(
            peer ->
                InstanceTypes.find(cluster.aws(), type)
                    .filter(known -> peer.pods() > podLimit.applyAsInt(known))
                    .isEmpty())
        .map(resources -> new NodeShape.Allocatable(resources, false))
        .or(() -> estimate(type).map(resources -> new NodeShape.Allocatable(resources, true)));
  }

  /** Only the rehearsal needs this, so a run without cluster state never loads the table. */
  private Optional<Resources> estimate(String type) {
    return cluster
        .state()
        .known()
        .map(VpcCniSettings::running)
        .flatMap(cni -> InstanceTypes.find(cluster.aws(), type).map(known -> estimate(known, cni)));
  }

  private Resources estimate(Ec2.InstanceType type, VpcCniSettings cni) {
    int pods = Math.min(podLimit.applyAsInt(type), EksAllocatable.maxPods(type, cni));
    return EksAllocatable.allocatable(type, pods);
  }

  private static Optional<Resources> smallest(Stream<Node> nodes) {
    return nodes.map(Node::allocatable).filter(resources -> resources.pods() > 0).min(bySize());
  }

  private static Comparator<Resources> bySize() {
    return Comparator.comparingLong(Resources::cpuMillis).thenComparingLong(Resources::memoryBytes);
  }

  Map<String, String> labels(Value group) {
    String amiType = group.get("ami_type").text().orElse("");
    Map<String, String> labels = new TreeMap<>();
    putWithBeta(
        labels,
        "kubernetes.io/",
        "os",
        amiType.startsWith("WINDOWS") ? "windows" : ofExample("kubernetes.io/os").orElse("linux"));
    putWithBeta(labels, "kubernetes.io/", "arch", isArm(amiType) ? "arm64" : "amd64");
    ofExample("node.kubernetes.io/instance-type")
        .or(() -> types.stream().findFirst())
        .ifPresent(type -> putWithBeta(labels, "node.kubernetes.io/", "instance-type", type));
    if (!cluster.scope().region().isEmpty()) {
      labels.put("topology.kubernetes.io/region", cluster.scope().region());
    }
    if (!group.get("node_role_arn").isUnset()) {
      labels.put(
          Membership.GROUP_LABEL,
          group.get("node_group_name").text().orElse(Value.UNKNOWN.shown()));
      labels.put(
          "eks.amazonaws.com/capacityType", group.get("capacity_type").text().orElse("ON_DEMAND"));
    }
    return labels;
  }

  private boolean isArm(String amiType) {
    if (amiType.contains("ARM_64") || amiType.contains("x86_64")) {
      return amiType.contains("ARM_64");
    }
    return ofExample("kubernetes.io/arch")
        .or(
            () ->
                types.stream()
                    .findFirst()
                    .flatMap(type -> InstanceTypes.find(cluster.aws(), type))
                    .map(Ec2.InstanceType::architecture))
        .equals(Optional.of("arm64"));
  }

  private Optional<String> ofExample(String label) {
    return examples.stream()
        .flatMap(node -> node.label(label).stream())
        .min(Comparator.naturalOrder());
  }

  private static void putWithBeta(
      Map<String, String> labels, String prefix, String name, String value) {
    labels.put(prefix + name, value);
    labels.put("beta.kubernetes.io/" + name, value);
  }
}
