package dev.preflight.rules.eks.upgrade;

import dev.preflight.live.Fact;
import dev.preflight.live.Needs;
import dev.preflight.live.aws.AwsTopic;
import dev.preflight.live.kube.ApiUses;
import dev.preflight.live.kube.ClusterQuery;
import dev.preflight.live.kube.ClusterState;
import dev.preflight.model.Cluster;
import dev.preflight.model.Phrases;
import dev.preflight.plan.Resource;
import dev.preflight.platform.eks.EksPlan;
import dev.preflight.platform.eks.upgrade.ClusterChange;
import dev.preflight.platform.eks.upgrade.PlannedObject;
import dev.preflight.platform.eks.upgrade.RemovedApi;
import dev.preflight.rules.Finding;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Outcome;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.List;

/** The target version no longer serves an API that the plan or the cluster uses. */
final class ApiRemoved implements Rule {

  @Override
  public String id() {
    return "api-removed";
  }

  @Override
  public Needs needs(Scene planOnly) {
    List<ClusterChange> rising =
        Changes.in(planOnly).stream().filter(ClusterChange::rises).toList();
    return Needs.ofAws(rising.stream().map(change -> change.asking(AwsTopic.INSIGHTS)).toList())
        .merge(
            Needs.ofClusters(
                rising.stream()
                    .map(change -> change.eks().query(ClusterQuery.Extra.API_USE))
                    .toList()));
  }

  @Override
  public List<Outcome> check(Scene scene) {
    List<Outcome> outcomes = new ArrayList<>();
    for (PlannedObject object : PlannedObject.in(scene.plan())) {
      RemovedApi.find(object.apiVersion(), object.kind())
          .ifPresent(api -> outcomes.addAll(checkPlanned(object, api, scene)));
    }
    outcomes.addAll(
        Changes.checkTarget(
            this, scene, change -> change.rises() ? checkInUse(change, scene) : List.of()));
    return outcomes;
  }

  private List<Outcome> checkPlanned(PlannedObject object, RemovedApi api, Scene scene) {
    EksPlan eks = Changes.eksPlan(scene);
    List<Cluster> all = scene.model().clusters();
    List<ClusterChange> candidates =
        all.stream()
            .flatMap(
                cluster ->
                    eks.cluster(cluster.key()).stream()
                        .map(found -> new ClusterChange(found, cluster, scene.facts().aws())))
            .toList();
    List<ClusterChange> owners =
        candidates.stream()
            .filter(one -> all.size() == 1 || object.isAddressedTo(one.eks(), scene.plan()))
            .toList();
    if (owners.size() == 1) {
      return breaks(object, api, owners.get(0))
          ? List.of(planned(object, api, owners.get(0)))
          : List.of();
    }
    return candidates.stream().anyMatch(one -> breaks(object, api, one))
        ? List.of(
            new NotChecked(
                id(),
                "%s uses %s, removed in %s, and the plan does not tell which cluster it is in"
                    .formatted(object.resource(), api.title(), api.removedIn())))
        : List.of();
  }

  private static boolean breaks(PlannedObject object, RemovedApi api, ClusterChange change) {
    boolean gone = change.target().filter(target -> !api.removedIn().isAbove(target)).isPresent();
    return !change.eks().isDestroyed()
        && (object.resource().action().changes() ? gone : change.reaches(api.removedIn()));
  }

  private Finding planned(PlannedObject object, RemovedApi api, ClusterChange change) {
    boolean written = object.resource().action().changes();
    return Finding.of(
            this,
            written ? Severity.BLOCKER : Severity.WARNING,
            object.resource().address(),
            "%s is not served from %s, so %s."
                .formatted(
                    api.title(),
                    api.removedIn(),
                    written
                        ? "writing this object fails"
                        : "Terraform can no longer read this object after the upgrade"))
        .withRelated(change.cause())
        .withEvidence(
            "cluster %s ends on %s".formatted(change.quotedName(), change.target().orElseThrow()))
        .withFix("move it to " + api.successor() + ", before any upgrade")
        .at(object.setting());
  }

  private List<Outcome> checkInUse(ClusterChange change, Scene scene) {
    List<Outcome> outcomes = new ArrayList<>();
    for (ApiUsers users : ApiUsers.in(change, scene.today())) {
      RemovedApi api = users.api();
      String successor = api.successor().isEmpty() ? "a newer version" : api.successor();
      outcomes.add(
          Finding.of(
                  this,
                  users.calledLately() ? Severity.BLOCKER : Severity.WARNING,
                  change.versionSetting().address(),
                  "%s is not served from %s, and %s."
                      .formatted(
                          api.title(),
                          api.removedIn(),
                          users.calledLately()
                              ? "something still calls it"
                              : "the cluster shows signs of its use"))
              .withEvidence(users.signs())
              .withFix("move what uses it to " + successor + " before the upgrade")
              .at(change.versionSetting()));
    }
    if (RemovedApi.all().stream().anyMatch(api -> change.reaches(api.removedIn()))) {
      outcomes.addAll(gaps(change));
      List<Resource> undecided = PlannedObject.undecidedIn(scene.plan());
      if (!undecided.isEmpty()) {
        outcomes.add(
            new NotChecked(
                id(),
                "the API version of " + Phrases.list(undecided) + " is not known until apply"));
      }
    }
    return outcomes;
  }

  private List<Outcome> gaps(ClusterChange change) {
    Fact<ApiUses> uses = change.model().state().map(ClusterState::apiUses);
    if (uses.known().isEmpty()) {
      return Changes.gap(this, "objects and callers in the cluster", uses);
    }
    List<Outcome> gaps = new ArrayList<>();
    gaps.addAll(Changes.gap(this, "objects in the cluster", uses.flatMap(ApiUses::inObjects)));
    // Insights see the callers that the metric would, and more.
    if (change.live(AwsTopic.INSIGHTS).known().isEmpty()) {
      gaps.addAll(Changes.gap(this, "callers", uses.flatMap(ApiUses::requested)));
    }
    gaps.addAll(Changes.gap(this, "Helm releases", uses.flatMap(ApiUses::inHelmReleases)));
    return gaps;
  }
}
