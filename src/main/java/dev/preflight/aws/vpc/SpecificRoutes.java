package dev.preflight.aws.vpc;

import dev.preflight.io.json.Value;
import dev.preflight.model.IpRange;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A subnet's routes to particular ranges, such as a peered VPC's, on both sides of the apply. */
public final class SpecificRoutes {
  private static final String[] TABLES = {"aws_route_table", "aws_default_route_table"};
  private static final List<String> DESTINATIONS =
      List.of(
          "cidr_block",
          "ipv6_cidr_block",
          "destination_cidr_block",
          "destination_ipv6_cidr_block",
          "destination_prefix_list_id");

  /** {@code target} is empty while it is not known. */
  public record Route(String destination, Optional<String> target, Resource holder) {
    /** The longest prefix wins, so a new route takes its range out of a wider one. */
    private boolean divertsFrom(Route wider) {
      return !target.equals(wider.target)
          && !destination.equals(wider.destination)
          && IpRange.covers(List.of(wider.destination), destination);
    }

    private boolean serves(Route lost) {
      return (target.isEmpty() || target.equals(lost.target))
          && (destination.equals(lost.destination)
              || IpRange.covers(List.of(destination), lost.destination));
    }
  }

  private final Plan plan;

  public SpecificRoutes(Plan plan) {
    this.plan = plan;
  }

  /** Those that lead elsewhere or nowhere afterwards, each with the change that does it. */
  public List<Route> lost(Egress before, Egress after) {
    List<Route> were = along(before, Side.BEFORE);
    List<Route> kept = along(after, Side.AFTER);
    List<Route> specific =
        were.stream().filter(it -> !DefaultRoutes.EVERYWHERE.contains(it.destination)).toList();
    Stream<Route> gone =
        specific.stream().filter(old -> kept.stream().noneMatch(it -> it.serves(old)));
    Stream<Route> diverted =
        kept.stream()
            .filter(it -> were.stream().noneMatch(old -> old.destination.equals(it.destination)))
            .filter(it -> specific.stream().anyMatch(it::divertsFrom) || isInsideVpc(it, after));
    Stream<Route> behindNat = before.isOpen() ? divertedBehindNat(after) : Stream.empty();
    return Stream.of(gone, diverted, behindNat)
        .flatMap(routes -> routes)
        .flatMap(
            old ->
                Stream.of(List.of(old.holder), before.hops(), after.hops())
                    .flatMap(List::stream)
                    .filter(it -> it.action().changes())
                    .limit(1)
                    .map(cause -> new Route(old.destination, old.target, cause)))
        .toList();
  }

  /** In the NAT gateway's own table, public ranges belong to the internet gateway. */
  private Stream<Route> divertedBehindNat(Egress egress) {
    return egress.hops().stream()
        .flatMap(hop -> tableOf(hop, Side.AFTER).stream())
        .distinct()
        .skip(1)
        .flatMap(table -> in(table, Side.AFTER).stream())
        .filter(
            it ->
                it.holder.type().equals("aws_route")
                    && it.holder.action().changes()
                    && it.holder.after().get("gateway_id").isUnset()
                    && IpRange.parse(it.destination).isPresent()
                    && !IpRange.covers(IpRange.PRIVATE, it.destination));
  }

  /** Such a route replaces the local one, which no table lists. */
  private boolean isInsideVpc(Route route, Egress egress) {
    List<String> ranges =
        egress.hops().stream()
            .filter(hop -> hop.type().endsWith("route_table"))
            .limit(1)
            .flatMap(table -> table.after().get("vpc_id").text().stream())
            .flatMap(id -> Stream.ofNullable(Side.BEFORE.index(plan, "aws_vpc").get(id)))
            .flatMap(vpc -> vpc.before().get("cidr_block").text().stream())
            .toList();
    return !route.target.equals(Optional.of("local")) && IpRange.covers(ranges, route.destination);
  }

  private List<Route> along(Egress egress, Side side) {
    return egress.hops().stream()
        .flatMap(hop -> tableOf(hop, side).stream())
        .findFirst()
        .map(table -> in(table, side))
        .orElse(List.of());
  }

  private Optional<String> tableOf(Resource resource, Side side) {
    return resource.type().endsWith("route_table")
        ? Optional.of(side.key(resource))
        : side.link(plan, resource, "route_table_id", TABLES[0]);
  }

  /** A table's state lists the routes of aws_route resources too, and keeps them in the plan. */
  private List<Route> in(String table, Side side) {
    Map<String, Route> byDestination = new TreeMap<>();
    for (Resource held : side.all(plan, TABLES)) {
      if (side.key(held).equals(table)) {
        side.of(held).get("route").items().forEach(route -> put(route, held, byDestination));
      }
    }
    Predicate<Resource> wasHere = route -> tableOf(route, Side.BEFORE).equals(Optional.of(table));
    plan.ofType("aws_route").stream()
        .filter(wasHere)
        .forEach(route -> byDestination.remove(destinationOf(route.before())));
    side.all(plan, "aws_route").stream()
        .filter(
            route ->
                tableOf(route, side)
                    .filter(it -> it.equals(table) || it.equals(Side.UNRESOLVED))
                    .isPresent())
        .forEach(route -> put(side.of(route), route, byDestination));
    return List.copyOf(byDestination.values());
  }

  private static void put(Value route, Resource holder, Map<String, Route> into) {
    Optional<String> target =
        Stream.concat(
                DefaultRoutes.TARGETS.stream().map(Map.Entry::getKey),
                Stream.of("egress_only_gateway_id"))
            .flatMap(name -> route.get(name).text().stream())
            .findFirst();
    into.put(destinationOf(route), new Route(destinationOf(route), target, holder));
  }

  private static String destinationOf(Value route) {
    return DESTINATIONS.stream()
        .flatMap(name -> route.get(name).text().stream())
        .findFirst()
        .orElse("");
  }
}
