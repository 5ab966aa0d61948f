package dev.preflight.kube;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A built-in object that makes pods.
 *
 * @param replicas spec.replicas; a Job's parallelism; a DaemonSet's desired number of pods
 * @param updateStrategy RollingUpdate, Recreate, OnDelete, or empty for kinds that have none
 * @param fieldManagers who wrote it, status aside; empty when the listing hides managed fields
 */
public record Controller(
    Kind kind,
    String namespace,
    String name,
    Map<String, String> labels,
    Optional<Owner> owner,
    int replicas,
    Optional<LabelSelector> selector,
    Template template,
    String updateStrategy,
    Optional<StatefulPolicy> stateful,
    Optional<JobPolicy> job,
    List<String> fieldManagers) {

  /** The built-in controllers. */
  public enum Kind {
    DEPLOYMENT("apps", "Deployment"),
    REPLICA_SET("apps", "ReplicaSet"),
    STATEFUL_SET("apps", "StatefulSet"),
    DAEMON_SET("apps", "DaemonSet"),
    JOB("batch", "Job"),
    CRON_JOB("batch", "CronJob"),
    REPLICATION_CONTROLLER("", "ReplicationController");

    private final String group;
    private final String spelling;

    Kind(String group, String spelling) {
      this.group = group;
      this.spelling = spelling;
    }

    public String spelling() {
      return spelling;
    }

    static Optional<Kind> of(String apiVersion, String spelling) {
      String group = apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
      for (Kind kind : values()) {
        if (kind.spelling.equals(spelling)
            && (kind.group.equals(group) || group.equals("extensions") || apiVersion.isEmpty())) {
          return Optional.of(kind);
        }
      }
      return Optional.empty();
    }
  }

  /** The pods that it makes from now on. */
  public record Template(
      Map<String, String> labels, Map<String, String> annotations, PodSpec spec) {}

  /**
   * How a Job takes the loss of a pod.
   *
   * @param onDisruption the action (Ignore, FailJob, FailIndex, Count) of the first pod failure
   *     policy rule on the DisruptionTarget condition
   */
  public record JobPolicy(
      int backoffLimit, boolean limitIsPerIndex, int failed, Optional<String> onDisruption) {}

  /**
   * What is particular to a StatefulSet.
   *
   * @param ordered its podManagementPolicy is OrderedReady
   * @param partition pods with a lower ordinal keep the old template
   * @param updateRevision the controller-revision-hash label of pods made from today's template
   * @param claimTemplates the names of its volume claim templates
   */
  public record StatefulPolicy(
      boolean ordered, int partition, String updateRevision, List<String> claimTemplates) {}

  public Controller making(int count, Template pods) {
    return new Controller(
        kind,
        namespace,
        name,
        labels,
        owner,
        count,
        selector,
        pods,
        updateStrategy,
        stateful,
        job,
        fieldManagers);
  }

  /** Whether it is a Deployment or a StatefulSet, whose replicas a user sets. */
  public boolean isWorkload() {
    return kind == Kind.DEPLOYMENT || kind == Kind.STATEFUL_SET;
  }

  public WorkloadId id() {
    return new WorkloadId(namespace, kind.spelling(), name);
  }
}
