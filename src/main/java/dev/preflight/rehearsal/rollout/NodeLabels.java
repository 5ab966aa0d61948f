package dev.preflight.rehearsal.rollout;

import dev.preflight.kube.Node;
import dev.preflight.kube.Taint;
import dev.preflight.model.NodeConventions;
import dev.preflight.model.objects.NodePoolRolls;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Which labels and taints a node gets by itself, and how they hang together. */
public final class NodeLabels {
  public static final String NODE_POOL = NodePoolRolls.POOL_LABEL;
  public static final String ARCH = "kubernetes.io/arch";
  public static final String OS = "kubernetes.io/os";
  public static final String INSTANCE_TYPE = "node.kubernetes.io/instance-type";
  static final String REGION = "topology.kubernetes.io/region";

  /** Domains of the labels that the kubelet, Karpenter and node agents set on every new node. */
  private static final List<String> AUTOMATIC_DOMAINS =
      List.of("kubernetes.io", "k8s.io", "karpenter.sh", "nvidia.com");

  /** A kubelet may not give itself labels of these domains, so someone else did. */
  private static final List<String> RESTRICTED_DOMAINS =
      List.of("node-role.kubernetes.io", "node-restriction.kubernetes.io");

  private static final Map<String, String> OLD_SPELLINGS =
      Map.of(
          ARCH, "beta.kubernetes.io/arch",
          OS, "beta.kubernetes.io/os",
          INSTANCE_TYPE, "beta.kubernetes.io/instance-type");

  /** Taints that Kubernetes and the autoscalers put on a node for a while. */
  private static final List<String> PASSING_TAINTS =
      List.of(
          "node.kubernetes.io/",
          "node.cloudprovider.",
          "karpenter.sh/",
          "ToBeDeleted",
          "DeletionCandidate");

  private final NodeConventions platform;
  private final Map<String, Map<String, String>> topologyByZone = new TreeMap<>();
  private final Map<String, String> regional = new TreeMap<>();
  private final Set<String> zoneAliases = new TreeSet<>();

  /** Learns from the live nodes which labels follow from a zone, such as a CSI driver's. */
  NodeLabels(List<Node> nodes, NodeConventions platform) {
    this.platform = platform;
    for (Node node : nodes) {
      node.zone().ifPresent(zone -> learn(zone, node));
    }
  }

  private void learn(String zone, Node node) {
    Map<String, String> topology = topologyByZone.computeIfAbsent(zone, unused -> new TreeMap<>());
    node.labels()
        .forEach(
            (key, value) -> {
              if (key.endsWith("/region")) {
                regional.putIfAbsent(key, value);
              } else if (isZonal(key)) {
                topology.putIfAbsent(key, value);
                if (value.equals(zone)) {
                  zoneAliases.add(key);
                }
              }
            });
  }

  public List<String> zones() {
    return List.copyOf(topologyByZone.keySet());
  }

  /** Adds the labels that say which node this is and where. */
  public Map<String, String> locate(
      Map<String, String> labels, String name, Optional<String> zone) {
    Map<String, String> located = new HashMap<>(regional);
    located.put(OS, "linux");
    located.putAll(labels);
    located.keySet().removeIf(this::isZonal);
    zone.ifPresent(
        in -> {
          zoneAliases.forEach(alias -> located.put(alias, in));
          located.putAll(topologyByZone.getOrDefault(in, Map.of()));
          located.put(SimulatedNode.ZONE, in);
        });
    OLD_SPELLINGS.forEach(
        (key, spelling) ->
            Optional.ofNullable(located.get(key)).ifPresent(value -> located.put(spelling, value)));
    located.put(SimulatedNode.HOSTNAME, name);
    return located;
  }

  public NodeConventions platform() {
    return platform;
  }

  public boolean lasts(Taint taint) {
    return Stream.concat(PASSING_TAINTS.stream(), platform.passingTaints().stream())
        .noneMatch(taint.key()::startsWith);
  }

  boolean isAutomatic(String key) {
    String domain = "." + key.substring(0, Math.max(0, key.indexOf('/')));
    return Stream.concat(AUTOMATIC_DOMAINS.stream(), platform.labelDomains().stream())
            .anyMatch(known -> domain.endsWith("." + known))
        && RESTRICTED_DOMAINS.stream().noneMatch(known -> domain.endsWith("." + known));
  }

  private boolean isZonal(String key) {
    return (key.endsWith("/zone") || key.endsWith("/zone-id")) && isAutomatic(key);
  }
}
