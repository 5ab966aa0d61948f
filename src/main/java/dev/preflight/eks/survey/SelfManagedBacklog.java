package dev.preflight.eks.survey;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.eks.nodegroup.Membership;
import dev.preflight.eks.nodegroup.TemplateBacklog;
import dev.preflight.eks.rules.LaunchTemplatePending;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.kube.Node;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.objects.NodePoolRolls;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Launch template versions that self-managed nodes have not taken yet, found with no plan. */
record SelfManagedBacklog(List<NodeGroup> groups, AwsScope scope, String cluster, Facts facts)
    implements Rule<SharedAnalysis> {
  static boolean isSelfManaged(Node node) {
    return node.machineId().startsWith("i-")
        && node.label(Membership.GROUP_LABEL).isEmpty()
        && node.label(NodePoolRolls.POOL_LABEL).isEmpty();
  }

  static Query ask(Query query, AwsScope scope, String cluster, Facts soFar) {
    List<String> templates =
        instances(soFar.get(AwsTopic.TAGGED_SCALING_GROUPS, scope, cluster))
            .flatMap(it -> it.launchTemplateId().stream())
            .toList();
    return query
        .with(AwsTopic.TAGGED_SCALING_GROUPS, cluster)
        .with(AwsTopic.LAUNCH_TEMPLATE, templates);
  }

  private static Stream<Ec2.ScalingInstance> instances(Fact<List<Ec2.ScalingGroup>> scaling) {
    return scaling.known().stream().flatMap(List::stream).flatMap(it -> it.instances().stream());
  }

  @Override
  public String id() {
    return "launch-template-pending";
  }

  @Override
  public void check(SharedAnalysis shared, Findings out) {
    Fact<List<Ec2.ScalingGroup>> scaling =
        facts.get(AwsTopic.TAGGED_SCALING_GROUPS, scope, cluster);
    for (NodeGroup group : groups) {
      Set<String> ids =
          group.liveNodes().stream()
              .filter(SelfManagedBacklog::isSelfManaged)
              .map(Node::machineId)
              .collect(Collectors.toSet());
      if (ids.isEmpty()) {
        continue;
      }
      scaling.missing().ifPresent(out::notChecked);
      Map<String, Integer> oldest = new TreeMap<>();
      for (Ec2.ScalingInstance instance :
          instances(scaling).filter(it -> ids.contains(it.id())).toList()) {
        Optional<String> id = instance.launchTemplateId();
        Optional<Integer> version = TemplateBacklog.versionOf(instance);
        if (id.isPresent() && version.isPresent()) {
          oldest.merge(id.get(), version.get(), Math::min);
        }
      }
      oldest.forEach((id, running) -> report(group, id, running, out));
    }
  }

  private void report(NodeGroup group, String templateId, int running, Findings out) {
    Fact<List<Ec2.LaunchTemplateVersion>> versions =
        facts.get(AwsTopic.LAUNCH_TEMPLATE, templateId);
    versions.missing().ifPresent(out::notChecked);
    long latest =
        versions.known().stream()
            .flatMap(List::stream)
            .mapToLong(Ec2.LaunchTemplateVersion::number)
            .max()
            .orElse(running);
    if (running < latest) {
      LaunchTemplatePending.report(
          new TemplateBacklog(group.address(), templateId, running, latest), facts, out);
    }
  }
}
