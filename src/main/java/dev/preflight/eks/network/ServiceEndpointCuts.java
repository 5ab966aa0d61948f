package dev.preflight.eks.network;

import dev.preflight.aws.iam.Policy;
import dev.preflight.aws.iam.Statement;
import dev.preflight.aws.vpc.Hosts;
import dev.preflight.aws.vpc.SecurityGroupRule;
import dev.preflight.aws.vpc.SecurityGroups;
import dev.preflight.aws.vpc.ServiceEndpoints;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Optional;

/**
 * New VPC endpoints that take over a service which nodes use, and then turn them away. Private DNS
 * sends the whole VPC to an interface endpoint at once, whether or not there is a NAT gateway.
 */
public record ServiceEndpointCuts(EksAnalysis eks, Cuts cuts) {
  private static final String GROUPS = "security_group_ids";

  public void find(Findings out) {
    for (Resource endpoint : eks.plan().ofType("aws_vpc_endpoint")) {
      String service = ServiceEndpoints.serviceOf(endpoint);
      boolean takesOver =
          endpoint.after().get("private_dns_enabled").isTrue()
              ? endpoint.action() == Action.CREATE || endpoint.changes("private_dns_enabled")
              : endpoint.action() == Action.CREATE && ServiceEndpoints.isGateway(endpoint.after());
      if (!takesOver || !ServiceEndpoints.matters(service)) {
        continue;
      }
      for (EksCluster cluster : eks.survivingClusters()) {
        if (cluster
            .current("vpc_config.vpc_id")
            .texts()
            .equals(endpoint.after().get("vpc_id").texts())) {
          checkPolicy(endpoint, service, out);
          if (!ServiceEndpoints.isGateway(endpoint.after())) {
            checkPort(endpoint, service, cluster, out);
          }
        }
      }
    }
  }

  /** A policy that is left out is computed, and allows everything. */
  private void checkPolicy(Resource endpoint, String service, Findings out) {
    Optional<Policy> policy = endpoint.after().get("policy").text().flatMap(Policy::parse);
    if (policy
        .filter(it -> !it.statements().stream().allMatch(Statement::allowsEverywhere))
        .isPresent()) {
      out.notChecked(
          "whether the policy of %s lets through what nodes and pods ask of %s%s"
              .formatted(
                  endpoint.address(),
                  service,
                  service.equals("s3") ? ", such as ECR's image layers" : ""));
    }
  }

  private void checkPort(Resource endpoint, String service, EksCluster cluster, Findings out) {
    SecurityGroups rules = new SecurityGroups(eks.plan(), Side.AFTER);
    ClusterHosts hosts = new ClusterHosts(cluster);
    List<String> own = hosts.groupsIn(endpoint, Side.AFTER, GROUPS);
    List<String> peers =
        rules.in(own).keySet().stream()
            .filter(it -> it.inbound() && it.opens("tcp", 443))
            .map(SecurityGroupRule::peer)
            .toList();
    for (NodeGroup group : cluster.model().groups()) {
      Optional<Hosts> nodes = hosts.nodes(group, Side.AFTER, Side.AFTER);
      List<String> leftOut = nodes.map(one -> one.leftOutBy(peers)).orElse(List.of());
      boolean some = nodes.filter(one -> peers.stream().anyMatch(one::mayBe)).isPresent();
      boolean stock =
          hosts
              .ownGroup()
              .filter(
                  it ->
                      own.contains(it)
                          && nodes.filter(one -> one.groups().contains(it)).isPresent())
              .isPresent();
      if (group.after().isEmpty() || stock || (some && leftOut.isEmpty())) {
        continue;
      }
      if (nodes.isEmpty() || own.isEmpty() || !rules.all().keySet().containsAll(own)) {
        out.notChecked(
            "the plan does not show whether the security groups of %s let nodes in on tcp 443"
                .formatted(endpoint.address()));
      } else {
        cuts.add(
            ServiceEndpoints.ESSENTIAL.contains(service) ? Severity.BLOCKER : Severity.WARNING,
            List.of(AttributeRef.of(endpoint, GROUPS)),
            "the nodes of " + Phrases.quoted(group.name()),
            "unable to reach " + service,
            List.of(
                "private DNS sends every call in the VPC to "
                    + endpoint.address()
                    + ", past any NAT gateway",
                "no rule of "
                    + Phrases.list(own)
                    + " allows tcp 443 from the nodes"
                    + (some ? " in " + Phrases.list(leftOut) : "")),
            "allow tcp 443 from the VPC's CIDR blocks in the endpoint's security group");
      }
    }
  }
}
