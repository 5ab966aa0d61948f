package dev.preflight.aks.usage;

import dev.preflight.aks.cluster.AksSubnet;
import dev.preflight.aks.cluster.Values;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.IpRange;
import dev.preflight.model.PacketFilter;
import dev.preflight.model.PacketFilter.Entry;
import dev.preflight.model.PacketFilter.Traffic;
import dev.preflight.model.usage.FilterCuts;
import dev.preflight.model.usage.Loss;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.model.usage.Use;
import dev.preflight.model.usage.Use.Stake;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A subnet that AKS nodes run in, with its route table, NAT gateway and network security group.
 *
 * @param profile the cluster's {@code network_profile}; absent when it is in another root
 */
record NodeNetwork(Plan plan, AksSubnet subnet, Value profile, UsageGraph graph) {
  private static final String ANY = "0.0.0.0/0";
  private static final String NETWORK = "VirtualNetwork";

  /** The peer of a rule that may or may not be about the nodes' traffic. */
  private static final String UNPROVEN = "unproven ";

  private record Ports(int first, int last) {
    /** What is no number is "*", or is not known until apply. */
    static Ports of(String range) {
      List<Integer> ends =
          Stream.of(range.split("-"))
              .flatMap(it -> new Value.Text(it, false).integer().stream())
              .toList();
      return ends.isEmpty()
          ? new Ports(0, 65_535)
          : new Ports(ends.get(0), ends.get(ends.size() - 1));
    }
  }

  void add() {
    for (Resource link : links("nat_gateway", Side.BEFORE)) {
      if (link.action().destroys()) {
        cut(
            link,
            "the NAT gateway",
            isOutbound("userAssignedNATGateway"),
            "nodes lose their way to the API server, registries and Azure");
      }
    }
    addRoutes();
    addSecurityGroup();
  }

  /** For a subnet that holds only pods, whose traffic is not known. */
  void doubt() {
    List<Resource> parts = new ArrayList<>(links("network_security_group", Side.values()));
    if (!filter(Side.BEFORE, parts).narrowsTo(filter(Side.AFTER, parts))) {
      parts.clear();
    }
    parts.addAll(links("nat_gateway", Side.BEFORE));
    parts.addAll(links("route_table", Side.values()));
    linked("route_table", Side.AFTER)
        .ifPresent(table -> entries(table, "route", "azurerm_route", Side.AFTER, parts));
    parts.stream()
        .filter(
            it ->
                it.action().changes()
                    && !it.before().changedFields(it.after()).equals(List.of("tags")))
        .forEach(
            it -> graph.doubt(it, "preflight does not work out what this does to the pod subnet."));
  }

  private void addSecurityGroup() {
    List<Resource> parts = new ArrayList<>(links("network_security_group", Side.values()));
    PacketFilter before = filter(Side.BEFORE, parts);
    PacketFilter after = filter(Side.AFTER, parts);
    Predicate<String> outside = "Internet"::equals;
    Predicate<String> nodes = takesIn(subnet.ranges());
    Predicate<String> pods = takesIn(podRanges());
    List<Traffic> needed =
        new ArrayList<>(
            List.of(
                new Traffic(
                    false,
                    "tcp",
                    443,
                    outside,
                    "nodes cannot reach the API server, registries and Azure on tcp 443"),
                new Traffic(
                    true,
                    "tcp",
                    10250,
                    nodes,
                    "nodes cannot reach one another's kubelets on tcp 10250"),
                new Traffic(true, "udp", 53, pods, "pods cannot reach cluster DNS on other nodes"),
                // A subnet's group also filters what goes out to the same subnet.
                new Traffic(
                    false, "tcp", 10250, nodes, "nodes cannot send to one another on tcp 10250"),
                new Traffic(
                    false, "udp", 53, pods, "pods cannot send DNS queries to other nodes")));
    // A group that lets in only its virtual network has no clients outside to lose.
    Traffic clients =
        new Traffic(
            true, "tcp", 443, outside, "clients cannot reach LoadBalancer Services on tcp 443");
    List<Entry> forOthers =
        before.entries().stream()
            .filter(it -> !it.peer().equals(NETWORK) && !it.peer().equals("AzureLoadBalancer"))
            .toList();
    if (new PacketFilter(forOthers, before.allowsTheRest()).decide(clients)
        != PacketFilter.Passes.NONE) {
      needed.add(clients);
    }
    // Without the subnet's ranges, any range that is let in may be its own.
    boolean proved =
        !subnet.ranges().isEmpty()
            || after.entries().stream()
                .noneMatch(
                    it ->
                        it.allows()
                            && !it.peer().equals(ANY)
                            && IpRange.parse(it.peer()).isPresent());
    FilterCuts.add(
        graph,
        new Thing(subnet.name(), "", ""),
        parts.stream().filter(it -> it.action().changes()).distinct().toList(),
        before,
        after,
        needed,
        proved);
  }

  private static Predicate<String> takesIn(List<String> ranges) {
    return peer ->
        peer.equals(NETWORK)
            || (!ranges.isEmpty()
                && ranges.stream().allMatch(range -> IpRange.covers(List.of(peer), range)));
  }

  private List<String> podRanges() {
    return profile.get("pod_cidr").text().map(List::of).orElse(subnet.ranges());
  }

  private boolean isOutbound(String type) {
    return profile.get("outbound_type").texts().contains(type);
  }

  /** The associations that the subnet has on any of these sides. */
  private List<Resource> links(String to, Side... sides) {
    return plan.ofType("azurerm_subnet_" + to + "_association").stream()
        .filter(link -> Stream.of(sides).anyMatch(side -> isOfSubnet(link, side)))
        .toList();
  }

  private boolean isOfSubnet(Resource link, Side side) {
    Value id = side.of(link).get("subnet_id");
    return Values.is(id.isUnknown() ? link.before().get("subnet_id") : id, subnet.id());
  }

  /**
   * What the subnet is associated with on one side, and the separate resources that are its
   * entries.
   */
  private Optional<Resource> linked(String to, Side side) {
    return links(to, side).stream()
        .flatMap(link -> side.link(plan, link, to + "_id", "azurerm_" + to).stream())
        .flatMap(
            key ->
                side.all(plan, "azurerm_" + to).stream()
                    .filter(it -> side.key(it).equalsIgnoreCase(key)))
        .findFirst();
  }

  /**
   * By name. A parent's state lists the entries of separate resources too, and keeps them in the
   * plan.
   */
  private Map<String, Value> entries(
      Resource parent, String block, String type, Side side, List<Resource> parts) {
    Map<String, Value> entries = new TreeMap<>();
    side.of(parent).get(block).items().forEach(it -> entries.put(it.get("name").shown(), it));
    String link = parent.type().substring("azurerm_".length()) + "_name";
    parts.add(parent);
    for (Resource one : plan.ofType(type)) {
      if (!one.latest(link).differsFrom(parent.latest("name"))
          && !one.latest("resource_group_name").differsFrom(parent.latest("resource_group_name"))) {
        parts.add(one);
        entries.remove(one.before().get("name").shown());
        Value entry = side.of(one);
        if (entry != Value.ABSENT) {
          entries.put(entry.get("name").shown(), entry);
        }
      }
    }
    return entries;
  }

  private void addRoutes() {
    boolean kubenet = profile.get("network_plugin").texts().contains("kubenet");
    boolean routed = isOutbound("userDefinedRouting");
    for (Resource link : links("route_table", Side.BEFORE)) {
      if (link.action().destroys() || link.changes("route_table_id")) {
        cut(
            link,
            "the route table",
            kubenet || (routed && !isOfSubnet(link, Side.AFTER)),
            kubenet
                ? "pods on different nodes cannot reach each other"
                    + (routed ? ", and nodes lose their default route" : "")
                : "nodes lose its routes");
        return;
      }
    }
    List<Resource> parts = new ArrayList<>(links("route_table", Side.values()));
    Function<Side, Map<String, Value>> byPrefix =
        side ->
            linked("route_table", side).stream()
                .flatMap(
                    table ->
                        entries(table, "route", "azurerm_route", side, parts).values().stream())
                .collect(
                    Collectors.toMap(
                        it -> it.get("address_prefix").shown(),
                        it -> it,
                        (first, next) -> first,
                        TreeMap::new));
    Map<String, Value> before = byPrefix.apply(Side.BEFORE);
    Map<String, Value> after = byPrefix.apply(Side.AFTER);
    for (String prefix :
        Stream.concat(before.keySet().stream(), Stream.of(ANY)).distinct().toList()) {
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
      if (kubenet && IpRange.covers(profile.get("pod_cidr").texts(), prefix)) {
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
    Thing thing = new Thing(what + " of " + subnet.name(), "", cause.address().text());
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

  /** Azure's own last rules let in the virtual network and nothing else, and let everything out. */
  private PacketFilter filter(Side side, List<Resource> parts) {
    Optional<Resource> group = linked("network_security_group", side);
    if (group.isEmpty()) {
      return PacketFilter.OPEN;
    }
    List<Entry> entries =
        new ArrayList<>(
            List.of(
                new Entry(65_000, true, true, "", 0, 65_535, NETWORK),
                new Entry(65_001, false, true, "", 0, 65_535, ANY)));
    entries(group.get(), "security_rule", "azurerm_network_security_rule", side, parts)
        .values()
        .forEach(rule -> addRule(rule, entries));
    return new PacketFilter(entries, false);
  }

  private void addRule(Value rule, List<Entry> entries) {
    boolean inbound = Values.is(rule.get("direction"), "Inbound");
    boolean allows = Values.is(rule.get("access"), "Allow");
    String protocol =
        rule.get("protocol").text().orElse("").toLowerCase(Locale.ROOT).replace("*", "");
    List<String> ports = both(rule, "destination_port_range", "s");
    List<String> own = addresses(rule, inbound ? "destination" : "source");
    List<String> sourcePorts = both(rule, "source_port_range", "s");
    boolean proven =
        !ports.contains(UNPROVEN)
            && (sourcePorts.isEmpty() || sourcePorts.stream().anyMatch(NodeNetwork::takesInClients))
            && own.stream().anyMatch(address -> isOfCluster(address, allows));
    for (String address : addresses(rule, inbound ? "source" : "destination")) {
      String peer = proven ? address : UNPROVEN + address + own + sourcePorts;
      for (String range : ports) {
        Ports to = Ports.of(range);
        entries.add(
            new Entry(
                rule.get("priority").integer().orElse(0),
                inbound,
                allows,
                protocol,
                to.first(),
                to.last(),
                peer));
      }
    }
  }

  /** Linux sends from ports 32768 to 60999. */
  private static boolean takesInClients(String range) {
    Ports ports = Ports.of(range);
    return !range.equals(UNPROVEN) && ports.first() <= 32_768 && ports.last() >= 60_999;
  }

  /**
   * A deny harms with part of a range, and an allow has to take in all of it. A public IP address
   * may be that of a load balancer.
   */
  private boolean isOfCluster(String address, boolean allows) {
    Optional<IpRange> block = IpRange.parse(address);
    if (block.isEmpty()) {
      return address.equals(NETWORK);
    }
    return !IpRange.covers(IpRange.PRIVATE, address)
        || Stream.of(subnet.ranges(), podRanges())
            .flatMap(ranges -> IpRange.parseAll(ranges).stream())
            .anyMatch(allows ? block.get()::contains : block.get()::overlaps);
  }

  /** One end of a rule: blocks, service tags, or application security groups. */
  private static List<String> addresses(Value rule, String end) {
    return Stream.concat(
            both(rule, end + "_address_prefix", "es").stream(),
            entriesOf(rule.get(end + "_application_security_group_ids")))
        .map(it -> it.equals("*") ? ANY : it)
        .toList();
  }

  private static List<String> both(Value rule, String one, String plural) {
    return Stream.of(one, one + plural).flatMap(it -> entriesOf(rule.get(it))).toList();
  }

  private static Stream<String> entriesOf(Value list) {
    return Stream.concat(
        list.texts().stream(), list.hasUnknown() ? Stream.of(UNPROVEN) : Stream.empty());
  }
}
