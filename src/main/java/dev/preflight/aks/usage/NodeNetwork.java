package dev.preflight.aks.usage;

import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.IpRange;
import dev.preflight.model.usage.FilterCuts;
import dev.preflight.model.usage.Loss;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.model.usage.Use;
import dev.preflight.model.usage.Use.Stake;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A subnet that AKS nodes run in, with its route table, NAT gateway and network security group.
 *
 * @param profile the cluster's {@code network_profile}; absent when it is in another root
 */
record NodeNetwork(SubnetLinks links, Value profile, UsageGraph graph) {
  private static final String ANY = "0.0.0.0/0";

  void add() {
    for (Resource link : links.to("nat_gateway", Side.BEFORE)) {
      if (link.action().destroys()) {
        cut(
            link,
            "the NAT gateway",
            isOutbound("userAssignedNATGateway"),
            "nodes lose their way to the API server, registries and Azure");
      }
    }
    addRoutes();
    new NodeFirewall(links, profile, graph).add();
  }

  /** For a subnet that holds only pods, whose traffic is not known. */
  void doubt() {
    List<Resource> parts = new ArrayList<>(links.to("network_security_group", Side.values()));
    NodeFirewall firewall = new NodeFirewall(links, profile, graph);
    if (!firewall.filter(Side.BEFORE, parts).narrowsTo(firewall.filter(Side.AFTER, parts))) {
      parts.clear();
    }
    parts.addAll(links.to("nat_gateway", Side.BEFORE));
    parts.addAll(links.to("route_table", Side.values()));
    links
        .target("route_table", Side.AFTER)
        .ifPresent(table -> links.entries(table, "route", "azurerm_route", Side.AFTER, parts));
    parts.stream()
        .filter(
            it ->
                it.action().changes()
                    && !it.before().changedFields(it.after()).equals(List.of("tags")))
        .forEach(
            it -> graph.doubt(it, "preflight does not work out what this does to the pod subnet."));
  }

  private boolean isOutbound(String type) {
    return profile.get("outbound_type").texts().contains(type);
  }

  private void addRoutes() {
    boolean kubenet = profile.get("network_plugin").texts().contains("kubenet");
    boolean routed = isOutbound("userDefinedRouting");
    for (Resource link : links.to("route_table", Side.BEFORE)) {
      if (link.action().destroys() || link.changes("route_table_id")) {
        cut(
            link,
            "the route table",
            kubenet || (routed && !links.isOfSubnet(link, Side.AFTER)),
            kubenet
                ? "pods on different nodes cannot reach each other"
                    + (routed ? ", and nodes lose their default route" : "")
                : "nodes lose its routes");
        return;
      }
    }
    List<Resource> parts = new ArrayList<>(links.to("route_table", Side.values()));
    Function<Side, Map<String, Value>> byPrefix =
        side ->
            links.target("route_table", side).stream()
                .flatMap(
                    table ->
                        links
                            .entries(table, "route", "azurerm_route", side, parts)
                            .values()
                            .stream())
                .collect(
                    Collectors.toMap(
                        it -> it.get("address_prefix").shown(),
                        it -> it,
                        (first, next) -> first,
                        TreeMap::new));
    Map<String, Value> before = byPrefix.apply(Side.BEFORE);
    Map<String, Value> after = byPrefix.apply(Side.AFTER);
    for (String prefix :
        Stream.concat(before.keySet().stream(), after.keySet().stream()).distinct().toList()) {
      Value old = before.getOrDefault(prefix, Value.ABSENT);
      Value next = after.getOrDefault(prefix, Value.ABSENT);
      boolean gone = next == Value.ABSENT || next.get("next_hop_type").texts().contains("None");
      Optional<Resource> cause =
          parts.stream()
              .filter(
                  it ->
                      it.action().changes() && it.latest("address_prefix").texts().contains(prefix))
              .findFirst()
              .or(
                  () ->
                      parts.stream()
                          .filter(it -> it.changes("route") || it.action().creates())
                          .findFirst());
      if (cause.isEmpty()
          || Stream.of("next_hop_type", "next_hop_in_ip_address")
              .noneMatch(it -> old.get(it).differsFrom(next.get(it)))) {
        continue;
      }
      if (old == Value.ABSENT && !prefix.equals(ANY)) {
        // It overrides the routes of Azure, peerings and BGP, which no plan shows.
        graph.doubt(cause.get(), "preflight does not know who sends to " + prefix + ", or how.");
      } else if (kubenet && IpRange.covers(profile.get("pod_cidr").texts(), prefix)) {
        cut(
            cause.get(),
            "the pod routes",
            true,
            "pods on different nodes cannot reach each other until the cloud controller writes them again");
      } else if (prefix.equals(ANY)) {
        cut(
            cause.get(),
            "the default route",
            gone && (routed || next != Value.ABSENT),
            "nodes and load balancers' answers no longer go out the way that they do now");
      } else {
        cut(
            cause.get(),
            "the route to " + prefix,
            false,
            "pods no longer reach that range the way that they do now");
      }
    }
  }

  private void cut(Resource cause, String what, boolean certain, String effect) {
    Thing thing = new Thing(what + " of " + links.subnet().name(), "", cause.address().text());
    String fix =
        cause.changes("route")
            ? "declare each route as an azurerm_route of its own, and take the route blocks out of the table, so that Terraform leaves other routes alone"
            : "keep it, or give the subnet its successor in an earlier apply";
    graph.lose(
        (cause.action().destroys()
                ? Loss.ofDestroyed(thing, cause, fix)
                : Loss.of(
                    thing,
                    "changes",
                    AttributeRef.of(cause, cause.changes("route") ? "route" : ""),
                    cause.address() + " changes",
                    fix))
            .under(FilterCuts.RULE));
    graph.use(thing, Use.by(Thing.NOBODY, certain ? Stake.BREAKS : Stake.AT_RISK, effect));
  }
}
