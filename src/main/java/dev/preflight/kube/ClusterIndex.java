package dev.preflight.kube;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Look-ups over a cluster whose pods were read. {@link ClusterState#index} holds it. */
public final class ClusterIndex {
  /** Owner references can form a cycle. */
  private static final int LONGEST_OWNER_CHAIN = 8;

  private final List<Pod> pods;
  private final Map<String, List<Pod>> podsByNode = new HashMap<>();
  private final Map<WorkloadId, Controller> controllers = new HashMap<>();

  ClusterIndex(List<Pod> pods, Controllers owners) {
    this.pods = pods;
    for (Pod pod : pods) {
      pod.nodeName()
          .ifPresent(node -> podsByNode.computeIfAbsent(node, name -> new ArrayList<>()).add(pod));
    }
    for (Controller controller : owners.known()) {
      controllers.put(controller.id(), controller);
    }
  }

  public List<Pod> pods() {
    return pods;
  }

  /** The pods bound to a node, finished ones included. */
  public List<Pod> podsOn(String nodeName) {
    return Collections.unmodifiableList(podsByNode.getOrDefault(nodeName, List.of()));
  }

  /** Those of its pods that have to find another node when it goes. */
  public List<Pod> podsToMoveFrom(String nodeName) {
    return podsOn(nodeName).stream()
        .filter(pod -> !pod.finished() && !pod.staysWithNode())
        .toList();
  }

  /** The pod's direct owner, when that is a built-in controller that was read. */
  public Optional<Controller> controllerOf(Pod pod) {
    return pod.owner().flatMap(owner -> controller(pod.namespace(), owner));
  }

  /** A ReplicaSet's Deployment, or a Job's CronJob. */
  public Optional<Controller> controllerOf(Controller owned) {
    return owned.owner().flatMap(owner -> controller(owned.namespace(), owner));
  }

  /** The built-in controller that scales a pod: its Deployment, and not its ReplicaSet. */
  public Optional<Controller> topControllerOf(Pod pod) {
    return controllerOf(pod).map(direct -> controllerOf(direct).orElse(direct));
  }

  /** The top-level owner, which may be a custom resource; a bare or mirror pod is its own. */
  public WorkloadId workloadOf(Pod pod) {
    if (pod.owner().isEmpty() || pod.mirror()) {
      return new WorkloadId(pod.namespace(), "Pod", pod.name());
    }
    Owner top = pod.owner().get();
    for (int depth = 0; depth < LONGEST_OWNER_CHAIN; depth++) {
      Optional<Controller> listed = controller(pod.namespace(), top);
      Optional<Owner> above =
          listed.isPresent() ? listed.get().owner() : deploymentByName(pod, top);
      if (above.isEmpty()) {
        break;
      }
      top = above.get();
    }
    return new WorkloadId(pod.namespace(), top.kind(), top.name());
  }

  private Optional<Controller> controller(String namespace, Owner owner) {
    return owner
        .builtInKind()
        .map(kind -> controllers.get(new WorkloadId(namespace, kind.spelling(), owner.name())));
  }

  /**
   * A Deployment names its ReplicaSets after itself and the hash that it labels their pods with.
   */
  private static Optional<Owner> deploymentByName(Pod pod, Owner unlisted) {
    String hash = pod.labels().get("pod-template-hash");
    String name = unlisted.name();
    return hash != null && unlisted.kind().equals("ReplicaSet") && name.endsWith("-" + hash)
        ? Optional.of(
            new Owner(
                "apps/v1", "Deployment", name.substring(0, name.length() - hash.length() - 1)))
        : Optional.empty();
  }
}
