package dev.preflight.rehearsal.admission;

import dev.preflight.kube.ContainerSize;
import dev.preflight.kube.Kind;
import dev.preflight.kube.LabelSelector;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.Requirement;
import dev.preflight.kube.ResourceQuota;
import dev.preflight.kube.Resources;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps each ResourceQuota's usage. A namespace's is summed on first use. */
final class Quotas {
  /** Every container has to set these once a quota names them. */
  private static final Pattern MANDATORY = Pattern.compile("(requests\\.|limits\\.)?(cpu|memory)");

  private record Usage(ResourceQuota quota, Map<String, Long> used) {}

  private final SimulatedCluster cluster;
  private final Policies policies;
  private final Map<String, List<Usage>> byNamespace = new HashMap<>();

  Quotas(SimulatedCluster cluster, Policies policies) {
    this.cluster = cluster;
    this.policies = policies;
    cluster.watch(
        (pod, sign) ->
            byNamespace
                .getOrDefault(pod.namespace(), List.of())
                .forEach(it -> count(it, pod, sign)));
  }

  Optional<Setback> refusal(SimulatedPod pod) {
    for (Usage usage : byNamespace.computeIfAbsent(pod.namespace(), this::sum)) {
      if (covers(usage.quota(), pod)) {
        Optional<Setback> refusal = unspecified(usage.quota(), pod).or(() -> exceeded(usage, pod));
        if (refusal.isPresent()) {
          return refusal;
        }
      }
    }
    return Optional.empty();
  }

  private List<Usage> sum(String namespace) {
    List<Usage> all =
        policies.quotasIn(namespace).stream().map(it -> new Usage(it, new HashMap<>())).toList();
    all.forEach(
        it ->
            cluster
                .matching(namespace, LabelSelector.EVERYTHING)
                .forEach(pod -> count(it, pod, +1)));
    return all;
  }

  private void count(Usage usage, SimulatedPod pod, int sign) {
    if (pod.admitted() && covers(usage.quota(), pod)) {
      charges(pod).forEach((key, amount) -> usage.used().merge(key, sign * amount, Long::sum));
    }
  }

  private Optional<Setback> unspecified(ResourceQuota quota, SimulatedPod pod) {
    for (String key : new TreeSet<>(quota.hard().keySet())) {
      Matcher parts = MANDATORY.matcher(key);
      for (ContainerSize size :
          parts.matches() && !pod.spec().lifecycle().podLevelSize()
              ? sizes(pod).containers()
              : List.<ContainerSize>of()) {
        if (!(key.startsWith("limits.") ? size.limits() : size.requests())
            .containsKey(parts.group(2))) {
          boolean sure = cluster.baseline().state().get(Kind.LIMIT_RANGES).known().isPresent();
          return Optional.of(
              new Setback(
                  Setback.Cause.QUOTA_DEMANDS,
                  "ResourceQuota %s demands %s, which container %s does not set and no %sLimitRange supplies"
                      .formatted(quota.name(), key, size.name(), sure ? "" : "known "),
                  sure));
        }
      }
    }
    return Optional.empty();
  }

  private Optional<Setback> exceeded(Usage usage, SimulatedPod pod) {
    for (Map.Entry<String, Long> charge : charges(pod).entrySet()) {
      String key = charge.getKey();
      Long hard = usage.quota().hard().get(key);
      long used = usage.used().getOrDefault(key, 0L);
      if (hard != null && charge.getValue() > Math.max(0, hard - used)) {
        return Setback.of(
            Setback.Cause.QUOTA_FULL,
            "ResourceQuota %s limits %s to %s; other pods use %s, and this one needs %s"
                .formatted(
                    usage.quota().name(),
                    key,
                    Resources.shown(key, hard),
                    Resources.shown(key, used),
                    Resources.shown(key, charge.getValue())));
      }
    }
    return Optional.empty();
  }

  private Map<String, Long> charges(SimulatedPod pod) {
    Map<String, Long> charges = new TreeMap<>(Map.of("count/pods", 1L));
    if (!pod.finished()) {
      Map<String, Long> requests = new HashMap<>(pod.spec().requests().others());
      requests.put("cpu", pod.spec().requests().cpuMillis());
      requests.put("memory", pod.spec().requests().memoryBytes());
      charges.putAll(requests);
      sizes(pod).limits().forEach((name, amount) -> charges.put("limits." + name, amount));
      // Of an extended resource only requests count, and only under that name.
      charges.keySet().removeIf(key -> key.contains("/") && !key.equals("count/pods"));
      requests.forEach((name, amount) -> charges.put("requests." + name, amount));
      charges.put("pods", 1L);
    }
    return charges;
  }

  private Sizes sizes(SimulatedPod pod) {
    return pod.original() ? Sizes.of(pod.spec()) : policies.review(pod.pod()).sizes();
  }

  private boolean covers(ResourceQuota quota, SimulatedPod pod) {
    return quota.scopes().stream().allMatch(scope -> isIn(scope, pod));
  }

  private boolean isIn(Requirement scope, SimulatedPod pod) {
    PodSpec spec = pod.spec();
    return switch (scope.key()) {
      case "Terminating" -> spec.lifecycle().hasDeadline();
      case "NotTerminating" -> !spec.lifecycle().hasDeadline();
      case "BestEffort" -> sizes(pod).requested().equals(Resources.NONE);
      case "NotBestEffort" -> !sizes(pod).requested().equals(Resources.NONE);
      case "PriorityClass" ->
          scope.accepts(spec.priorityClassName().isEmpty() ? null : spec.priorityClassName());
      case "CrossNamespacePodAffinity" -> spec.placement().looksAtOtherNamespaces();
      default -> false;
    };
  }
}
