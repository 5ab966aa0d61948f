package dev.preflight.rehearsal.eviction;

import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Owner;
import dev.preflight.kube.Pod;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Finds the replica count that the disruption controller takes for a pod's owner. */
final class Scales {

  /** Where the count comes from. */
  enum Source {
    LISTED,
    /** The owner is a custom resource, or is not in the listing. */
    HIDDEN,
    /** Jobs, DaemonSets and nodes have no scale. */
    NONE
  }

  record Scale(Source source, String kind, String name, int replicas) {}

  private record Key(String namespace, Owner owner) {}

  private final ClusterIndex index;
  private final Map<Key, Scale> known = new HashMap<>();

  Scales(ClusterIndex index) {
    this.index = index;
  }

  /** For a pod that has an owner. */
  Scale of(SimulatedPod pod) {
    return known.computeIfAbsent(
        new Key(pod.namespace(), pod.pod().owner().orElseThrow()),
        key -> find(pod.pod(), key.owner()));
  }

  private Scale find(Pod pod, Owner owner) {
    Optional<Controller.Kind> kind = owner.builtInKind();
    if (pod.mirror()
        || kind.filter(is -> is == Controller.Kind.JOB || is == Controller.Kind.DAEMON_SET)
            .isPresent()) {
      return new Scale(Source.NONE, owner.kind(), owner.name(), 0);
    }
    return index
        .topControllerOf(pod)
        .map(top -> new Scale(Source.LISTED, top.kind().spelling(), top.name(), top.replicas()))
        .orElseGet(() -> new Scale(Source.HIDDEN, owner.kind(), owner.name(), 0));
  }
}
