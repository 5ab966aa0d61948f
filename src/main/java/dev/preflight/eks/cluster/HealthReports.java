package dev.preflight.eks.cluster;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.fact.Query;
import dev.preflight.fact.Topic;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The health that EKS reports for a cluster, the groups that roll and the add-ons at stake. */
public record HealthReports(EksCluster cluster, Findings out) {
  public static final String WHAT = "EKS's insights and health reports";

  public static Query query(EksCluster cluster) {
    return cluster.asking(topics(cluster).toArray(new Topic<?>[0]));
  }

  private static List<Topic<?>> topics(EksCluster cluster) {
    List<Topic<?>> topics = new ArrayList<>();
    if (cluster.moves()) {
      topics.add(AwsTopic.CLUSTER);
    }
    if (cluster.moves() || !updatedAddons(cluster).isEmpty()) {
      topics.add(AwsTopic.ADDONS);
    }
    if (!upgradedGroups(cluster).isEmpty()) {
      topics.add(AwsTopic.NODEGROUPS);
    }
    return topics;
  }

  private static Map<String, ResourceAddress> updatedAddons(EksCluster cluster) {
    Map<String, ResourceAddress> byName = new HashMap<>();
    for (PlannedAddon addon : cluster.addons()) {
      if (addon.resource().action() == Action.UPDATE && addon.isReapplied()) {
        byName.put(addon.name(), addon.address());
      }
    }
    return byName;
  }

  private static Map<String, ResourceAddress> upgradedGroups(EksCluster cluster) {
    Map<String, ResourceAddress> byName = new HashMap<>();
    for (EksGroup group : cluster.rollingGroups()) {
      if (group.isManaged()) {
        byName.put(group.nameBefore().orElse(""), group.address());
      }
    }
    return byName;
  }

  public void check() {
    Map<String, ResourceAddress> groups = upgradedGroups(cluster);
    Map<String, ResourceAddress> addons = updatedAddons(cluster);
    Optional<ResourceAddress> upgrade = cluster.cause().stream().findFirst();
    read(AwsTopic.CLUSTER)
        .ifPresent(
            live ->
                report(
                    upgrade,
                    "cluster " + cluster.quotedName(),
                    live.status(),
                    live.healthIssues()));
    for (Eks.Nodegroup live : read(AwsTopic.NODEGROUPS).orElse(List.of())) {
      Optional<ResourceAddress> group = Optional.ofNullable(groups.get(live.name()));
      report(
          group, "node group " + Phrases.quoted(live.name()), live.status(), live.healthIssues());
    }
    for (Eks.Addon live : read(AwsTopic.ADDONS).orElse(List.of())) {
      Optional<ResourceAddress> cause =
          Optional.ofNullable(addons.get(live.name())).or(() -> upgrade);
      report(cause, "add-on " + live.name(), live.status(), live.healthIssues());
    }
  }

  private <T> Optional<T> read(Topic<T> topic) {
    return topics(cluster).contains(topic)
        ? out.require(WHAT, cluster.live(topic))
        : Optional.empty();
  }

  /** {@code updated} is the resource that puts it at stake; without one it does not matter. */
  private void report(
      Optional<ResourceAddress> updated,
      String subject,
      String status,
      List<Eks.HealthIssue> issues) {
    if (updated.isEmpty() || (status.equals("ACTIVE") && issues.isEmpty())) {
      return;
    }
    String state =
        issues.isEmpty()
            ? status
            : status + " with " + Phrases.count(issues.size(), "health issue");
    out.warning(
            updated.get(),
            "EKS reports %s as %s, before this apply begins.".formatted(subject, state))
        .evidence(issues.stream().map(HealthReports::line).toList())
        .fix(issues.isEmpty() ? "wait until it is ACTIVE" : "clear the issues first");
  }

  private static String line(Eks.HealthIssue issue) {
    String about =
        issue.resourceIds().isEmpty() ? "" : " (" + Phrases.list(issue.resourceIds()) + ")";
    return issue.code() + ": " + issue.message() + about;
  }
}
