package dev.preflight.rehearsal.admission;

import dev.preflight.kube.Pod;
import dev.preflight.kube.PodSpec;
import dev.preflight.model.NodeConventions;
import dev.preflight.model.Phrases;
import dev.preflight.rehearsal.cluster.Baseline;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import java.util.Optional;

/** The scheduler fills a node up to max-pods, whether or not the CNI has an IP address for each. */
public record PodAddresses(NodeConventions.PodIps limit) {
  /** Empty where a live node shows that the limit does not hold. */
  public static Optional<PodAddresses> of(NodeConventions.PodIps limit, Baseline baseline) {
    boolean exceeded =
        baseline.nodes().stream()
            .map(node -> baseline.index().podsOn(node.name()))
            .filter(
                pods ->
                    pods.stream().map(baseline.index()::workloadOf).anyMatch(limit.cni()::equals))
            .anyMatch(
                pods ->
                    pods.stream().filter(pod -> holdsOne(pod.phase(), pod.spec())).count()
                        > limit.perNode());
    return exceeded ? Optional.empty() : Optional.of(new PodAddresses(limit));
  }

  public Optional<Setback> failure(SimulatedPod pod, SimulatedNode node) {
    boolean lacks =
        !pod.spec().hostNetwork()
            && node.pods().stream().anyMatch(it -> it.workload().ref().owner().equals(limit.cni()))
            && node.pods().stream().filter(it -> holdsOne(it.phase(), it.spec())).count()
                >= limit.perNode();
    return lacks
        ? Setback.of(
            Setback.Cause.NO_IP_ADDRESS,
            "with %s, a node has IP addresses for %s"
                .formatted(limit.setting(), Phrases.count(limit.perNode(), "pod")))
        : Optional.empty();
  }

  private static boolean holdsOne(Pod.Phase phase, PodSpec spec) {
    return phase == Pod.Phase.RUNNING && !spec.hostNetwork();
  }
}
