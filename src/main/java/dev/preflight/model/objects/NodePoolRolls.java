package dev.preflight.model.objects;

import dev.preflight.fact.Fact;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Node;
import dev.preflight.kube.NodePool;
import dev.preflight.model.Cause;
import dev.preflight.model.Draining;
import dev.preflight.model.GoDuration;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Pace;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.plan.Action;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** How Karpenter and EKS Auto Mode replace a NodePool's nodes once they have drifted. */
public final class NodePoolRolls {
  public static final String POOL_LABEL = "karpenter.sh/nodepool";
  private static final int DEFAULT_BUDGET_PERCENT = 10;
  private static final Duration AUTO_MODE_GRACE = Duration.ofHours(24);

  private NodePoolRolls() {}

  public static boolean isAutoMode(NodePool pool) {
    return pool.nodeClassRef().group().equals("eks.amazonaws.com");
  }

  public static String runnerOf(NodePool pool) {
    return isAutoMode(pool) ? "Auto Mode" : "Karpenter";
  }

  /** The field of a NodePool or a node class whose edit makes nodes drift, if there is one. */
  public static Optional<String> driftingField(PlannedObject object) {
    String type = object.id().type();
    if (object.action() != Action.UPDATE
        || !(type.equals("NodePool") || type.endsWith("NodeClass"))) {
      return Optional.empty();
    }
    String spec = type.equals("NodePool") ? "spec.template.spec" : "spec";
    return Stream.concat(
            Stream.of("spec.template.metadata").filter(object::changes),
            object.before().path(spec).changedFields(object.after().path(spec)).stream()
                .map(it -> spec + "." + it))
        .min(Comparator.comparing(NodePoolRolls::onlyNarrows));
  }

  /** Nodes that meet the new requirements stay. */
  public static boolean onlyNarrows(String field) {
    return field.endsWith(".requirements");
  }

  /** The pools whose nodes drift for an edit in the plan. {@code state} has the edits already. */
  static List<NodeGroup> causedBy(ObjectSet set, ClusterState state) {
    Map<String, NodeGroup> groups = new TreeMap<>();
    for (PlannedObject object : set.objects()) {
      driftingField(object)
          .ifPresent(
              field ->
                  poolsIn(Fact.of(state))
                      .filter(
                          pool ->
                              object
                                  .id()
                                  .name()
                                  .equals(
                                      object.kind().equals("NodePool")
                                          ? pool.name()
                                          : pool.nodeClassRef().name()))
                      .forEach(
                          pool ->
                              drift(set, pool, object, field)
                                  .ifPresent(it -> groups.putIfAbsent(pool.name(), it))));
    }
    return List.copyOf(groups.values());
  }

  private static Optional<NodeGroup> drift(
      ObjectSet set, NodePool pool, PlannedObject edit, String field) {
    Fact<ClusterState> before = set.home().state();
    List<Node> nodes =
        before.flatMap(ClusterState::nodes).known().stream()
            .flatMap(List::stream)
            .filter(node -> node.label(POOL_LABEL).equals(Optional.of(pool.name())))
            .filter(
                node ->
                    !onlyNarrows(field)
                        || !pool.requirements().stream().allMatch(it -> it.matches(node.labels())))
            .toList();
    if (nodes.isEmpty()) {
      return Optional.empty();
    }
    // A node keeps the labels, taints and terminationGracePeriod that it was started with.
    NodePool old =
        poolsIn(before).filter(it -> it.name().equals(pool.name())).findFirst().orElse(pool);
    Function<NodePool, NodeShape> shape =
        it -> shape(it, nodes, KubeVersion.oldestKubelet(nodes), Map.of(), Optional.empty());
    String why =
        "%s of %s changes, so %s finds them drifted after the apply"
            .formatted(field, edit.id(), runnerOf(pool));
    Cause cause = new Cause(Cause.Kind.OTHER, why, edit.setting(field));
    return Optional.of(
        group(pool, draining(old), nodes, cause, shape.apply(old), shape.apply(pool)));
  }

  private static Stream<NodePool> poolsIn(Fact<ClusterState> state) {
    return state.flatMap(it -> it.get(Kind.NODE_POOLS)).known().stream().flatMap(List::stream);
  }

  public static NodeGroup group(
      NodePool pool, List<Node> nodes, Cause cause, NodeShape before, NodeShape after) {
    return group(pool, draining(pool), nodes, cause, before, after);
  }

  private static NodeGroup group(
      NodePool pool,
      Draining draining,
      List<Node> nodes,
      Cause cause,
      NodeShape before,
      NodeShape after) {
    int batch = batch(pool, nodes.size());
    Operation operation =
        batch == 0
            ? new Operation.Untouched()
            : new Operation.Roll(
                List.of(cause),
                draining,
                new Pace(batch, batch, Pace.Style.REPLACE_BATCH, Duration.ZERO, Optional.empty()),
                Optional.empty());
    return NodeGroup.of(
            cause.setting().address(),
            "NodePool " + pool.name(),
            Optional.of(before),
            Optional.of(batch == 0 ? before : after),
            operation,
            nodes)
        .selectedBy(POOL_LABEL);
  }

  public static NodeShape shape(
      NodePool pool,
      List<Node> nodes,
      Optional<KubeVersion> version,
      Map<String, String> machineLabels,
      Optional<NodeShape.Allocatable> allocatable) {
    Map<String, String> platformLabels = new TreeMap<>(machineLabels);
    platformLabels.put(POOL_LABEL, pool.name());
    return new NodeShape(
        Optional.of(pool.name()),
        version,
        Optional.empty(),
        nodes.stream().flatMap(node -> node.instanceType().stream()).distinct().sorted().toList(),
        new NodeShape.Size(nodes.size(), 0, Integer.MAX_VALUE, true),
        nodes.stream().flatMap(node -> node.zone().stream()).distinct().sorted().toList(),
        List.of(),
        new NodeShape.Registration(pool.labels(), platformLabels, pool.taints(), false),
        allocatable);
  }

  /** The strictest budget that always applies to drift. One with a schedule only delays it. */
  private static int batch(NodePool pool, int nodes) {
    return pool.disruptionBudgets().stream()
        .filter(
            budget ->
                budget.schedule().isEmpty()
                    && (budget.reasons().isEmpty() || budget.reasons().contains("Drifted")))
        .mapToInt(budget -> budget.nodes().of(nodes))
        .min()
        .orElse((nodes * DEFAULT_BUDGET_PERCENT + 99) / 100);
  }

  private static Draining draining(NodePool pool) {
    Optional<Duration> grace =
        pool.terminationGracePeriod()
            .flatMap(GoDuration::parse)
            .or(() -> isAutoMode(pool) ? Optional.of(AUTO_MODE_GRACE) : Optional.empty());
    String how =
        grace
            .map(Phrases::duration)
            .map(
                limit ->
                    " deletes the pods that are left after its terminationGracePeriod of "
                        + limit
                        + ".")
            .orElse(" waits without limit, so the node stays on the old version.");
    var pdbs = grace.isPresent() ? Draining.PdbHandling.OUTWAITED : Draining.PdbHandling.HONOURED;
    return new Draining(pdbs, runnerOf(pool) + how, grace, Optional.empty());
  }
}
