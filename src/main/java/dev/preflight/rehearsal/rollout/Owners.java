package dev.preflight.rehearsal.rollout;

import dev.preflight.kube.Controller;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.Resources;
import dev.preflight.kube.WorkloadId;
import dev.preflight.rehearsal.admission.Policies;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What controllers do when they lose a pod. A custom resource is taken to recreate it. */
final class Owners {
  private static final String REVISION = "controller-revision-hash";

  private final SimulatedCluster cluster;
  private final Map<WorkloadId, Integer> jobPodsLost = new HashMap<>();
  private final Set<WorkloadId> failedJobs = new HashSet<>();

  private final Policies policies;

  Owners(SimulatedCluster cluster, Policies policies) {
    this.policies = policies;
    this.cluster = cluster;
  }

  /** Counts the loss of an unfinished pod against its Job, and says why if that ends the Job. */
  Optional<String> failsJob(SimulatedPod lost) {
    Optional<Controller> job = controllerOf(lost).filter(owner -> owner.job().isPresent());
    if (job.isEmpty()) {
      return Optional.empty();
    }
    Optional<String> why =
        failure(job.get().job().orElseThrow(), jobPodsLost.merge(job.get().id(), 1, Integer::sum));
    why.ifPresent(reason -> failedJobs.add(job.get().id()));
    return why;
  }

  private static Optional<String> failure(Controller.JobPolicy policy, int lost) {
    String action = policy.onDisruption().orElse("Count");
    if (action.startsWith("Fail")) {
      return Optional.of("its podFailurePolicy answers a disruption with " + action);
    }
    int failures = policy.limitIsPerIndex() ? 1 : policy.failed() + lost;
    if (action.equals("Ignore") || failures <= policy.backoffLimit()) {
      return Optional.empty();
    }
    return Optional.of(
        "an evicted pod counts as a failure, which makes %s against a %s of %s"
            .formatted(
                failures,
                policy.limitIsPerIndex() ? "backoffLimitPerIndex" : "backoffLimit",
                policy.backoffLimit()));
  }

  /** The pod that takes a lost one's place. It keeps the name, which messages use. */
  Optional<SimulatedPod> replace(SimulatedPod lost) {
    Pod old = lost.pod();
    Optional<Controller> controller = controllerOf(lost);
    if (old.owner().isEmpty()
        || lost.staysWithNode()
        || lost.runsOnce()
        || controller.filter(owner -> failedJobs.contains(owner.id())).isPresent()) {
      return Optional.empty();
    }
    Optional<Controller.Template> template =
        controller.filter(owner -> followsTemplate(owner, old)).map(Controller::template);
    Pod next =
        template.map(it -> copy(old, it.labels(), admitted(it.spec(), old.spec()))).orElse(old);
    Resources requests = policies.requestsOf(next);
    if (!requests.equals(next.spec().requests())) {
      next = next.running(next.spec().requesting(requests));
    }
    return Optional.of(cluster.create(next, lost.workload().ref()));
  }

  boolean isOrdered(SimulatedPod pod) {
    return pod.pod().owner().filter(owner -> owner.kind().equals("StatefulSet")).isPresent()
        && controllerOf(pod)
            .flatMap(Controller::stateful)
            .filter(Controller.StatefulPolicy::ordered)
            .isPresent();
  }

  /** The pod of a lower ordinal that an ordered StatefulSet waits for before it makes this one. */
  Optional<SimulatedPod> awaited(SimulatedPod pod) {
    if (!isOrdered(pod)) {
      return Optional.empty();
    }
    int ordinal = ordinal(pod.name());
    return pod.workload()
        .unready()
        .filter(other -> other.pod().owner().equals(pod.pod().owner()))
        .filter(other -> ordinal(other.name()) < ordinal)
        .min(Comparator.comparingInt(other -> ordinal(other.name())));
  }

  /**
   * A running pod shows what admission adds, such as a sidecar, so it is the better model unless
   * its template can have changed under it.
   */
  private static boolean followsTemplate(Controller owner, Pod pod) {
    if (owner.stateful().isPresent()) {
      Controller.StatefulPolicy policy = owner.stateful().get();
      boolean outdated =
          policy.updateRevision().isEmpty()
              ? owner.updateStrategy().equals("OnDelete")
              : !policy.updateRevision().equals(pod.labels().get(REVISION));
      return outdated && ordinal(pod.name()) >= policy.partition();
    }
    return owner.owner().isEmpty() && owner.job().isEmpty();
  }

  private static Pod copy(Pod old, Map<String, String> moreLabels, PodSpec spec) {
    Map<String, String> labels = new HashMap<>(old.labels());
    labels.putAll(moreLabels);
    return new Pod(
        old.namespace(),
        old.name(),
        labels,
        old.annotations(),
        old.owner(),
        old.nodeName(),
        old.phase(),
        old.ready(),
        false,
        false,
        spec,
        Optional.empty());
  }

  /** A template's spec, with the requests and claims that its running pod was given on top. */
  static PodSpec admitted(PodSpec template, PodSpec running) {
    Resources asked = template.requests();
    Resources given = running.requests();
    Resources requests =
        running.containers().size() > template.containers().size()
            ? asked.max(given)
            : new Resources(
                asked.cpuMillis() > 0 ? asked.cpuMillis() : given.cpuMillis(),
                asked.memoryBytes() > 0 ? asked.memoryBytes() : given.memoryBytes(),
                0,
                asked.others());
    return merged(template, running, requests);
  }

  private static PodSpec merged(PodSpec template, PodSpec running, Resources requests) {
    boolean sameClass = template.priorityClassName().equals(running.priorityClassName());
    return new PodSpec(
        requests,
        template.placement(),
        template.hostPorts(),
        template.namedPorts(),
        template.hostNetwork(),
        sameClass ? running.priority() : template.priority(),
        template.priorityClassName(),
        sameClass ? running.preemptionPolicy() : template.preemptionPolicy(),
        template.schedulerName(),
        template.gated(),
        template.serviceAccountName(),
        running.claimNames(),
        template.localVolumes(),
        template.gracePeriodSeconds(),
        template.containers(),
        template.lifecycleIfSaved());
  }

  private Optional<Controller> controllerOf(SimulatedPod pod) {
    return cluster.baseline().index().controllerOf(pod.pod());
  }

  private static int ordinal(String podName) {
    try {
      return Integer.parseInt(podName.substring(podName.lastIndexOf('-') + 1));
    } catch (NumberFormatException notAnOrdinal) {
      return 0;
    }
  }
}
