package dev.preflight.rehearsal;

import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Ingress;
import dev.preflight.kube.Kind;
import dev.preflight.kube.LabelSelector;
import dev.preflight.kube.Pod;
import dev.preflight.kube.Service;
import dev.preflight.kube.Webhook;
import dev.preflight.rehearsal.cluster.Baseline;
import dev.preflight.rehearsal.cluster.ControllerRef;
import dev.preflight.rehearsal.cluster.SelectorIndex;
import dev.preflight.rehearsal.rollout.GroupsToRehearse;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How much hangs on a workload, so that what matters most is named first.
 *
 * @param reasons such as "behind load balancer web"; none for an ordinary workload
 */
public record Importance(int weight, int priority, List<String> reasons) {
  static final Importance NONE = new Importance(0, 0, List.of());
  static final Comparator<Importance> HIGHEST_FIRST =
      Comparator.comparingInt(Importance::weight).thenComparingInt(Importance::priority).reversed();
  private static final int EXPOSED = 4;
  private static final int HOLDS_DATA = 2;
  private static final int DEPENDED_ON = 1;
  private static final Importance BALANCED = because(EXPOSED, "behind a load balancer");
  private static final Importance ROUTED = because(EXPOSED, "behind an Ingress");
  private static final Importance WEBHOOK = because(DEPENDED_ON, "serves a webhook");
  private static final Importance DNS = because(DEPENDED_ON, "serves DNS");

  static Map<ControllerRef, Importance> of(Set<ControllerRef> workloads, GroupsToRehearse groups) {
    Map<ControllerRef, Importance> found = new HashMap<>();
    Baseline baseline = groups.baseline();
    Map<List<String>, Importance> roles = rolesOfServices(baseline.state());
    for (String namespace :
        workloads.stream().map(it -> it.owner().namespace()).collect(Collectors.toSet())) {
      SelectorIndex<Importance> services = new SelectorIndex<>();
      for (Service service : groups.policies().servicesIn(namespace)) {
        Importance role = roles.get(List.of(namespace, service.name()));
        if (role != null && !service.selector().isEmpty()) {
          services.add(new LabelSelector(service.selector(), List.of()), role);
        }
      }
      for (Baseline.Owned owned : baseline.podsIn(namespace)) {
        if (workloads.contains(owned.workload())) {
          found.merge(
              owned.workload(),
              services.matching(owned.pod().labels()).stream()
                  .reduce(own(owned.pod(), baseline), Importance::and),
              Importance::and);
        }
      }
    }
    return found;
  }

  private static Importance own(Pod pod, Baseline baseline) {
    Importance own = new Importance(0, baseline.priorityOf(pod.spec()), List.of());
    if (!pod.spec().claimNames().isEmpty() || pod.spec().lifecycle().keepsData()) {
      own = own.and(because(HOLDS_DATA, "holds data"));
    }
    return "kube-dns".equals(pod.labels().get("k8s-app")) ? own.and(DNS) : own;
  }

  /** By namespace and name. */
  private static Map<List<String>, Importance> rolesOfServices(ClusterState state) {
    Map<List<String>, Importance> roles = new HashMap<>();
    BiConsumer<List<String>, Importance> give =
        (key, role) -> roles.merge(key, role, Importance::and);
    give.accept(List.of("kube-system", "kube-dns"), DNS);
    for (Service service : Baseline.ifRead(state.services())) {
      if (service.type().equals(Optional.of("LoadBalancer"))) {
        give.accept(List.of(service.namespace(), service.name()), BALANCED);
      }
    }
    for (Ingress ingress : Baseline.ifRead(state.get(Kind.INGRESSES))) {
      ingress.services().forEach(name -> give.accept(List.of(ingress.namespace(), name), ROUTED));
    }
    for (Webhook hook : Baseline.ifRead(state.webhooks())) {
      if (hook.failsClosed()) {
        hook.service().ifPresent(it -> give.accept(List.of(it.namespace(), it.name()), WEBHOOK));
      }
    }
    return roles;
  }

  private static Importance because(int weight, String reason) {
    return new Importance(weight, Integer.MIN_VALUE, List.of(reason));
  }

  private Importance and(Importance other) {
    return equals(other)
        ? this
        : new Importance(
            weight | other.weight,
            Math.max(priority, other.priority),
            Stream.concat(reasons.stream(), other.reasons.stream()).distinct().sorted().toList());
  }
}
