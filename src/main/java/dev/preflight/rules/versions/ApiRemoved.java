package dev.preflight.rules.versions;

import dev.preflight.fact.Needs;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.model.ApiCall;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.Phrases;
import dev.preflight.model.objects.PlannedObject;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The target version no longer serves an API that the plan or the cluster uses. */
public final class ApiRemoved implements Rule<SharedAnalysis> {
  @Override
  public String id() {
    return "api-removed";
  }

  @Override
  public Needs needs(SharedAnalysis planOnly) {
    return Needs.of(
        planOnly.model().survivingClusters().stream()
            .filter(cluster -> cluster.controlPlane().rises())
            .map(
                cluster ->
                    ClusterQuery.adding(ClusterQuery.Extra.API_USE, cluster.key(), cluster.name()))
            .toList());
  }

  @Override
  public void check(SharedAnalysis shared, Findings out) {
    for (PlannedObject object :
        shared.objects().all().stream().filter(PlannedObject::stays).toList()) {
      RemovedApi.find(object.apiVersion(), object.kind())
          .ifPresent(api -> checkPlanned(object, api, shared, out));
    }
    for (Cluster cluster : shared.model().survivingClusters()) {
      ControlPlane plane = cluster.controlPlane();
      if (plane.rises()) {
        checkInUse(cluster, shared, out);
      } else if (plane.before().isPresent() && plane.after().isEmpty()) {
        out.notChecked(
            "the version of cluster %s is not known until apply"
                .formatted(Phrases.quoted(cluster.name())));
      }
    }
  }

  private static void checkPlanned(
      PlannedObject object, RemovedApi api, SharedAnalysis shared, Findings out) {
    List<Cluster> all = shared.model().clusters();
    if (all.stream().noneMatch(cluster -> breaks(object, api, cluster))) {
      return;
    }
    Predicate<Cluster> isHome =
        it -> shared.objects().setOf(object.resource()).orElseThrow().home().key().equals(it.key());
    List<Cluster> owners = all.size() == 1 ? all : all.stream().filter(isHome).toList();
    if (owners.size() != 1) {
      out.notChecked(
          "%s uses %s, removed in %s, and the plan does not tell which cluster it is in"
              .formatted(object.address(), api.title(), api.removedIn()));
    } else if (breaks(object, api, owners.get(0))) {
      reportPlanned(object, api, owners.get(0), out);
    }
  }

  private static boolean breaks(PlannedObject object, RemovedApi api, Cluster cluster) {
    ControlPlane plane = cluster.controlPlane();
    return !cluster.action().destroys()
        && (object.resource().action().changes() ? api.isGoneFrom(plane) : api.isDroppedBy(plane));
  }

  private static void reportPlanned(
      PlannedObject object, RemovedApi api, Cluster cluster, Findings out) {
    ControlPlane plane = cluster.controlPlane();
    String effect =
        object.resource().action().changes()
            ? "writing this object fails"
            : "Terraform can no longer read this object after the upgrade";
    String message =
        "%s is not served from %s, so %s.".formatted(api.title(), api.removedIn(), effect);
    out.add(
            object.resource().action().changes() ? Severity.BLOCKER : Severity.WARNING,
            object.address(),
            message)
        .related(VersionChange.of(cluster).map(move -> move.setting().address()).stream().toList())
        .evidence(
            "cluster %s ends on %s"
                .formatted(Phrases.quoted(cluster.name()), plane.after().orElseThrow()))
        .fix("move it to " + api.successor() + ", before any upgrade")
        .at(object.setting());
  }

  private static void checkInUse(Cluster cluster, SharedAnalysis shared, Findings out) {
    Map<String, List<ApiCall>> audited = shared.model().auditedCalls();
    ApiUsers.in(cluster, audited.getOrDefault(cluster.key(), List.of()), shared.today())
        .forEach(users -> reportInUse(users, cluster, out));
    if (RemovedApi.all().stream().noneMatch(api -> api.isDroppedBy(cluster.controlPlane()))) {
      return;
    }
    out.require("objects and callers in the cluster", cluster.state().map(ClusterState::apiUses))
        .ifPresent(
            uses -> {
              out.require("objects in the cluster", uses.inObjects());
              // An audit log sees the callers that the metric would, and more.
              if (!audited.containsKey(cluster.key())) {
                out.require("callers", uses.requested());
              }
              out.require("Helm releases", uses.inHelmReleases());
            });
    List<ResourceAddress> undecided =
        shared.objects().all().stream()
            .filter(it -> it.stays() && it.hasUnknownVersion())
            .map(PlannedObject::address)
            .toList();
    if (!undecided.isEmpty()) {
      out.notChecked("the API version of " + Phrases.list(undecided) + " is not known until apply");
    }
  }

  private static void reportInUse(ApiUsers users, Cluster cluster, Findings out) {
    RemovedApi api = users.api();
    String sign =
        users.calledLately() ? "something still calls it" : "the cluster shows signs of its use";
    String message =
        "%s is not served from %s, and %s.".formatted(api.title(), api.removedIn(), sign);
    String successor = api.successor().isEmpty() ? "a newer version" : api.successor();
    VersionChange.of(cluster)
        .orElseThrow()
        .report(users.calledLately() ? Severity.BLOCKER : Severity.WARNING, message, out)
        .evidence(users.signs())
        .fix("move what uses it to " + successor + " before the upgrade");
  }
}
