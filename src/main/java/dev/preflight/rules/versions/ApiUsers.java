package dev.preflight.rules.versions;

import dev.preflight.kube.ApiUse;
import dev.preflight.model.ApiCall;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Phrases;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The signs that an API which this upgrade removes is in use.
 *
 * @param calledLately the audit log has a call from the day of the plan or the two before; insights
 *     are refreshed daily, and stay red for 30 days after the last call
 */
public record ApiUsers(RemovedApi api, List<String> signs, boolean calledLately) {
  private static final int RECENT_DAYS = 2;
  private static final int MOST_SIGNS = 9;

  /** Kubernetes' own components, which are upgraded with the API server. */
  private static final List<String> CONTROL_PLANE =
      List.of(
          "api-priority-and-fairness",
          "kube-apiserver",
          "kube-controller-manager",
          "kube-scheduler");

  static List<ApiUsers> in(Cluster cluster, List<ApiCall> calls, Optional<LocalDate> today) {
    return Stream.concat(fromAuditLog(calls, today), fromCluster(cluster))
        .filter(users -> users.api.isDroppedBy(cluster.controlPlane()))
        .collect(
            Collectors.groupingBy(users -> users.api.title(), TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(ApiUsers::together)
        .toList();
  }

  /** Whether one of these calls is among those that {@link #in} reports. */
  public static boolean covers(List<ApiCall> calls, ControlPlane plane) {
    return fromAuditLog(calls, Optional.empty()).anyMatch(users -> users.api.isDroppedBy(plane));
  }

  private static ApiUsers together(List<ApiUsers> all) {
    List<String> signs = all.stream().flatMap(users -> users.signs.stream()).distinct().toList();
    return new ApiUsers(
        all.get(0).api,
        Phrases.atMost(MOST_SIGNS, signs),
        all.stream().anyMatch(ApiUsers::calledLately));
  }

  private static Stream<ApiUsers> fromAuditLog(List<ApiCall> calls, Optional<LocalDate> today) {
    return calls.stream()
        .filter(call -> !isControlPlane(call.userAgent()))
        .flatMap(call -> RemovedApi.of(call).map(api -> caller(api, call, today)).stream());
  }

  private static ApiUsers caller(RemovedApi api, ApiCall client, Optional<LocalDate> today) {
    Optional<LocalDate> last =
        client.lastRequest().map(at -> LocalDate.ofInstant(at, ZoneOffset.UTC));
    String sign =
        "%s made %s in 30 days%s"
            .formatted(
                client.userAgent(),
                Phrases.count(client.requestsLast30Days(), "request"),
                last.map(day -> ", the last on " + day).orElse(""));
    boolean lately =
        last.flatMap(day -> today.map(now -> ChronoUnit.DAYS.between(day, now) <= RECENT_DAYS))
            .orElse(false);
    return new ApiUsers(api, List.of(sign), lately);
  }

  private static Stream<ApiUsers> fromCluster(Cluster cluster) {
    return cluster.state().known().stream()
        .flatMap(state -> state.apiUses().known().stream())
        .filter(use -> use.seenIn() != ApiUse.Source.LISTING && !isControlPlane(use.by()))
        .flatMap(
            use ->
                RemovedApi.find(
                    use.apiVersion(), use.kind(), use.removedIn().flatMap(KubeVersion::parse))
                    .map(api -> new ApiUsers(api, List.of(sign(use)), false))
                    .stream());
  }

  private static String sign(ApiUse use) {
    return switch (use.seenIn()) {
      case METRIC -> "the API server has had requests for it since it started";
      case HELM_RELEASE ->
          "Helm release "
              + use.by()
              + " holds "
              + use.object()
              + " in it, so its next upgrade fails";
      case MANAGED_FIELDS -> use.object() + " was written through it by " + use.by();
      case LAST_APPLIED, LISTING -> use.object() + " was last applied through it";
    };
  }

  private static boolean isControlPlane(String writer) {
    return CONTROL_PLANE.stream().anyMatch(writer::startsWith);
  }
}
