package dev.preflight.eks.network;

import dev.preflight.aws.vpc.SecurityGroupRule;
import dev.preflight.aws.vpc.SecurityGroups;
import dev.preflight.aws.vpc.SpecificRoutes;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.IpRange;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.usage.FilterCuts;
import dev.preflight.model.usage.Loss;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.model.usage.Use;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Routes and security group rules that go, other than those which nodes need to work: who else
 * talks to or with them.
 */
public record PeerCuts(EksAnalysis eks, UsageGraph graph) {
  /** SSH and RDP, which no workload is reached by. */
  private static final Set<Integer> ADMINISTRATION = Set.of(22, 3389);

  public void add() {
    if (eks.vpc().routingChanges()) {
      addRoutes();
    }
    if (SecurityGroups.changeIn(eks.plan())) {
      addRules();
    }
  }

  private void addRoutes() {
    SpecificRoutes routes = new SpecificRoutes(eks.plan());
    eks.vpc().subnets().stream()
        .flatMap(subnet -> routes.lost(subnet.before(), subnet.after()).stream())
        .filter(route -> isInUse(route.destination()))
        .forEach(
            route ->
                graph.doubt(
                    route.holder(),
                    "The cluster's subnets lose their route to %s, and preflight does not know who uses it."
                        .formatted(route.destination())));
  }

  /** Pods have IPv6 addresses only in an IPv6 cluster. */
  private boolean isInUse(String range) {
    return !range.contains(":") || eks.clusters().stream().anyMatch(EksCluster::isIpv6);
  }

  private void addRules() {
    Set<String> own = new HashSet<>();
    for (EksCluster cluster : eks.survivingClusters()) {
      ClusterHosts hosts = new ClusterHosts(cluster);
      for (NodeGroup group : cluster.model().groups()) {
        hosts.nodes(group, Side.BEFORE, Side.BEFORE).ifPresent(nodes -> own.addAll(nodes.groups()));
      }
    }
    Set<String> deleted =
        eks.plan().ofType("aws_security_group").stream()
            .filter(group -> group.action().destroys())
            .map(Side.BEFORE::key)
            .collect(Collectors.toSet());
    SecurityGroups after = new SecurityGroups(eks.plan(), Side.AFTER);
    new SecurityGroups(eks.plan(), Side.BEFORE)
        .rules()
        .forEach(
            (rule, holder) -> {
              if (isInUse(rule.peer())
                  && holder.action().changes()
                  && !deleted.contains(rule.group())
                  && after.in(List.of(rule.group())).keySet().stream()
                      .noneMatch(it -> covers(it, rule))) {
                addLost(rule, holder, own);
              }
            });
  }

  private void addLost(SecurityGroupRule rule, Resource holder, Set<String> ofNodes) {
    if (ofNodes.contains(rule.group())) {
      if (!rule.protocol().equals("other")
          && !(rule.from() == rule.to() && ADMINISTRATION.contains(rule.from()))) {
        graph.doubt(
            holder,
            "What nodes need still passes, and preflight does not know who else %s by %s."
                .formatted(rule.inbound() ? "comes in" : "goes out", rule.describe()));
      }
    } else if (rule.inbound() && ofNodes.contains(rule.peer())) {
      Thing thing =
          new Thing(
              "the rule for " + rule.describe() + " in " + rule.group(),
              "",
              holder.address().text());
      graph.lose(
          Loss.of(
                  thing,
                  "removes",
                  AttributeRef.block(holder.address()),
                  Cuts.fate(holder),
                  "keep the rule for as long as pods use what is behind it")
              .under(FilterCuts.RULE));
      graph.use(
          thing,
          Use.by(
              new Thing("the cluster's nodes", "", ""),
              Use.Stake.AT_RISK,
              "pods can no longer reach what is in that security group"));
    }
  }

  /** A peer that is yet to be made may be the old one's successor. */
  private static boolean covers(SecurityGroupRule kept, SecurityGroupRule lost) {
    boolean samePeer =
        kept.peer().equals(lost.peer())
            || kept.peer().equals("0.0.0.0/0")
            || IpRange.covers(List.of(kept.peer()), lost.peer())
            || !kept.peer().matches("(sg|pl)-.*|.*/\\d+");
    return kept.inbound() == lost.inbound()
        && samePeer
        && kept.opens(lost.protocol(), lost.from())
        && kept.opens(lost.protocol(), lost.to());
  }
}
