package dev.preflight.aws.client;

import static dev.preflight.aws.client.Calls.all;
import static dev.preflight.aws.client.Calls.orEmpty;
import static dev.preflight.aws.client.Calls.required;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.fact.Fact;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import software.amazon.awssdk.services.ec2.model.Filter;
import software.amazon.awssdk.services.ec2.model.NetworkInterface;
import software.amazon.awssdk.services.ec2.model.Route;
import software.amazon.awssdk.services.ec2.model.RouteTable;
import software.amazon.awssdk.services.ec2.model.Subnet;
import software.amazon.awssdk.services.ec2.model.SubnetCidrReservation;

/** Subnets, what occupies them, and route tables. */
record NetworkReads(Reading reading) implements Reads {
  private static final int FILTER_VALUES = 200;
  private static final int PAGE = 1000;

  void plan() {
    Set<String> inDetail = new TreeSet<>(reading.asked(AwsTopic.INTERFACES));
    inDetail.addAll(reading.asked(AwsTopic.RESERVATIONS));
    Set<String> ids = new TreeSet<>(reading.asked(AwsTopic.SUBNET));
    ids.addAll(inDetail);
    if (!ids.isEmpty()) {
      reading.add(() -> readVpcsOf(ids, inDetail));
    }
    reading.answerEach(AwsTopic.ROUTE_TABLES, this::routeTables);
  }

  private void readVpcsOf(Set<String> ids, Set<String> inDetail) {
    Fact<List<Ec2.Subnet>> found =
        Calls.attempt(
            () ->
                subnets(
                    "vpc-id",
                    subnets("subnet-id", ids).stream().map(Ec2.Subnet::vpcId).distinct().toList()));
    List<Ec2.Subnet> subnets = found.known().stream().flatMap(List::stream).toList();
    for (String id : ids) {
      if (subnets.stream().noneMatch(subnet -> subnet.id().equals(id))) {
        reading.put(AwsTopic.SUBNET, id, found.flatMap(all -> Fact.absent()));
        reading.put(AwsTopic.INTERFACES, id, found.flatMap(all -> Fact.absent()));
        reading.put(AwsTopic.RESERVATIONS, id, found.flatMap(all -> Fact.absent()));
      }
    }
    subnets.forEach(subnet -> reading.put(AwsTopic.SUBNET, subnet.id(), Fact.of(subnet)));
    subnets.stream()
        .collect(groupingBy(Ec2.Subnet::vpcId, TreeMap::new, mapping(Ec2.Subnet::id, toList())))
        .forEach(
            (vpc, members) -> {
              if (members.stream().anyMatch(inDetail::contains)) {
                readUse(vpc, members);
              }
            });
  }

  // Filters, because one id that no longer exists would fail a request by ids.
  private List<Ec2.Subnet> subnets(String filter, Collection<String> values) {
    List<String> all = List.copyOf(values);
    List<Ec2.Subnet> subnets = new ArrayList<>();
    for (int from = 0; from < all.size(); from += FILTER_VALUES) {
      Filter some = filter(filter, all.subList(from, Math.min(all.size(), from + FILTER_VALUES)));
      subnets.addAll(
          all(ec2().describeSubnetsPaginator(r -> r.filters(some).maxResults(PAGE)).subnets())
              .map(NetworkReads::subnet)
              .toList());
    }
    return subnets;
  }

  private static Ec2.Subnet subnet(Subnet subnet) {
    SortedMap<String, String> tags = new TreeMap<>();
    subnet.tags().forEach(tag -> tags.put(required(tag.key()), orEmpty(tag.value())));
    return new Ec2.Subnet(
        required(subnet.subnetId()),
        required(subnet.vpcId()),
        required(subnet.availabilityZone()),
        Optional.ofNullable(subnet.cidrBlock()),
        required(subnet.availableIpAddressCount()),
        tags);
  }

  private void readUse(String vpc, List<String> subnets) {
    Fact<Map<String, List<Ec2.NetworkInterface>>> bySubnet = Calls.attempt(() -> interfaces(vpc));
    for (String id : subnets) {
      reading.put(AwsTopic.INTERFACES, id, bySubnet.map(all -> all.getOrDefault(id, List.of())));
    }
    reading
        .details()
        .forEach(subnets, id -> reading.answer(AwsTopic.RESERVATIONS, id, () -> reserved(id)));
  }

  private Map<String, List<Ec2.NetworkInterface>> interfaces(String vpc) {
    Filter inVpc = filter("vpc-id", List.of(vpc));
    return all(ec2()
            .describeNetworkInterfacesPaginator(r -> r.filters(inVpc).maxResults(PAGE))
            .networkInterfaces())
        .map(eni -> Map.entry(required(eni.subnetId()), networkInterface(eni)))
        .sorted(Comparator.comparing(entry -> entry.getValue().id()))
        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
  }

  private static Ec2.NetworkInterface networkInterface(NetworkInterface eni) {
    return new Ec2.NetworkInterface(
        required(eni.networkInterfaceId()),
        Optional.ofNullable(eni.attachment()).map(attachment -> attachment.instanceId()),
        Stream.concat(
                Stream.of(eni.privateIpAddress()),
                eni.privateIpAddresses().stream().map(address -> address.privateIpAddress()))
            .filter(Objects::nonNull)
            .distinct()
            .toList(),
        eni.ipv4Prefixes().stream().map(prefix -> required(prefix.ipv4Prefix())).toList());
  }

  // The SDK has no paginator for this call.
  private List<Ec2.CidrReservation> reserved(String subnet) {
    var page = ec2().getSubnetCidrReservations(r -> r.subnetId(subnet));
    var all = new ArrayList<>(page.subnetIpv4CidrReservations());
    while (!orEmpty(page.nextToken()).isEmpty()) {
      String token = page.nextToken();
      page = ec2().getSubnetCidrReservations(r -> r.subnetId(subnet).nextToken(token));
      all.addAll(page.subnetIpv4CidrReservations());
    }
    return all.stream().map(NetworkReads::reservation).toList();
  }

  private static Ec2.CidrReservation reservation(SubnetCidrReservation one) {
    return new Ec2.CidrReservation(required(one.cidr()), required(one.reservationTypeAsString()));
  }

  private List<Ec2.RouteTable> routeTables(String vpc) {
    Filter inVpc = filter("vpc-id", List.of(vpc));
    return all(ec2().describeRouteTablesPaginator(r -> r.filters(inVpc)).routeTables())
        .map(NetworkReads::routeTable)
        .sorted(Comparator.comparing(Ec2.RouteTable::id))
        .toList();
  }

  private static Ec2.RouteTable routeTable(RouteTable table) {
    return new Ec2.RouteTable(
        required(table.routeTableId()),
        table.associations().stream().anyMatch(link -> Boolean.TRUE.equals(link.main())),
        table.associations().stream()
            .map(link -> link.subnetId())
            .filter(Objects::nonNull)
            .sorted()
            .toList(),
        table.routes().stream().map(NetworkReads::route).toList());
  }

  private static Ec2.Route route(Route route) {
    return new Ec2.Route(
        first(
            route.destinationCidrBlock(),
            route.destinationIpv6CidrBlock(),
            route.destinationPrefixListId()),
        first(
            route.natGatewayId(),
            route.gatewayId(),
            route.transitGatewayId(),
            route.egressOnlyInternetGatewayId(),
            route.vpcPeeringConnectionId(),
            route.networkInterfaceId(),
            route.instanceId(),
            route.localGatewayId(),
            route.carrierGatewayId(),
            route.coreNetworkArn()),
        !"blackhole".equals(route.stateAsString()));
  }

  private static String first(String... fields) {
    return Stream.of(fields).filter(Objects::nonNull).findFirst().orElse("");
  }

  private static Filter filter(String name, Collection<String> values) {
    return Filter.builder().name(name).values(values).build();
  }
}
