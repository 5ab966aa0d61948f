package dev.preflight.aws.vpc;

import dev.preflight.aws.Ec2;
import dev.preflight.io.json.Value;
import dev.preflight.terraform.References;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The default route of each route table, whether it is written inline or as an aws_route. */
final class DefaultRoutes {
  static final Set<String> EVERYWHERE = Set.of("0.0.0.0/0", "0.0.0.0/1");

  /** Each attribute that can name a target, and the type of what it names. */
  static final List<Map.Entry<String, String>> TARGETS =
      List.of(
          Map.entry("nat_gateway_id", "aws_nat_gateway"),
          Map.entry("gateway_id", "aws_internet_gateway"),
          Map.entry("transit_gateway_id", "aws_ec2_transit_gateway"),
          Map.entry("vpc_endpoint_id", "aws_vpc_endpoint"),
          Map.entry("core_network_arn", "aws_networkmanager_core_network"),
          Map.entry("vpc_peering_connection_id", "aws_vpc_peering_connection"),
          Map.entry("local_gateway_id", ""),
          Map.entry("carrier_gateway_id", "aws_ec2_carrier_gateway"),
          Map.entry("network_interface_id", "aws_network_interface"));

  /** {@code owners} are the resources that define it. */
  record Route(String target, String targetType, List<Resource> owners) {}

  private final Map<String, Route> byTable = new HashMap<>();
  private final Set<String> removed = new HashSet<>();
  private boolean unplaced;

  DefaultRoutes(Plan plan, Side side, Map<String, Resource> tables) {
    tables.forEach(
        (key, table) -> inline(plan, side, table).ifPresent(route -> byTable.put(key, route)));
    List<Resource> standalone = plan.ofType("aws_route");
    if (side == Side.AFTER) {
      standalone.stream()
          .filter(route -> route.action().changes())
          .forEach(route -> withdraw(route, tables));
    }
    for (Resource route : standalone) {
      if (isDefault(side.of(route).get("destination_cidr_block"))) {
        String table =
            side.link(plan, route, "route_table_id", "aws_route_table").orElse(Side.UNRESOLVED);
        unplaced |= table.equals(Side.UNRESOLVED);
        target(plan, route, side.of(route), "").ifPresent(found -> byTable.put(table, found));
      }
    }
  }

  static Optional<Route> of(Ec2.RouteTable live) {
    return live.routes().stream()
        .filter(route -> route.active() && route.destination().equals("0.0.0.0/0"))
        .findFirst()
        .map(route -> new Route(route.target(), typeOf(route.target(), ""), List.of()));
  }

  /** An id says more than its attribute: gateway_id also takes NAT and VPN gateways. */
  private static String typeOf(String id, String otherwise) {
    return switch (id.split("-", -1)[0]) {
      case "nat" -> "aws_nat_gateway";
      case "igw" -> "aws_internet_gateway";
      case "vgw" -> "aws_vpn_gateway";
      default -> otherwise;
    };
  }

  Optional<Route> of(String table) {
    return Optional.ofNullable(byTable.get(table));
  }

  /** Whether the plan takes this table's default route away, even if it does not hold the table. */
  boolean isWithdrawn(String table) {
    return removed.contains(table);
  }

  /** Whether some default route goes into a new table that could not be singled out. */
  boolean hasUnplaced() {
    return unplaced;
  }

  /** A table's state lists the routes of aws_route resources too, and keeps them in the plan. */
  private void withdraw(Resource route, Map<String, Resource> tables) {
    if (isDefault(route.before().get("destination_cidr_block"))) {
      String key = route.before().get("route_table_id").text().orElse("");
      Resource table = tables.get(key);
      if (table == null || !table.changes("route")) {
        byTable.remove(key);
        removed.add(key);
      }
    }
  }

  private Optional<Route> inline(Plan plan, Side side, Resource table) {
    Value routes = side.of(table).get("route");
    if (routes.isUnknown()
        && (table.existsBefore()
            || plan.configuration().expression(table.address(), "route") != Value.ABSENT)) {
      return Optional.of(new Route(Side.UNRESOLVED, "", List.of(table)));
    }
    List<Value> items =
        routes.isUnknown()
            ? List.of()
            : Stream.concat(routes.items().stream(), side.of(table).get("routes").items().stream())
                .toList();
    return items.stream()
        .filter(route -> isDefault(route.get("cidr_block")))
        .flatMap(route -> target(plan, table, route, "route").stream())
        .findFirst();
  }

  /** A known target wins: on a new aws_route, network_interface_id is unknown even when unused. */
  private static Optional<Route> target(Plan plan, Resource owner, Value route, String block) {
    for (Map.Entry<String, String> target : TARGETS) {
      Optional<String> id = route.get(target.getKey()).text();
      if (id.isPresent()) {
        return Optional.of(
            new Route(id.get(), typeOf(id.get(), target.getValue()), List.of(owner)));
      }
    }
    return TARGETS.stream()
        .filter(target -> route.get(target.getKey()).isUnknown())
        .findFirst()
        .map(
            target ->
                new Route(
                    References.newObject(
                        plan, owner, block.isEmpty() ? target.getKey() : block, target.getValue()),
                    target.getValue(),
                    List.of(owner)));
  }

  private static boolean isDefault(Value destination) {
    return destination.text().filter(EVERYWHERE::contains).isPresent();
  }
}
