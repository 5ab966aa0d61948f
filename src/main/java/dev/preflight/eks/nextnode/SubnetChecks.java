package dev.preflight.eks.nextnode;

import dev.preflight.aws.vpc.Egress;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nextnode.NodeFault.Stage;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.Optional;

/**
 * Whether a node finds its way out of a subnet.
 *
 * @param asked whether the node asks for a public IP address
 * @param placement what puts the node in the subnet
 */
record SubnetChecks(
    EksCluster cluster,
    Side side,
    boolean managed,
    Value asked,
    AttributeRef askedAt,
    String askedAs,
    AttributeRef placement) {
  /** A route that changes under nodes is left to network-path-cut. */
  Optional<NodeFault> of(String id, boolean inUse) {
    Optional<Subnets.Planned> subnet = cluster.subnets().inPlan(id);
    Egress egress = cluster.lookups().egress(id, side);
    if (subnet.isEmpty()
        || (inUse && cluster.lookups().egress(id, Side.BEFORE).kind() != egress.kind())) {
      return Optional.empty();
    }
    Resource resource = subnet.get().resource();
    Optional<String> own = cluster.current("vpc_config.vpc_id").text();
    Optional<String> vpc = subnet.get().vpc().filter(it -> it.startsWith("vpc-"));
    if (managed && own.isPresent() && vpc.isPresent() && !vpc.equals(own)) {
      return Optional.of(
          Stage.LAUNCH.fault(
              placement,
              resource + " is in another VPC than the cluster",
              "use subnets of " + own.get()));
    }
    if (egress.kind() == Egress.Kind.INTERNET
        && (asked.isFalse()
            || (asked.isUnset() && side.of(resource).get("map_public_ip_on_launch").isFalse()))) {
      return Optional.of(
          (managed && !asked.isFalse() ? Stage.LAUNCH : Stage.JOIN)
              .fault(
                  asked.isFalse() ? askedAt : AttributeRef.of(resource, "map_public_ip_on_launch"),
                  resource
                      + " routes to an internet gateway, and "
                      + (asked.isFalse() ? askedAs : "map_public_ip_on_launch")
                      + " gives them no public IP address",
                  "use private subnets behind a NAT gateway, or set it to true")
              .certainIf(managed && !asked.isFalse()));
    }
    boolean othersLeave =
        !inUse
            && egress.kind() == Egress.Kind.CLOSED
            && cluster.groups().stream()
                .flatMap(other -> other.subnetsBefore().stream())
                .anyMatch(other -> cluster.lookups().egress(other, side).isOpen());
    if (!othersLeave || hasRegistryEndpoint()) {
      return Optional.empty();
    }
    String reason = resource + " has no way to the registry and to EC2, as " + egress.story();
    String fix = "associate it with a route table that leads to a NAT gateway";
    return Optional.of(Stage.JOIN.fault(placement, reason, fix).certainIf(false));
  }

  private boolean hasRegistryEndpoint() {
    return side.all(cluster.plan(), "aws_vpc_endpoint").stream()
        .anyMatch(one -> side.of(one).get("service_name").text().orElse("").endsWith(".ecr.api"));
  }
}
