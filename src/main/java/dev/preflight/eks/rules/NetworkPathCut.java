package dev.preflight.eks.rules;

import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.network.Cuts;
import dev.preflight.eks.network.EndpointCuts;
import dev.preflight.eks.network.FirewallCuts;
import dev.preflight.eks.network.RouteCuts;
import dev.preflight.eks.network.ServiceEndpointCuts;
import dev.preflight.eks.network.VpcAnalysis;
import dev.preflight.fact.Needs;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import java.util.List;

/** A route, gateway, endpoint or security group rule that nodes need goes away. */
public final class NetworkPathCut implements Rule<EksAnalysis> {
  @Override
  public String id() {
    return "network-path-cut";
  }

  @Override
  public Needs needs(EksAnalysis planOnly) {
    VpcAnalysis vpc = planOnly.vpc();
    if (!vpc.routingChanges() && !vpc.firewallChanges()) {
      return Needs.NONE;
    }
    return Needs.of(planOnly.survivingClusters().stream().map(EksCluster::query).toList())
        .merge(Needs.of(vpc.routingChanges() ? vpc.queries() : List.of()));
  }

  @Override
  public void check(EksAnalysis eks, Findings out) {
    Cuts cuts = new Cuts();
    if (eks.vpc().routingChanges()) {
      new RouteCuts(eks, cuts).find(out);
      new ServiceEndpointCuts(eks, cuts).find(out);
      eks.survivingClusters().forEach(one -> new EndpointCuts(one, cuts).find(eks.vpc(), out));
    }
    if (eks.vpc().firewallChanges()) {
      new FirewallCuts(eks, cuts).find(out);
    }
    eks.survivingClusters().stream()
        .filter(cluster -> cluster.model().groups().stream().anyMatch(it -> it.before().isEmpty()))
        .forEach(cluster -> new FirewallCuts(eks, cuts).findForNewGroups(cluster, out));
    cuts.report(out);
  }
}
