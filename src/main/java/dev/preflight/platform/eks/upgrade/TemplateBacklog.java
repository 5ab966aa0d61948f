package dev.preflight.platform.eks.upgrade;

import dev.preflight.live.Fact;
import dev.preflight.live.aws.AwsFacts;
import dev.preflight.live.aws.AwsQuery;
import dev.preflight.live.aws.AwsTopic;
import dev.preflight.live.aws.Ec2;
import dev.preflight.plan.Value;
import dev.preflight.platform.eks.EksGroup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Launch template versions that exist already, and that a group's nodes only take when they are
 * next replaced. The plan's diff starts from the latest version, so it shows none of them.
 *
 * @param running the oldest version that a node runs
 * @param reached the newest existing version that the roll takes along
 */
public record TemplateBacklog(EksGroup group, String templateId, long running, long reached) {

  /** For a group that rolls. */
  public static Optional<TemplateBacklog> of(EksGroup group, ClusterChange change) {
    Optional<String> id = group.resource().before().path("launch_template.id").text();
    Value before = group.resource().before().path("launch_template.version");
    Value after = group.resource().after().path("launch_template.version");
    Optional<Integer> latest = group.launchBefore().get("latest_version").integer();
    if (id.isEmpty() || group.resource().changes("launch_template.id")) {
      return Optional.empty();
    }
    Optional<Integer> running = oldestOnInstances(group, id.get(), change).or(before::integer);
    Optional<Integer> wanted =
        after.isUnknown() || after.text().equals(Optional.of("$Latest")) ? latest : after.integer();
    return wanted
        .map(version -> Math.min(version, latest.orElse(version)))
        .flatMap(
            to ->
                running
                    .filter(from -> from < to)
                    .map(from -> new TemplateBacklog(group, id.get(), from, to)));
  }

  /** What to read for a group that rolls. */
  public static AwsQuery query(EksGroup group, ClusterChange change) {
    List<String> ids = group.resource().before().path("launch_template.id").texts();
    return group.isManaged()
        ? change
            .asking()
            .with(AwsTopic.LAUNCH_TEMPLATE, of(group, change).isPresent() ? ids : List.of())
        : change
            .asking()
            .with(AwsTopic.LAUNCH_TEMPLATE, ids)
            .with(AwsTopic.SCALING_GROUP, group.resource().before().get("name").texts());
  }

  private static Optional<Integer> oldestOnInstances(
      EksGroup group, String templateId, ClusterChange change) {
    String name = group.resource().before().get("name").text().orElse("");
    return change.aws().get(AwsTopic.SCALING_GROUP, change.eks().scope(), name).known().stream()
        .flatMap(live -> live.instances().stream())
        .filter(instance -> instance.launchTemplateId().equals(Optional.of(templateId)))
        .flatMap(instance -> instance.launchTemplateVersion().stream())
        .filter(version -> version.matches("\\d{1,9}"))
        .map(Integer::valueOf)
        .min(Comparator.naturalOrder());
  }

  /** How the two versions differ, among the settings that are read. */
  public Fact<List<String>> differences(AwsFacts aws) {
    return aws.get(AwsTopic.LAUNCH_TEMPLATE, templateId)
        .flatMap(
            all ->
                version(all, running)
                    .flatMap(from -> version(all, reached).map(to -> compare(from, to))));
  }

  private static Fact<Ec2.LaunchTemplateVersion> version(
      List<Ec2.LaunchTemplateVersion> all, long number) {
    return all.stream()
        .filter(version -> version.number() == number)
        .findFirst()
        .map(Fact::of)
        .orElseGet(Fact::absent);
  }

  private static List<String> compare(
      Ec2.LaunchTemplateVersion from, Ec2.LaunchTemplateVersion to) {
    Map<String, String> before = settings(from);
    List<String> lines = new ArrayList<>();
    settings(to)
        .forEach(
            (name, value) -> {
              if (!value.equals(before.get(name))) {
                lines.add(name + " " + before.get(name) + " → " + value);
              }
            });
    if (!from.userDataDigest().equals(to.userDataDigest())) {
      lines.add("user data differs");
    }
    return lines;
  }

  private static Map<String, String> settings(Ec2.LaunchTemplateVersion version) {
    String unset = "(unset)";
    return new TreeMap<>(
        Map.of(
            "image", version.imageId().orElse(unset),
            "instance type", version.instanceType().orElse(unset),
            "metadata hop limit",
                version.metadataHopLimit().stream()
                    .mapToObj(String::valueOf)
                    .findFirst()
                    .orElse(unset),
            "security groups", version.securityGroupIds().toString()));
  }
}
