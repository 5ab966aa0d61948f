package dev.preflight.aks.nodepool;

import dev.preflight.aks.cluster.AksCluster;
import dev.preflight.aks.cluster.AksField;
import dev.preflight.azure.ResourceIds;
import dev.preflight.io.json.Value;
import dev.preflight.kube.Node;
import dev.preflight.kube.Taint;
import dev.preflight.model.NodeConventions;
import dev.preflight.model.NodeShape;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The labels and taints that AKS gives a pool's nodes. */
public final class AksNodeLabels {
  public static final String POOL = "kubernetes.azure.com/agentpool";
  public static final NodeConventions CONVENTIONS =
      new NodeConventions(
          List.of("azure.com"), List.of("karpenter.azure.com/sku-"), List.of(), Map.of());

  private static final String OLD_POOL = "agentpool";
  private static final String PREFIX = "kubernetes.azure.com/";
  private static final String CLUSTER = PREFIX + "cluster";
  private static final Taint CRITICAL_ADDONS =
      new Taint("CriticalAddonsOnly", "true", Taint.NO_SCHEDULE);
  private static final Taint SPOT =
      new Taint(PREFIX + "scalesetpriority", "spot", Taint.NO_SCHEDULE);
  private static final Pattern TAINT = Pattern.compile("([^=:]+)(?:=([^:]*))?:(\\w+)");
  private static final Pattern ARM_SIZE =
      Pattern.compile("(?i)Standard_[A-Z]+[\\d-]+[a-z]*p[a-z]*(_.*)?");

  private AksNodeLabels() {}

  public static Optional<String> poolOf(Node node) {
    return node.label(POOL).or(() -> node.label(OLD_POOL));
  }

  public static boolean isSpot(Node node) {
    return node.label(SPOT.key()).filter(SPOT.value()::equals).isPresent();
  }

  public static boolean isOfAks(Node node) {
    return node.label(CLUSTER).isPresent();
  }

  /** The node resource group, which is what tells one cluster's nodes from another's. */
  public static Optional<String> resourceGroupOf(Node node) {
    return ResourceIds.nameOf(node.machineId(), "resourceGroups").or(() -> node.label(CLUSTER));
  }

  static NodeShape.Registration of(PoolSide side) {
    Value labels = side.get(AksField.LABELS);
    // The provider computes node_labels, so leaving them out shows as unknown and means none.
    boolean labelsKnown =
        !labels.hasUnknown() || side.cluster().omits(side.pool(), AksField.LABELS);
    return new NodeShape.Registration(
        labels.textMap(),
        platformLabels(side),
        taints(side),
        labelsKnown
            && !side.get(AksField.TAINTS).hasUnknown()
            && (side.pool().settings().isDeclared() || side.pool().inline()));
  }

  private static List<Taint> taints(PoolSide side) {
    Set<Taint> taints = new LinkedHashSet<>();
    for (String text : side.get(AksField.TAINTS).texts()) {
      Matcher parts = TAINT.matcher(text);
      if (parts.matches()) {
        taints.add(
            new Taint(
                parts.group(1), Objects.requireNonNullElse(parts.group(2), ""), parts.group(3)));
      }
    }
    if (side.get(AksField.ONLY_CRITICAL_ADDONS).isTrue()) {
      taints.add(CRITICAL_ADDONS);
    }
    if (side.isSpot()) {
      taints.add(SPOT);
    }
    return List.copyOf(taints);
  }

  private static Map<String, String> platformLabels(PoolSide side) {
    AksCluster cluster = side.cluster();
    Map<String, String> labels = new TreeMap<>();
    BiConsumer<String, String> withBeta =
        (key, value) -> {
          labels.put("kubernetes.io/" + key, value);
          labels.put("beta.kubernetes.io/" + key, value);
        };
    side.name().ifPresent(name -> List.of(POOL, OLD_POOL).forEach(key -> labels.put(key, name)));
    withBeta.accept("os", side.isWindows() ? "windows" : "linux");
    side.vmSize()
        .ifPresent(
            size -> {
              labels.put("node.kubernetes.io/instance-type", size);
              labels.put("beta.kubernetes.io/instance-type", size);
              withBeta.accept("arch", ARM_SIZE.matcher(size).matches() ? "arm64" : "amd64");
            });
    cluster.location().ifPresent(location -> labels.put("topology.kubernetes.io/region", location));
    cluster.nodeResourceGroup().ifPresent(group -> labels.put(CLUSTER, group));
    side.get(AksField.OS_SKU).text().ifPresent(sku -> labels.put(PREFIX + "os-sku", sku));
    labels.put(PREFIX + "mode", side.isSystem() ? "system" : "user");
    labels.put(PREFIX + "role", "agent");
    labels.put(PREFIX + "priority", side.isSpot() ? "spot" : "regular");
    if (side.isSpot()) {
      labels.put(SPOT.key(), SPOT.value());
    }
    return Collections.unmodifiableMap(labels);
  }
}
