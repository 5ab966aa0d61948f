package dev.preflight.kube;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Where a pod may run. Preferred affinity is left out, because it keeps no pod off a node. */
public record Placement(
    Map<String, String> nodeSelector,
    Optional<NodeSelector> nodeAffinity,
    List<AffinityTerm> podAffinity,
    List<AffinityTerm> podAntiAffinity,
    List<Toleration> tolerations,
    List<Spread> topologySpread) {

  /**
   * A required term. Without a selector it matches no pod; with neither namespaces nor a namespace
   * selector it looks in the pod's own namespace.
   */
  public record AffinityTerm(
      Optional<LabelSelector> selector,
      String topologyKey,
      List<String> namespaces,
      Optional<LabelSelector> namespaceSelector,
      List<String> matchLabelKeys,
      List<String> mismatchLabelKeys) {}

  /** A topology spread constraint; {@code required} is DoNotSchedule. */
  public record Spread(
      int maxSkew,
      String topologyKey,
      boolean required,
      Optional<LabelSelector> selector,
      int minDomains,
      boolean honorsNodeAffinity,
      boolean honorsNodeTaints,
      List<String> matchLabelKeys) {}

  /** Whether the node selector and the node affinity both accept the node. */
  public boolean selects(String nodeName, Map<String, String> labels) {
    return labels.entrySet().containsAll(nodeSelector.entrySet())
        && (nodeAffinity.isEmpty() || nodeAffinity.get().matches(nodeName, labels));
  }

  public boolean tolerates(Taint taint) {
    for (Toleration toleration : tolerations) {
      if (toleration.tolerates(taint)) {
        return true;
      }
    }
    return false;
  }

  /** Whether none of the taints keeps the pod off a node. */
  public boolean toleratesAll(List<Taint> taints) {
    return taints.stream().filter(Taint::repels).allMatch(this::tolerates);
  }

  /** Whether the node's labels and taints suit the pod. */
  public boolean suits(Node node) {
    return selects(node.name(), node.labels()) && toleratesAll(node.taints());
  }

  public boolean looksAtOtherNamespaces() {
    return !(podAffinity.isEmpty() && podAntiAffinity.isEmpty())
        && Stream.concat(podAffinity.stream(), podAntiAffinity.stream())
            .anyMatch(term -> !term.namespaces().isEmpty() || term.namespaceSelector().isPresent());
  }
}
