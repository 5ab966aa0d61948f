package dev.preflight.eks.network;

import dev.preflight.aws.vpc.Hosts;
import dev.preflight.aws.vpc.SecurityGroupRule;
import dev.preflight.aws.vpc.SecurityGroups;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What security groups let through between one node group's nodes, their control plane and the
 * world, on one side of the apply.
 *
 * @param ownGroup the security group that EKS made, whose stock rules no plan shows
 */
record Firewall(SecurityGroups rules, Optional<String> ownGroup, Hosts controlPlane, Hosts nodes) {

  /**
   * How one end treats a flow: the sender's outbound rules, or the receiver's inbound ones.
   *
   * @param grants the permissions that let it through
   * @param certain whether it is sure to be as {@code open} says
   * @param leftOut the other end's subnets to which it is closed, though it is open to the rest
   */
  record Gate(
      boolean open,
      boolean certain,
      Map<SecurityGroupRule, Resource> grants,
      List<String> leftOut) {}

  Gate gate(Flow flow, boolean inbound) {
    Hosts hosts = hosts(inbound ? flow.to() : flow.from());
    Flow.End other = inbound ? flow.from() : flow.to();
    Map<SecurityGroupRule, Resource> grants = rules.in(hosts.groups());
    grants
        .keySet()
        .removeIf(one -> one.inbound() != inbound || !one.opens(flow.protocol(), flow.port()));
    boolean anyPeer = !grants.isEmpty();
    grants.keySet().removeIf(one -> !mayBe(other, one.peer()));

    boolean stock =
        ownGroup
            .filter(hosts.groups()::contains)
            .filter(own -> !inbound || hosts(other).groups().contains(own))
            .isPresent();
    if (stock || (other == Flow.End.OUTSIDE && !grants.isEmpty())) {
      return new Gate(true, true, grants, List.of());
    }
    if (!grants.isEmpty()) {
      List<String> peers = grants.keySet().stream().map(SecurityGroupRule::peer).toList();
      return new Gate(
          true, peers.stream().anyMatch(hosts(other)::is), grants, hosts(other).leftOutBy(peers));
    }
    boolean allSeen =
        hosts.groups().stream()
            .allMatch(
                group -> rules.all().containsKey(group) || ownGroup.equals(Optional.of(group)));
    // Outbound rules that were narrowed, not removed, may lead to endpoints or a proxy.
    return new Gate(false, allSeen && !(other == Flow.End.OUTSIDE && anyPeer), grants, List.of());
  }

  /** Whether only CIDR blocks let the nodes through, and their subnets' ranges are not known. */
  boolean hangsOnUnknownSubnets(Flow flow, boolean inbound) {
    Gate gate = gate(flow, inbound);
    return (inbound ? flow.from() : flow.to()) == Flow.End.NODES
        && nodes.cidrs().isEmpty()
        && gate.open
        && !gate.certain
        && gate.grants.keySet().stream().allMatch(rule -> rule.peer().contains("/"));
  }

  private boolean mayBe(Flow.End end, String peer) {
    if (end == Flow.End.OUTSIDE) {
      return peer.equals("0.0.0.0/0");
    }
    Hosts hosts = hosts(end);
    return hosts.mayBe(peer) || (hosts.groups().isEmpty() && peer.startsWith("sg-"));
  }

  private Hosts hosts(Flow.End end) {
    return end == Flow.End.CONTROL_PLANE ? controlPlane : nodes;
  }
}
