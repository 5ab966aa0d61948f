package dev.preflight.rehearsal.scheduling;

import dev.preflight.kube.PodSpec;
import dev.preflight.kube.Resources;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whether a node has the ports and resources for a pod, once some of its pods are taken off. */
public final class Room {
  private static final String DISK = "ephemeral-storage";

  private Room() {}

  public static boolean fits(PodSpec spec, SimulatedNode node) {
    return obstacle(spec, node, Set.of()) == null;
  }

  static @Nullable Obstacle obstacle(PodSpec spec, SimulatedNode node, Set<SimulatedPod> takenOff) {
    if (!spec.hostPorts().isEmpty() && portIsTaken(spec, node, takenOff)) {
      return new Obstacle(Obstacle.Kind.HOST_PORT);
    }
    if (node.sizing() == SimulatedNode.Sizing.UNKNOWN) {
      return null;
    }
    Resources used = node.requested();
    for (SimulatedPod pod : takenOff) {
      used = used.minus(pod.footprint());
    }
    return shortage(spec.requests(), used, node);
  }

  private static @Nullable Obstacle shortage(Resources asked, Resources used, SimulatedNode node) {
    Resources offered = node.allocatable();
    if (used.pods() >= offered.pods()) {
      return new Obstacle(Obstacle.Kind.POD_SLOTS);
    }
    if (exceeds(asked.cpuMillis(), offered.cpuMillis() - used.cpuMillis())) {
      return new Obstacle(Obstacle.Kind.RESOURCE, "cpu");
    }
    if (exceeds(asked.memoryBytes(), offered.memoryBytes() - used.memoryBytes())) {
      return new Obstacle(Obstacle.Kind.RESOURCE, "memory");
    }
    if (asked.others().isEmpty()) {
      return null;
    }
    for (Map.Entry<String, Long> other : asked.others().entrySet()) {
      String name = other.getKey();
      if (isKnown(name, node)
          && exceeds(other.getValue(), offered.other(name) - used.other(name))) {
        return new Obstacle(Obstacle.Kind.RESOURCE, name);
      }
    }
    return null;
  }

  private static boolean isKnown(String resource, SimulatedNode node) {
    return node.sizing() == SimulatedNode.Sizing.MEASURED || !resource.equals(DISK);
  }

  private static boolean exceeds(long asked, long free) {
    return asked > 0 && asked > free;
  }

  private static boolean portIsTaken(PodSpec spec, SimulatedNode node, Set<SimulatedPod> takenOff) {
    return node.pods().stream()
        .filter(pod -> !pod.finished() && !takenOff.contains(pod))
        .flatMap(pod -> pod.spec().hostPorts().stream())
        .anyMatch(taken -> spec.hostPorts().stream().anyMatch(taken::clashesWith));
  }
}
