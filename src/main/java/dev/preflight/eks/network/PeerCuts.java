package dev.preflight.eks.network;

import dev.preflight.aws.vpc.SecurityGroupRule;
import dev.preflight.aws.vpc.SecurityGroups;
import dev.preflight.aws.vpc.SpecificRoutes;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.usage.FilterCuts;
import dev.preflight.model.usage.Loss;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.model.usage.Use;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Routes and security group rules that go, other than those which nodes need to work: who else
 * talks to or with them.
 */
public record PeerCuts(EksAnalysis eks, UsageGraph graph) {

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
    Set<String> ofNodes = new HashSet<>();
    Set<String> ofControlPlane = new HashSet<>();
    for (EksCluster cluster : eks.survivingClusters()) {
      ClusterHosts hosts = new ClusterHosts(cluster);
      ofControlPlane.addAll(hosts.controlPlane(Side.BEFORE).groups());
      for (NodeGroup group : cluster.model().groups()) {
        hosts
            .nodes(group, Side.BEFORE, Side.BEFORE)
            .ifPresent(nodes -> ofNodes.addAll(nodes.groups()));
      }
    }
    Map<SecurityGroupRule, Resource> lost = SecurityGroups.lost(eks.plan());
    lost.keySet().removeIf(rule -> !isInUse(rule.peer()));
    // Between the control plane and the nodes, all that passes is known.
    lost.keySet()
        .removeIf(
            rule ->
                ofControlPlane.contains(rule.group())
                    && !ofNodes.contains(rule.group())
                    && (!rule.inbound() || ofNodes.contains(rule.peer())));
    lost.forEach((rule, holder) -> addLost(rule, holder, ofNodes, ofControlPlane));
  }

  private void addLost(
      SecurityGroupRule rule, Resource holder, Set<String> ofNodes, Set<String> ofControlPlane) {
    if (ofNodes.contains(rule.group()) || ofControlPlane.contains(rule.group())) {
      if (!rule.isForAdministration()) {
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
}
