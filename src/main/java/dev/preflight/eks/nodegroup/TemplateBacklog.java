package dev.preflight.eks.nodegroup;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.plan.ResourceAddress;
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
public record TemplateBacklog(
    ResourceAddress group, String templateId, long running, long reached) {

  /** For a group that rolls. */
  public static Optional<TemplateBacklog> of(EksGroup group, EksCluster cluster) {
    Optional<String> id = group.resource().before().path("launch_template.id").text();
    if (id.isEmpty() || group.resource().changes("launch_template.id")) {
      return Optional.empty();
    }
    Value after = group.resource().after().path("launch_template.version");
    Optional<Integer> latest = group.launchBefore().get("latest_version").integer();
    Optional<Integer> wanted =
        after.isUnknown() || after.texts().contains("$Latest") ? latest : after.integer();
    Optional<Integer> running = runningVersion(group, id.get(), cluster);
    if (wanted.isEmpty() || running.isEmpty()) {
      return Optional.empty();
    }
    int reached = Math.min(wanted.get(), latest.orElse(wanted.get()));
    return running.get() < reached
        ? Optional.of(new TemplateBacklog(group.address(), id.get(), running.get(), reached))
        : Optional.empty();
  }

  /** An update that asks for new nodes and gets none. */
  public record Idle(AttributeRef setting, String message, String fix) {}

  /** For a group that does not roll. */
  public static Optional<Idle> idleUpdate(EksGroup group) {
    if (RollCauses.resendsVersion(group)) {
      return Optional.of(
          new Idle(
              AttributeRef.of(group.resource(), "launch_template.version"),
              "The template version "
                  + group.resource().after().path("launch_template.version").shown()
                  + " reads back as a number, so every apply sends EKS an update.",
              "refer to the template's latest_version or default_version"));
    }
    return Optional.of(
            new Idle(
                AttributeRef.of(group.resource(), "instance_refresh"),
                "The instance refresh replaces no node: protect_from_scale_in makes it skip the instances, or wait for them until it fails.",
                "set scale_in_protected_instances = \"Refresh\" in its preferences, or replace the nodes yourself"))
        .filter(any -> RollCauses.isHeldByProtection(group));
  }

  /** What to read for a group that rolls. */
  public static Query query(EksGroup group, EksCluster cluster) {
    Value before = group.resource().before();
    boolean mayLag = !group.isManaged() || of(group, cluster).isPresent();
    return cluster
        .asking()
        .with(
            AwsTopic.LAUNCH_TEMPLATE,
            mayLag ? before.path("launch_template.id").texts() : List.of())
        .with(AwsTopic.SCALING_GROUP, before.get("name").texts());
  }

  /** The oldest that an instance runs, else the one that the group names. */
  private static Optional<Integer> runningVersion(
      EksGroup group, String templateId, EksCluster cluster) {
    Value before = group.resource().before();
    String name = before.get("name").text().orElse("");
    return cluster.aws().get(AwsTopic.SCALING_GROUP, cluster.scope(), name).known().stream()
        .flatMap(live -> live.instances().stream())
        .filter(instance -> instance.launchTemplateId().equals(Optional.of(templateId)))
        .flatMap(instance -> versionOf(instance).stream())
        .min(Comparator.naturalOrder())
        .or(() -> before.path("launch_template.version").integer());
  }

  public static Optional<Integer> versionOf(Ec2.ScalingInstance instance) {
    return instance.launchTemplateVersion().flatMap(it -> new Value.Text(it, false).integer());
  }

  /** How the two versions differ, among the settings that are read. */
  public Fact<List<String>> differences(Facts aws) {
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
            "AMI", version.imageId().orElse(unset),
            "instance type", version.instanceType().orElse(unset),
            "metadata hop limit",
                version.metadataHopLimit().stream()
                    .mapToObj(String::valueOf)
                    .findFirst()
                    .orElse(unset),
            "security groups", version.securityGroupIds().toString()));
  }
}
