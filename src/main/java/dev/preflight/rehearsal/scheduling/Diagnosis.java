package dev.preflight.rehearsal.scheduling;

import dev.preflight.kube.Placement;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.Resources;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts into words why every node refuses a pod. */
final class Diagnosis {

  /** The share of a node's memory by which an estimate of it may be out. */
  private static final double MEMORY_DOUBT = 0.04;

  /** Obstacles by how far a node got before it met them. */
  private static final Comparator<Obstacle> PROGRESS =
      Comparator.<Obstacle, Boolean>comparing(obstacle -> isAmongPods(obstacle.kind()))
          .thenComparing(Obstacle::kind)
          .thenComparing(Obstacle::subject);

  private final Filters filters;
  private final PodSpec spec;
  private final NodeConstraints constraints;

  Diagnosis(Filters filters) {
    this.filters = filters;
    spec = filters.pod().spec();
    constraints = filters.constraints();
  }

  /**
   * {@code closed} are the nodes that refuse it whatever runs on them, and {@code open} the rest.
   */
  Unplaceable over(Map<Obstacle, List<SimulatedNode>> closed, List<SimulatedNode> open) {
    Map<Obstacle, List<SimulatedNode>> refusing = new HashMap<>(closed);
    for (SimulatedNode node : open) {
      Obstacle obstacle = filters.obstacleAmongPods(node);
      if (obstacle != null) {
        refusing.computeIfAbsent(obstacle, unused -> new ArrayList<>()).add(node);
      }
    }
    if (refusing.isEmpty()) {
      return new Unplaceable(
          "no nodes available to schedule pods", Optional.empty(), "no node is left", false, false);
    }
    Obstacle closest = closest(refusing);
    List<SimulatedNode> near = refusing.getOrDefault(closest, List.of());
    boolean bySize =
        closest.kind() == Obstacle.Kind.RESOURCE
            || closest.kind() == Obstacle.Kind.POD_SLOTS
            || closest.kind() == Obstacle.Kind.VOLUME_COUNT;
    List<SimulatedNode> estimated =
        bySize
            ? near.stream().filter(node -> node.sizing() == SimulatedNode.Sizing.ESTIMATED).toList()
            : List.of();
    return new Unplaceable(
        message(refusing),
        Optional.of(closest),
        detail(closest, near),
        !estimated.isEmpty(),
        estimated.stream().anyMatch(node -> isWithinError(closest.subject(), node)));
  }

  /** A taint on a node that the pod selects says more than the nodes it does not select. */
  private Obstacle closest(Map<Obstacle, List<SimulatedNode>> refusing) {
    Obstacle furthest = Collections.max(refusing.keySet(), PROGRESS);
    if (furthest.kind() != Obstacle.Kind.NODE_SELECTOR) {
      return furthest;
    }
    return refusing.entrySet().stream()
        .filter(entry -> entry.getKey().kind() == Obstacle.Kind.TAINT)
        .filter(entry -> entry.getValue().stream().anyMatch(constraints::select))
        .map(Map.Entry::getKey)
        .max(PROGRESS)
        .orElse(furthest);
  }

  private static boolean isAmongPods(Obstacle.Kind kind) {
    return kind.compareTo(Obstacle.Kind.HOST_PORT) >= 0 && kind != Obstacle.Kind.VOLUME;
  }

  private static String message(Map<Obstacle, List<SimulatedNode>> refusing) {
    return "0/"
        + refusing.values().stream().mapToInt(List::size).sum()
        + " nodes are available: "
        + refusing.keySet().stream()
            .sorted(PROGRESS.reversed())
            .map(obstacle -> refusing.getOrDefault(obstacle, List.of()).size() + " " + obstacle)
            .collect(Collectors.joining(", "));
  }

  private String detail(Obstacle obstacle, List<SimulatedNode> near) {
    Placement placement = spec.placement();
    return switch (obstacle.kind()) {
      case CORDON -> "every node is cordoned";
      case TAINT -> "it does not tolerate " + obstacle.subject();
      case NODE_SELECTOR -> "it needs a node with " + joined(constraints.selectorConditions());
      case VOLUME ->
          "its volume needs a node with "
              + joined(
                  constraints.volumeAffinities().stream()
                      .flatMap(NodeConstraints::conditionsOf)
                      .filter(condition -> !condition.values().isEmpty()));
      case HOST_PORT ->
          "it needs host port "
              + joined(spec.hostPorts().stream().map(port -> port.port() + "/" + port.protocol()));
      case VOLUME_COUNT ->
          "every node that suits it has attached all the volumes that "
              + obstacle.subject()
              + " allows";
      case POD_SLOTS -> "every node that suits it is at its limit of pods";
      case RESOURCE -> shortage(obstacle.subject(), near);
      case SPREAD -> "it must be spread over " + obstacle.subject();
      case AFFINITY -> "it must run beside " + terms(placement.podAffinity());
      case ANTI_AFFINITY -> "it must run apart from " + terms(placement.podAntiAffinity());
      case OTHERS_ANTI_AFFINITY -> "the anti-affinity of other pods keeps it away";
    };
  }

  private String shortage(String resource, List<SimulatedNode> near) {
    long most = near.stream().mapToLong(node -> amount(free(node), resource)).max().orElse(0);
    return "it requests %s of %s, and the most that a suitable node has free is %s"
        .formatted(
            Resources.shown(resource, amount(spec.requests(), resource)),
            resource,
            Resources.shown(resource, Math.max(0, most)));
  }

  /** A machine type tells its CPUs and GPUs, its memory roughly, and nothing of other devices. */
  private boolean isWithinError(String resource, SimulatedNode node) {
    return switch (resource) {
      case "", "cpu", "nvidia.com/gpu" -> false;
      case "memory" ->
          spec.requests().memoryBytes() - free(node).memoryBytes()
              <= MEMORY_DOUBT * node.allocatable().memoryBytes();
      default -> true;
    };
  }

  private static Resources free(SimulatedNode node) {
    return node.allocatable().minus(node.requested());
  }

  private static long amount(Resources resources, String name) {
    return switch (name) {
      case "cpu" -> resources.cpuMillis();
      case "memory" -> resources.memoryBytes();
      default -> resources.other(name);
    };
  }

  private static String terms(List<Placement.AffinityTerm> terms) {
    return joined(
        terms.stream()
            .map(
                term ->
                    term.selector().map(selector -> "pods with " + selector).orElse("no pod")
                        + " (by "
                        + term.topologyKey()
                        + ")"));
  }

  private static String joined(Stream<?> parts) {
    return parts.map(Object::toString).distinct().collect(Collectors.joining(", "));
  }
}
