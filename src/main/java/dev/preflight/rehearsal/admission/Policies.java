package dev.preflight.rehearsal.admission;

import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.LimitRange;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.PriorityClass;
import dev.preflight.kube.ResourceQuota;
import dev.preflight.kube.Resources;
import dev.preflight.kube.RuntimeClass;
import dev.preflight.kube.Service;
import dev.preflight.kube.ServiceAccount;
import dev.preflight.kube.Webhook;
import dev.preflight.rehearsal.cluster.Baseline;
import dev.preflight.rehearsal.cluster.ControllerRef;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What admission holds against a pod whatever else runs. Built once for all runs. */
public final class Policies {
  private static final String ENFORCE = "pod-security.kubernetes.io/enforce";
  private static final Pattern PINNED = Pattern.compile("v1\\.(\\d{1,4})");

  /** What a pod's controller asks for now, and the sizes that LimitRanges make of it. */
  record Review(PodSpec asked, Sizes sizes, Optional<Setback> setback) {}

  private final Baseline baseline;
  private final int minor;
  private final Map<String, List<LimitRange>> ranges;
  private final Map<String, List<ResourceQuota>> quotas;
  private final Map<String, List<ServiceAccount>> accounts;
  private final Map<String, List<Service>> services;
  private final Map<String, List<Webhook>> webhooks = new HashMap<>();
  private final IdentityHashMap<Pod, Review> reviews = new IdentityHashMap<>();

  /** {@code minor} is the control plane's, after the apply. */
  public Policies(Baseline baseline, int minor) {
    this.baseline = baseline;
    this.minor = minor;
    ranges = byNamespace(Kind.LIMIT_RANGES, LimitRange::namespace);
    quotas = byNamespace(Kind.QUOTAS, ResourceQuota::namespace);
    accounts = byNamespace(Kind.SERVICE_ACCOUNTS, ServiceAccount::namespace);
    services = byNamespace(Kind.SERVICES, Service::namespace);
  }

  private <T> Map<String, List<T>> byNamespace(Kind<T> kind, Function<T, String> namespace) {
    return Baseline.ifRead(baseline.state().get(kind)).stream()
        .collect(Collectors.groupingBy(namespace));
  }

  List<ResourceQuota> quotasIn(String namespace) {
    return quotas.getOrDefault(namespace, List.of());
  }

  public List<Service> servicesIn(String namespace) {
    return services.getOrDefault(namespace, List.of());
  }

  /** Those that refuse new pods of a namespace while their Service has no ready pod. */
  List<Webhook> webhooksOver(String namespace) {
    return webhooks.computeIfAbsent(
        namespace,
        unused ->
            Baseline.ifRead(baseline.state().webhooks()).stream()
                .filter(
                    hook ->
                        hook.failsClosed() && hook.interceptsPods() && hook.service().isPresent())
                .filter(
                    hook -> hook.namespaceSelector().matches(baseline.labelsOfNamespace(namespace)))
                .toList());
  }

  /** A pod's requests once today's LimitRanges have filled in their defaults. */
  public Resources requestsOf(Pod pod) {
    Resources given = pod.spec().requests();
    if (pod.spec().lifecycle().podLevelSize()
        || !(ranges.containsKey(pod.namespace()) || wasDefaulted(pod))) {
      return given;
    }
    return given.minus(Sizes.of(pod.spec()).requested()).plus(review(pod).sizes().requested());
  }

  /** Why the pods of a template are refused, once its old ones have gone. Webhooks are left out. */
  public Optional<Setback> refusalOf(Controller controller) {
    Pod template = nextPodOf(controller);
    return review(template).setback().or(() -> quotaRefusal(controller, template));
  }

  /** With the requests that today's LimitRanges give it. */
  public Pod nextPodOf(Controller controller) {
    Pod pod = Pod.of(controller);
    return pod.running(pod.spec().requesting(requestsOf(pod)));
  }

  private Optional<Setback> quotaRefusal(Controller controller, Pod template) {
    if (quotasIn(controller.namespace()).isEmpty()) {
      return Optional.empty();
    }
    SimulatedCluster cluster = new SimulatedCluster(baseline, controller.namespace()::equals);
    cluster.deletePodsOf(controller.id());
    Quotas usage = new Quotas(cluster, this);
    Optional<Setback> refusal = Optional.empty();
    for (int i = 0; i < Math.max(1, controller.replicas()) && refusal.isEmpty(); i++) {
      SimulatedPod pod = cluster.create(template, ControllerRef.of(controller.id()));
      refusal = usage.refusal(pod);
      cluster.admit(pod);
    }
    return refusal;
  }

  Review review(Pod pod) {
    return reviews.computeIfAbsent(
        pod,
        unused -> {
          PodSpec asked =
              baseline.index().controllerOf(pod).map(it -> it.template().spec()).orElse(pod.spec());
          List<LimitRange> bounds = ranges.getOrDefault(pod.namespace(), List.of());
          Sizes sizes =
              (wasDefaulted(pod) ? Sizes.of(pod.spec()).resetTo(asked) : Sizes.of(pod.spec()))
                  .withDefaults(bounds);
          return new Review(
              asked,
              sizes,
              reference(pod, asked).or(() -> security(pod)).or(() -> sizes.outside(bounds)));
        });
  }

  /** Its sizes come from the LimitRanges of its day, which may have changed since. */
  private static boolean wasDefaulted(Pod pod) {
    return pod.annotation("kubernetes.io/limit-ranger").isPresent();
  }

  private Optional<Setback> reference(Pod pod, PodSpec asked) {
    String account = asked.serviceAccountName();
    // Every namespace has a default account, so where none is listed they were left out.
    List<ServiceAccount> listed = accounts.getOrDefault(pod.namespace(), List.of());
    if (!account.equals("default")
        && !listed.isEmpty()
        && listed.stream().noneMatch(it -> it.name().equals(account))) {
      return Setback.of(
          Setback.Cause.SERVICE_ACCOUNT,
          "ServiceAccount " + account + " does not exist in " + pod.namespace());
    }
    String priority = asked.priorityClassName();
    if (!priority.startsWith("system-")
        && isGone(priority, Kind.PRIORITY_CLASSES, PriorityClass::name)) {
      return Setback.of(
          Setback.Cause.PRIORITY_CLASS, "PriorityClass " + priority + " does not exist");
    }
    String runtime = asked.lifecycle().runtimeClassName();
    return isGone(runtime, Kind.RUNTIME_CLASSES, RuntimeClass::name)
        ? Setback.of(Setback.Cause.RUNTIME_CLASS, "RuntimeClass " + runtime + " does not exist")
        : Optional.empty();
  }

  private <T> boolean isGone(String name, Kind<T> kind, Function<T, String> nameOf) {
    return !name.isEmpty()
        && baseline
            .state()
            .get(kind)
            .known()
            .filter(all -> all.stream().map(nameOf).noneMatch(name::equals))
            .isPresent();
  }

  private Optional<Setback> security(Pod pod) {
    Map<String, String> labels = baseline.labelsOfNamespace(pod.namespace());
    String level = labels.get(ENFORCE);
    if (level == null) {
      return Optional.empty();
    }
    Matcher pinned = PINNED.matcher(labels.getOrDefault(ENFORCE + "-version", "latest"));
    int version = pinned.matches() ? Math.min(minor, Integer.parseInt(pinned.group(1))) : minor;
    List<String> broken =
        pod.spec().lifecycle().violations().stream()
            .filter(control -> control.isEnforcedAt(level, version))
            .map(control -> control.wording)
            .distinct()
            .toList();
    return broken.isEmpty()
        ? Optional.empty()
        : Setback.of(
            Setback.Cause.POD_SECURITY,
            "namespace %s enforces Pod Security level %s, and the pod has: %s"
                .formatted(pod.namespace(), level, String.join(", ", broken)));
  }
}
