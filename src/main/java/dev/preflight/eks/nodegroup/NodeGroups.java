package dev.preflight.eks.nodegroup;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.ec2.AmiFamily;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Query;
import dev.preflight.io.json.Value;
import dev.preflight.kube.Node;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.model.VersionPin;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Configuration;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns a cluster's node groups and Karpenter's pools into the model's. */
public final class NodeGroups {
  private NodeGroups() {}

  public static List<NodeGroup> of(EksCluster cluster) {
    Membership membership = new Membership(cluster, Membership.nodesRead(cluster));
    return Stream.concat(
            cluster.groups().stream().map(group -> model(cluster, group, membership.of(group))),
            DriftingPools.of(cluster).stream())
        .toList();
  }

  /** What to ask AWS about the groups of a cluster whose nodes or version change. */
  public static Query query(EksCluster cluster) {
    Configuration code = cluster.plan().configuration();
    Query query = cluster.asking(AwsTopic.CLUSTER, AwsTopic.NODEGROUPS);
    for (EksGroup group : cluster.groups()) {
      List<String> name = group.resource().before().get("name").texts();
      query = query.with(AwsTopic.SCALING_GROUP, name).with(AwsTopic.LIFECYCLE_HOOKS, name);
    }
    for (NodeGroup group : cluster.model().groups()) {
      query =
          query
              .with(AwsTopic.IMAGE, amiOf(group.before()))
              .with(AwsTopic.IMAGE, amiOf(group.after()));
      if (!cluster.model().leavesBehind(group)) {
        continue;
      }
      NodeShape shape = group.after().orElseThrow();
      KubeVersion target = cluster.target().orElseThrow();
      if (EksGroup.customAmi(shape).isPresent()) {
        // Which of these applies depends on the AMI's name, which is read at the same time.
        query =
            query.with(AwsTopic.PARAMETER, AmiFamily.parameters(target, AmiAdvice.isArm(shape)));
      } else if (!code.expression(group.address(), "release_version").isUnset()) {
        Optional<String> parameter =
            cluster.resourcesOf(group).flatMap(it -> AmiAdvice.releaseParameter(it, target));
        query = query.with(AwsTopic.PARAMETER, parameter.stream().toList());
      }
    }
    return query;
  }

  private static List<String> amiOf(Optional<NodeShape> shape) {
    return shape
        .flatMap(NodeShape::image)
        .map(NodeShape.Image::id)
        .filter(id -> id.startsWith("ami-"))
        .stream()
        .toList();
  }

  private static NodeGroup model(EksCluster cluster, EksGroup group, List<Node> liveNodes) {
    Resource resource = group.resource();

    NodeShapes shapes = new NodeShapes(cluster, group, liveNodes);
    Optional<NodeShape> before =
        resource.existsBefore() ? Optional.of(shapes.before()) : Optional.empty();
    Operation operation = new NodeGroupOperations(cluster, group, before, liveNodes).planned();
    NodeGroupValidation refusals = new NodeGroupValidation(cluster, group, operation);
    Optional<NodeShape> after = before;
    if (refusals.comeFirst()) {
      operation = new Operation.Untouched();
    } else if (resource.action().changes() || followsChangedTemplate(group)) {
      boolean newNodes = resource.action().creates() || operation.kind() == Operation.Kind.ROLL;
      after =
          resource.existsAfter() ? Optional.of(shapes.after(before, newNodes)) : Optional.empty();
    }
    Optional<VersionPin> pin =
        after.flatMap(shape -> new VersionPins(cluster, group).holding(before, shape));
    return new NodeGroup(
        resource.address(),
        name(group),
        before,
        after,
        operation,
        liveNodes,
        pin,
        refusals.all(),
        undecided(refusals.undecided(), name(group)),
        Optional.of(Membership.GROUP_LABEL).filter(label -> group.isManaged()),
        Optional.empty());
  }

  /** An Auto Scaling group can launch from a new version with no change of its own. */
  private static boolean followsChangedTemplate(EksGroup group) {
    return !group.isManaged()
        && group.resource().existsAfter()
        && group.templateAfter().filter(it -> it.action() == Action.UPDATE).isPresent();
  }

  private static List<NodeGroup.Undecided> undecided(List<String> attributes, String name) {
    if (attributes.isEmpty()) {
      return List.of();
    }
    String why = "%s of %s will be known only at apply".formatted(Phrases.list(attributes), name);
    return List.of(new NodeGroup.Undecided(NodeGroup.Question.REFUSAL, why));
  }

  /** A generated name is mostly a time stamp, so people know the group by its prefix. */
  private static String name(EksGroup group) {
    Resource resource = group.resource();
    Value side = resource.existsBefore() ? resource.before() : resource.after();
    String attribute = group.nameAttribute();
    return side.get(attribute + "_prefix")
        .text()
        .filter(prefix -> !prefix.equals("terraform-"))
        .map(prefix -> prefix.replaceFirst("[-_]$", ""))
        .or(() -> side.get(attribute).text())
        .orElse(resource.address().text());
  }
}
