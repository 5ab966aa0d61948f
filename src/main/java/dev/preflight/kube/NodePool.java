package dev.preflight.kube;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A NodePool of Karpenter or EKS Auto Mode.
 *
 * @param limits empty when it has none; a resource that is not limited counts zero
 * @param inUse what its nodes add up to now
 * @param terminationGracePeriod a Go duration, such as 24h
 */
public record NodePool(
    String name,
    List<Requirement> requirements,
    Map<String, String> labels,
    List<Taint> taints,
    Optional<Resources> limits,
    Resources inUse,
    List<DisruptionBudget> disruptionBudgets,
    Optional<String> terminationGracePeriod,
    NodeClassRef nodeClassRef) {

  public NodePool using(Resources nodes) {
    return new NodePool(
        name,
        requirements,
        labels,
        taints,
        limits,
        nodes,
        disruptionBudgets,
        terminationGracePeriod,
        nodeClassRef);
  }

  /** How many nodes may go at once. No reasons means all; no schedule means always. */
  public record DisruptionBudget(
      PodDisruptionBudget.Amount nodes, List<String> reasons, Optional<String> schedule) {}

  /** Auto Mode's kind is NodeClass, in eks.amazonaws.com; Karpenter's on AWS is EC2NodeClass. */
  public record NodeClassRef(String group, String kind, String name) {}
}
