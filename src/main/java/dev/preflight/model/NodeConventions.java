package dev.preflight.model;

import dev.preflight.kube.WorkloadId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a platform puts on its nodes by itself, beyond what Kubernetes and the autoscalers do.
 *
 * @param labelDomains those of the labels that every new node gets, subdomains included
 * @param machineLabels how the labels start that describe a machine type, which a Karpenter
 *     NodePool can choose to suit a pod
 * @param passingTaints how the taints start that are on a node only for a while
 * @param managedNodeClasses by API group, the node classes whose NodePools the platform itself
 *     serves, with the labels that it gives their nodes
 * @param podIps where the CNI has fewer IP addresses for a node than its kubelet takes pods
 */
public record NodeConventions(
    List<String> labelDomains,
    List<String> machineLabels,
    List<String> passingTaints,
    Map<String, Map<String, String>> managedNodeClasses,
    Optional<PodIps> podIps) {
  /** It holds on the nodes that run {@code cni}, and {@code setting} is what causes it. */
  public record PodIps(WorkloadId cni, int perNode, String setting) {}

  public NodeConventions(
      List<String> labelDomains,
      List<String> machineLabels,
      List<String> passingTaints,
      Map<String, Map<String, String>> managedNodeClasses) {
    this(labelDomains, machineLabels, passingTaints, managedNodeClasses, Optional.empty());
  }

  public NodeConventions with(Optional<PodIps> limit) {
    return new NodeConventions(
        labelDomains, machineLabels, passingTaints, managedNodeClasses, limit);
  }

  public static final NodeConventions NONE =
      new NodeConventions(List.of(), List.of(), List.of(), Map.of());
}
