package dev.preflight.eks.nodegroup;

import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.kube.Node;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.model.Draining;
import dev.preflight.model.GoDuration;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Pace;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What EKS or Auto Scaling does to a group's nodes when the provider applies its change. */
public final class NodeGroupOperations {
  private static final int MOST_IN_PARALLEL = 100;
  private static final Duration PAUSE_PER_BATCH = Duration.ofSeconds(60);
  private static final Duration PROVIDER_TIMEOUT = Duration.ofMinutes(60);
  private static final Optional<Duration> ROLL_DRAIN = Optional.of(Duration.ofMinutes(15));
  private static final Optional<Duration> DELETE_DRAIN = Optional.of(Duration.ofMinutes(5));

  private final EksCluster cluster;
  private final EksGroup group;
  private final Resource resource;
  private final Optional<NodeShape> before;
  private final int nodes;

  NodeGroupOperations(
      EksCluster cluster, EksGroup group, Optional<NodeShape> before, List<Node> liveNodes) {
    this.cluster = cluster;
    this.group = group;
    this.resource = group.resource();
    this.before = before;
    this.nodes =
        liveNodes.isEmpty() ? NodeShapes.size(resource.before()).desired() : liveNodes.size();
  }

  Operation planned() {
    Action action = resource.action();
    if (action.replaces()) {
      return new Operation.Replace(
          Cause.ofDestruction(resource), onDelete(), action == Action.CREATE_THEN_DELETE);
    }
    if (action == Action.DELETE) {
      return new Operation.Remove(Cause.ofDestruction(resource), onDelete());
    }
    if (action == Action.UPDATE) {
      return update();
    }
    return action.creates() ? new Operation.Add() : new Operation.Untouched();
  }

  private Operation update() {
    List<Cause> causes = RollCauses.of(group);
    Optional<Operation.Shrink> shrink = shrink();
    if (!causes.isEmpty()) {
      return group.isManaged()
          ? new Operation.Roll(causes, onManagedRoll(), managedPace(), shrink)
          : new Operation.Roll(causes, onTermination("An instance refresh"), refreshPace(), shrink);
    }
    return shrink.isPresent() ? shrink.get() : new Operation.Untouched();
  }

  private Optional<Operation.Shrink> shrink() {
    String desired = group.desiredAttribute();
    String path = resource.changes(desired) || group.isManaged() ? desired : "max_size";
    int lost = nodes - NodeShapes.size(resource.after()).desired();
    Optional<Integer> from = resource.before().path(path).integer();
    Optional<Integer> to = resource.after().path(path).integer();
    if (lost <= 0
        || from.isEmpty()
        || to.isEmpty()
        || to.get() >= from.get()
        || to.get() >= nodes) {
      return Optional.empty();
    }
    Draining draining =
        group.isManaged()
            ? new Draining(
                Draining.PdbHandling.OUTWAITED,
                "EKS does not respect PDBs when it scales a group down.",
                ROLL_DRAIN,
                Optional.of(AttributeRef.of(resource, path)))
            : onTermination("A scale-in");
    return Optional.of(
        new Operation.Shrink(
            List.of(Cause.change(Cause.Kind.OTHER, resource, path)), draining, lost));
  }

  /** The provider rolls first and sends a new update_config after, so the old one sets the pace. */
  private Pace managedPace() {
    Value config = resource.before().get("update_config");
    int count = config.get("max_unavailable").integer().orElse(0);
    int percent = config.get("max_unavailable_percentage").integer().orElse(0);
    int batch =
        Math.max(1, Math.min(MOST_IN_PARALLEL, count > 0 ? count : percentUp(nodes, percent)));
    int zones = before.map(NodeShape::zoneCount).orElse(1);
    boolean minimal = config.get("update_strategy").texts().contains("MINIMAL");
    Duration timeout =
        resource
            .after()
            .path("timeouts.update")
            .text()
            .flatMap(GoDuration::parse)
            .orElse(PROVIDER_TIMEOUT);
    return new Pace(
        minimal ? 0 : Math.max(2 * zones, batch),
        batch,
        Pace.Style.CORDON_ALL,
        PAUSE_PER_BATCH,
        Optional.of(timeout));
  }

  private Pace refreshPace() {
    Value preferences = resource.after().path("instance_refresh.preferences");
    int leastHealthy = preferences.get("min_healthy_percentage").integer().orElse(90);
    int mostHealthy = preferences.get("max_healthy_percentage").integer().orElse(100);
    int down = Math.max(0, nodes - percentUp(nodes, leastHealthy));
    int surge = Math.max(leastHealthy >= 100 ? 1 : 0, nodes * (mostHealthy - 100) / 100);
    int warmup =
        preferences
            .get("instance_warmup")
            .integer()
            .or(() -> resource.after().get("health_check_grace_period").integer())
            .orElse(0);
    return new Pace(
        surge,
        Math.max(1, down + surge),
        Pace.Style.REPLACE_BATCH,
        Duration.ofSeconds(warmup),
        Optional.empty());
  }

  private static int percentUp(int count, int percent) {
    return (int) (((long) count * percent + 99) / 100);
  }

  private Draining onManagedRoll() {
    if (resource.after().get("force_update_version").isTrue()) {
      return new Draining(
          Draining.PdbHandling.FORCED,
          "With force_update_version, EKS terminates a node even if a PDB refuses an eviction.",
          ROLL_DRAIN,
          Optional.of(AttributeRef.of(resource, "force_update_version")));
    }
    return new Draining(
        Draining.PdbHandling.HONOURED,
        "EKS fails the update with PodEvictionFailure when a node is not empty after 15 minutes.",
        ROLL_DRAIN,
        Optional.empty());
  }

  private Draining onDelete() {
    return group.isManaged()
        ? new Draining(
            Draining.PdbHandling.OUTWAITED,
            "EKS takes all of a deleted group's nodes at once, and terminates them after 5 minutes whatever the PDBs say.",
            DELETE_DRAIN,
            Optional.empty())
        : onTermination("Deleting an Auto Scaling group");
  }

  private Draining onTermination(String operation) {
    boolean hooked = cluster.lookups().hasTerminationHook(resource, cluster.scope());
    String how =
        hooked
            ? " leaves the drain to a lifecycle hook, and terminates the instance when that times out."
            : " terminates instances without draining them.";
    var pdbs = hooked ? Draining.PdbHandling.UNPROMISED : Draining.PdbHandling.NOT_DRAINED;
    return new Draining(pdbs, operation + how);
  }

  /** A provider from before update_strategy leaves the attribute out of the state altogether. */
  public static boolean knowsUpdateStrategy(Resource group) {
    return group.latest("update_config").items().stream()
        .anyMatch(it -> it.fields().containsKey("update_strategy"));
  }
}
