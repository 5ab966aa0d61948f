package dev.preflight.rehearsal.scheduling;

import dev.preflight.live.kube.PodSpec;
import dev.preflight.live.kube.Resources;
import dev.preflight.rehearsal.world.Host;
import dev.preflight.rehearsal.world.Replica;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whether a node has the ports and resources for a pod, once some of its pods are taken off. */
public final class Room {
  static final String DISK = "ephemeral-storage";

  private Room() {}

  public static boolean fits(PodSpec spec, Host host) {
    return obstacle(spec, host, Set.of()) == null;
  }

  static @Nullable Obstacle obstacle(PodSpec spec, Host host, Set<Replica> takenOff) {
    if (!spec.hostPorts().isEmpty() && portIsTaken(spec, host, takenOff)) {
      return new Obstacle(Obstacle.Kind.HOST_PORT);
    }
    if (host.sizing() == Host.Sizing.UNKNOWN) {
      return null;
    }
    Resources used = host.requested();
    for (Replica pod : takenOff) {
      used = used.minus(pod.footprint());
    }
    return shortage(spec.requests(), used, host);
  }

  private static @Nullable Obstacle shortage(Resources asked, Resources used, Host host) {
    Resources offered = host.allocatable();
    if (used.pods() >= offered.pods()) {
      return new Obstacle(Obstacle.Kind.POD_SLOTS);
    }
    if (exceeds(asked.cpuMillis(), offered.cpuMillis() - used.cpuMillis())) {
      return new Obstacle(Obstacle.Kind.RESOURCE, "cpu");
    }
    if (exceeds(asked.memoryBytes(), offered.memoryBytes() - used.memoryBytes())) {
      return new Obstacle(Obstacle.Kind.RESOURCE, "memory");
    }
    for (Map.Entry<String, Long> other : asked.others().entrySet()) {
      String name = other.getKey();
      if (isKnown(name, host)
          && exceeds(other.getValue(), offered.other(name) - used.other(name))) {
        return new Obstacle(Obstacle.Kind.RESOURCE, name);
      }
    }
    return null;
  }

  private static boolean isKnown(String resource, Host host) {
    return host.sizing() == Host.Sizing.MEASURED || !resource.equals(DISK);
  }

  private static boolean exceeds(long asked, long free) {
    return asked > 0 && asked > free;
  }

  private static boolean portIsTaken(PodSpec spec, Host host, Set<Replica> takenOff) {
    return host.pods().stream()
        .filter(pod -> !pod.finished() && !takenOff.contains(pod))
        .flatMap(pod -> pod.spec().hostPorts().stream())
        .anyMatch(taken -> spec.hostPorts().stream().anyMatch(taken::clashesWith));
  }
}
