package dev.preflight.eks.network;

import dev.preflight.aws.vpc.Hosts;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.io.json.Value;
import dev.preflight.model.Cause;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Which security groups a cluster's control plane and nodes are in. */
record ClusterHosts(EksCluster cluster) {
  private static final String CLUSTER_GROUPS = "vpc_config.security_group_ids";
  private static final String[] TEMPLATE_GROUPS = {
    "vpc_security_group_ids", "network_interfaces.security_groups", "security_groups"
  };

  /** Whether the plan moves a control plane or a launch template to other security groups. */
  public static boolean changeIn(Plan plan) {
    return plan.updates("aws_eks_cluster", CLUSTER_GROUPS)
        || plan.updates("aws_launch_template", TEMPLATE_GROUPS)
        || plan.updates("aws_launch_configuration", TEMPLATE_GROUPS);
  }

  /**
   * The security group that EKS makes: its members reach one another on every port, and everything
   * outside.
   */
  Optional<String> ownGroup() {
    return cluster.current("vpc_config.cluster_security_group_id").text();
  }

  public Hosts controlPlane(Side side) {
    List<String> groups = new ArrayList<>(ownGroup().stream().toList());
    cluster
        .resourceOrDataSource()
        .ifPresent(one -> groups.addAll(groupsIn(one, side, CLUSTER_GROUPS)));
    return new Hosts(
        groups,
        cidrsOf(cluster.current("vpc_config.subnet_ids").texts()),
        cluster
            .resource()
            .filter(one -> one.changes(CLUSTER_GROUPS))
            .map(one -> Cause.change(Cause.Kind.OTHER, one, CLUSTER_GROUPS)));
  }

  /**
   * A group's nodes on one side of the apply, in the security groups of the side on which they were
   * {@code launched}. Empty when the launch template is in another Terraform state.
   */
  Optional<Hosts> nodes(NodeGroup group, Side side, Side launched) {
    return (side == Side.BEFORE ? group.before() : group.after())
        .flatMap(shape -> cluster.resourcesOf(group).flatMap(own -> nodes(own, shape, launched)));
  }

  /** EKS puts a managed node group in its own security group only if the template names none. */
  private Optional<Hosts> nodes(EksGroup group, NodeShape shape, Side side) {
    Optional<Resource> template =
        side == Side.BEFORE ? group.templateBefore() : group.templateAfter();
    if (template.isEmpty()
        && (!group.isManaged() || !side.of(group.resource()).get("launch_template").isUnset())) {
      return Optional.empty();
    }
    List<String> groups = new ArrayList<>();
    Optional<Cause> move = Optional.empty();
    for (String path : template.isPresent() ? List.of(TEMPLATE_GROUPS) : List.<String>of()) {
      groups.addAll(groupsIn(template.get(), side, path));
      if (template.get().changes(path)) {
        move = Optional.of(Cause.change(Cause.Kind.OTHER, template.get(), path));
      }
    }
    if (groups.isEmpty() && group.isManaged()) {
      ownGroup().ifPresent(groups::add);
    }
    return Optional.of(new Hosts(groups, cidrsOf(shape.subnets()), move));
  }

  List<String> groupsIn(Resource resource, Side side, String path) {
    Plan plan = cluster.plan();
    Value ids = side.of(resource).path(path);
    List<String> groups = new ArrayList<>(ids.texts());
    if (ids.hasUnknown()) {
      List<Resource> referenced = plan.configuration().referencedBy(resource.address(), path);
      List<Resource> candidates =
          referenced.isEmpty() ? plan.ofType("aws_security_group") : referenced;
      // A set with one unknown member is unknown as a whole, so it may still hold the old ones.
      candidates.stream()
          .filter(one -> one.type().equals("aws_security_group"))
          .filter(one -> one.action().creates() || !referenced.isEmpty())
          .forEach(one -> groups.add(side.key(one)));
      if (ids.isUnknown()) {
        groups.addAll(resource.before().path(path).texts());
      }
    }
    return groups;
  }

  private List<String> cidrsOf(List<String> subnets) {
    List<String> known =
        subnets.stream().flatMap(id -> cluster.lookups().subnets().cidr(id).stream()).toList();
    return known.size() == subnets.size() ? known : List.of();
  }
}
