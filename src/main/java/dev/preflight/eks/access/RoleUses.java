package dev.preflight.eks.access;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.IamRoles;
import dev.preflight.eks.access.RoleUse.Kind;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.io.json.Value;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.References;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the roles that a cluster and its nodes run on. */
public final class RoleUses {
  public static final String PROFILE = "aws_iam_instance_profile";
  private static final String FARGATE = "aws_eks_fargate_profile";

  private final IamRoles roles;
  private final References.ByName profiles;

  RoleUses(Plan plan, IamRoles roles) {
    this.roles = roles;
    profiles =
        new References.ByName(plan, plan.ofType(PROFILE, "data." + PROFILE), Resource::before);
  }

  /** Whether the plan takes away nodes, and so perhaps the last user of a role. */
  public static boolean endIn(Plan plan) {
    return plan.destroysAny(EksGroup.MANAGED, EksGroup.SELF_MANAGED, FARGATE);
  }

  List<RoleUse> of(EksCluster cluster) {
    List<RoleUse> uses = new ArrayList<>();
    List<Resource> users = new ArrayList<>(cluster.resourceOrDataSource().stream().toList());
    for (Resource own : users) {
      add(uses, cluster, own, Kind.CONTROL_PLANE, at(own, "role_arn"));
      add(uses, cluster, own, Kind.AUTO_MODE_NODES, at(own, "compute_config.node_role_arn"));
    }
    for (Resource profile : cluster.parts(FARGATE)) {
      add(uses, cluster, profile, Kind.FARGATE, at(profile, "pod_execution_role_arn"));
    }
    Set<String> planned = new HashSet<>();
    for (EksGroup group : cluster.groups()) {
      Resource own = group.resource();
      if (group.isManaged()) {
        planned.addAll(own.before().get("node_group_name").texts());
        add(uses, cluster, own, Kind.MANAGED_NODES, at(own, "node_role_arn"));
      } else {
        add(uses, cluster, own, Kind.OWN_NODES, profileOf(group).flatMap(this::roleOf));
      }
    }
    // Only AWS knows the node groups of other Terraform states. Unread, theirs are stray nodes.
    users.addAll(cluster.parts());
    cluster.live(AwsTopic.NODEGROUPS).known().stream()
        .flatMap(List::stream)
        .filter(group -> !planned.contains(group.name()))
        .forEach(
            group ->
                uses.add(
                    new RoleUse(
                        roles.atArn(group.nodeRoleArn(), users.get(0)),
                        Kind.MANAGED_NODES,
                        "node group " + Phrases.quoted(group.name()),
                        Optional.of(cluster),
                        Optional.empty())));
    return uses;
  }

  /** A self-managed node group's instance profile, if it is deleted while the nodes keep it. */
  public Optional<ResourceAddress> deletedProfileOf(EksGroup group) {
    return profileOf(group)
        .filter(profile -> !profile.existsAfter())
        .filter(profile -> group.resource().existsAfter() && !MetadataAccess.launchesAnew(group))
        .map(Resource::address);
  }

  private Optional<Resource> profileOf(EksGroup group) {
    return profileNames(group.launchBefore().get("iam_instance_profile")).stream()
        .findFirst()
        .filter(any -> group.resource().existsBefore())
        .flatMap(name -> profiles.nearest(name, group.resource()));
  }

  /** A launch configuration names its profile by a string, and a template by a block. */
  static List<String> profileNames(Value profile) {
    return Stream.of(profile, profile.get("arn"), profile.get("name"))
        .flatMap(value -> value.text().stream())
        .map(Arns::name)
        .toList();
  }

  private Optional<IamRole> roleOf(Resource profile) {
    return at(profile, "role_arn")
        .or(() -> profile.before().get("role").text().map(name -> roles.named(name, profile)));
  }

  private Optional<IamRole> at(Resource user, String path) {
    return user.before().path(path).text().map(arn -> roles.atArn(arn, user));
  }

  private static void add(
      List<RoleUse> uses, EksCluster cluster, Resource user, Kind kind, Optional<IamRole> role) {
    String name =
        switch (kind) {
          case CONTROL_PLANE -> "the control plane of " + cluster.name();
          case AUTO_MODE_NODES -> "Auto Mode's nodes";
          case FARGATE -> "Fargate profile " + nameOf(user, "fargate_profile_name");
          case MANAGED_NODES -> "node group " + nameOf(user, "node_group_name");
          case OWN_NODES -> "node group " + nameOf(user, "name");
        };
    role.ifPresent(
        one -> uses.add(new RoleUse(one, kind, name, Optional.of(cluster), Optional.of(user))));
  }

  private static String nameOf(Resource resource, String attribute) {
    return Phrases.quoted(
        resource.before().get(attribute).text().orElse(resource.address().text()));
  }
}
