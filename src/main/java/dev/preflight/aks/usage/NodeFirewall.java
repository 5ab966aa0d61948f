package dev.preflight.aks.usage;

import dev.preflight.aks.cluster.Values;
import dev.preflight.io.json.Value;
import dev.preflight.model.IpRange;
import dev.preflight.model.PacketFilter;
import dev.preflight.model.PacketFilter.Entry;
import dev.preflight.model.PacketFilter.Traffic;
import dev.preflight.model.usage.FilterCuts;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The network security group of a subnet that AKS nodes run in, against the traffic they need. */
record NodeFirewall(SubnetLinks links, Value profile, UsageGraph graph) {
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
    List<Resource> parts = new ArrayList<>(links.to("network_security_group", Side.values()));
    PacketFilter before = filter(Side.BEFORE, parts);
    PacketFilter after = filter(Side.AFTER, parts);
    Predicate<String> outside = "Internet"::equals;
    Predicate<String> nodes = takesIn(links.subnet().ranges());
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
                // A subnet's group also filters what goes out to the same links.subnet().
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
        !links.subnet().ranges().isEmpty()
            || after.entries().stream()
                .noneMatch(
                    it ->
                        it.allows()
                            && !it.peer().equals(ANY)
                            && IpRange.parse(it.peer()).isPresent());
    FilterCuts.add(
        graph,
        new Thing(links.subnet().name(), "", ""),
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
    return profile.get("pod_cidr").text().map(List::of).orElse(links.subnet().ranges());
  }

  /** Azure's own last rules let in the virtual network and nothing else, and let everything out. */
  PacketFilter filter(Side side, List<Resource> parts) {
    Optional<Resource> group = links.target("network_security_group", side);
    if (group.isEmpty()) {
      return PacketFilter.OPEN;
    }
    List<Entry> entries =
        new ArrayList<>(
            List.of(
                new Entry(65_000, true, true, "", 0, 65_535, NETWORK),
                new Entry(65_001, false, true, "", 0, 65_535, ANY)));
    links
        .entries(group.get(), "security_rule", "azurerm_network_security_rule", side, parts)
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
            && (sourcePorts.isEmpty()
                || sourcePorts.stream().anyMatch(NodeFirewall::takesInClients))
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
        || Stream.of(links.subnet().ranges(), podRanges())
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
