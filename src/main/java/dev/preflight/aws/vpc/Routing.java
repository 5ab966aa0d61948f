package dev.preflight.aws.vpc;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.aws.vpc.Egress.Kind;
import dev.preflight.fact.Facts;
import dev.preflight.io.json.Value;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Follows a subnet's default route, on one side of the apply. */
public final class Routing {
  private static final String[] TARGET_TYPES = {
    "aws_nat_gateway",
    "aws_internet_gateway",
    "aws_ec2_transit_gateway",
    "aws_vpn_gateway",
    "aws_vpc_endpoint",
    "aws_vpc_peering_connection",
    "aws_network_interface"
  };
  private static final String[] ATTACHMENT_TYPES = {
    "aws_ec2_transit_gateway_vpc_attachment", "aws_internet_gateway_attachment"
  };

  private final Plan plan;
  private final Side side;
  private final Facts aws;
  private final Map<String, Resource> tables;
  private final Map<String, Resource> targets;
  private final Map<String, Subnets.Planned> subnets;
  private final Map<String, Resource> vpcs;
  private final DefaultRoutes routes;
  private final Map<String, Resource> associations = new HashMap<>();
  private final Map<String, Resource> mainAssociations = new HashMap<>();
  private final Map<String, Resource> attachments = new HashMap<>();

  /** What the plan has before the apply and not after: ids, and attachments by what they join. */
  private final Set<String> gone = new HashSet<>();

  private final Set<String> dissociated = new HashSet<>();

  public Routing(Plan plan, Side side, Facts aws) {
    this.plan = plan;
    this.side = side;
    this.aws = aws;
    tables = side.index(plan, "aws_route_table", "aws_default_route_table", "data.aws_route_table");
    for (Resource table : side.all(plan, "aws_default_route_table")) {
      side.of(table).get("default_route_table_id").text().ifPresent(id -> tables.put(id, table));
    }
    targets = side.index(plan, TARGET_TYPES);
    subnets = Subnets.planned(plan, side);
    vpcs = side.index(plan, "aws_vpc");
    routes = new DefaultRoutes(plan, side, tables);
    for (Resource one : side.all(plan, "aws_route_table_association")) {
      Subnets.linked(plan, side, one, "subnet_id").ifPresent(id -> associations.put(id, one));
    }
    side.all(plan, "aws_main_route_table_association")
        .forEach(one -> mainAssociations.put(side.of(one).get("vpc_id").text().orElse(""), one));
    side.all(plan, ATTACHMENT_TYPES).forEach(one -> attachments.put(joined(side.of(one)), one));
    if (side == Side.AFTER) {
      noteLosses();
    }
  }

  private void noteLosses() {
    gone.addAll(Side.BEFORE.index(plan, TARGET_TYPES).keySet());
    gone.addAll(Side.BEFORE.index(plan, "aws_route_table").keySet());
    Side.BEFORE.all(plan, ATTACHMENT_TYPES).forEach(one -> gone.add(joined(one.before())));
    gone.removeAll(targets.keySet());
    gone.removeAll(tables.keySet());
    gone.removeAll(attachments.keySet());
    plan.ofType("aws_route_table_association")
        .forEach(one -> dissociated.addAll(one.before().get("subnet_id").texts()));
  }

  private static String joined(Value attachment) {
    return Stream.of("vpc_id", "transit_gateway_id", "internet_gateway_id")
        .flatMap(name -> attachment.get(name).text().stream())
        .collect(Collectors.joining(" "));
  }

  /** {@code vpc} is empty when nothing tells it. */
  public Egress egress(String subnet, String vpc) {
    return egress(subnet, vpc, true);
  }

  private Egress egress(String subnet, String vpc, boolean followNat) {
    Resource association = associations.get(subnet);
    if (association != null) {
      return throughLinked(association, vpc, followNat);
    }
    Optional<Ec2.RouteTable> own =
        liveTable(
            vpc, table -> table.subnetIds().contains(subnet) && !dissociated.contains(subnet));
    if (own.isPresent()) {
      return through(own.get().id(), vpc, followNat);
    }
    Egress main = throughMain(vpc, followNat);
    if (dissociated.contains(subnet)
        || liveTable(vpc, any -> true).isPresent()
        || main.isOpen()
        || isDescribedHere(subnet)) {
      return main;
    }
    return Egress.of(Kind.UNKNOWN, "the plan does not show the route table of " + subnet);
  }

  /** A root that makes a subnet and its VPC is taken to hold their routing too. */
  private boolean isDescribedHere(String subnet) {
    Subnets.Planned own = subnets.get(subnet);
    return own != null && !own.resource().data() && own.vpc().filter(vpcs::containsKey).isPresent();
  }

  private Egress throughLinked(Resource association, String vpc, boolean followNat) {
    String table =
        side.link(plan, association, "route_table_id", "aws_route_table").orElse(Side.UNRESOLVED);
    return through(table, vpc, followNat).behind(List.of(association));
  }

  private Egress throughMain(String vpc, boolean followNat) {
    if (mainAssociations.containsKey(vpc)) {
      return throughLinked(mainAssociations.get(vpc), vpc, followNat);
    }
    Optional<String> original =
        Optional.ofNullable(vpcs.get(vpc))
            .flatMap(one -> side.of(one).get("default_route_table_id").text());
    Optional<String> main =
        original.or(() -> liveTable(vpc, Ec2.RouteTable::main).map(Ec2.RouteTable::id));
    Egress found =
        main.map(table -> through(table, vpc, followNat)).orElse(Egress.of(Kind.UNKNOWN, ""));
    if (found.kind() != Kind.UNKNOWN) {
      return found.told("it uses the VPC's main route table: " + found.story());
    }
    return original.isPresent()
        ? Egress.of(
            Kind.CLOSED,
            "it uses the VPC's main route table, to which this configuration gives no default route")
        : Egress.of(
            Kind.UNSEEN, "it uses the VPC's main route table, whose routes the plan does not show");
  }

  private Egress through(String table, String vpc, boolean followNat) {
    List<Resource> held = Stream.ofNullable(tables.get(table)).toList();
    String name = held.isEmpty() ? table : held.get(0).address().text();
    if (gone.contains(table)) {
      return Egress.of(Kind.CLOSED, table + " is deleted");
    }
    Optional<Ec2.RouteTable> live = liveTable(vpc, one -> one.id().equals(table));
    boolean planTells = !held.isEmpty() || routes.isWithdrawn(table);
    Optional<DefaultRoutes.Route> route =
        routes.of(table).or(() -> planTells ? Optional.empty() : live.flatMap(DefaultRoutes::of));
    if (route.isPresent()) {
      Egress onward = beyond(route.get(), vpc, followNat);
      return onward
          .behind(route.get().owners())
          .behind(held)
          .told(name + " sends 0.0.0.0/0 to " + onward.story());
    }
    boolean mayGetOne = routes.hasUnplaced() && !table.startsWith("rtb-");
    return (planTells || live.isPresent()) && !mayGetOne
        ? Egress.of(Kind.CLOSED, name + " has no default route").behind(held)
        : Egress.of(Kind.UNKNOWN, "the plan does not show the routes of " + name);
  }

  private Egress beyond(DefaultRoutes.Route route, String vpc, boolean followNat) {
    String key = route.target();
    Resource target = targets.get(key);
    if (gone.contains(key) || gone.contains(vpc + " " + key)) {
      return Egress.of(
          Kind.CLOSED,
          key + (gone.contains(key) ? ", which is deleted" : ", which is detached from the VPC"));
    }
    List<Resource> hops =
        Stream.of(target, attachments.get(vpc + " " + key)).filter(Objects::nonNull).toList();
    String name = target == null ? key : target.address().text();
    boolean unknown = route.targetType().isEmpty() && key.equals(Side.UNRESOLVED);
    return switch (route.targetType()) {
      case "aws_nat_gateway" ->
          followNat
              ? throughNat(name, Optional.ofNullable(target), vpc)
              : Egress.of(Kind.CLOSED, "a NAT gateway again");
      case "aws_internet_gateway" -> Egress.of(Kind.INTERNET, name).behind(hops);
      default -> Egress.of(unknown ? Kind.UNKNOWN : Kind.ONWARD, name).behind(hops);
    };
  }

  /** A NAT gateway is only as good as its own subnet's way out. */
  private Egress throughNat(String name, Optional<Resource> gateway, String vpc) {
    Egress onward =
        gateway
            .flatMap(nat -> Subnets.linked(plan, side, nat, "subnet_id"))
            .map(subnet -> egress(subnet, vpc, false))
            .orElse(Egress.of(Kind.UNKNOWN, ""));
    if (onward.kind() == Kind.INTERNET
        && gateway
            .filter(nat -> side.of(nat).get("connectivity_type").texts().contains("private"))
            .isPresent()) {
      onward =
          Egress.of(Kind.CLOSED, "an internet gateway drops a private NAT gateway's traffic")
              .behind(onward.hops());
    }
    Egress through =
        onward.kind() == Kind.CLOSED || onward.kind() == Kind.UNSEEN
            ? onward.told(name + ", whose own subnet has no way out: " + onward.story())
            : new Egress(Kind.NAT, onward.hops(), gateway, name);
    return through.behind(gateway.stream().toList());
  }

  /** Where AWS was not read, what the plan leaves out comes out as unknown or unseen. */
  private Optional<Ec2.RouteTable> liveTable(String vpc, Predicate<Ec2.RouteTable> wanted) {
    return aws.get(AwsTopic.ROUTE_TABLES, vpc)
        .known()
        .flatMap(all -> all.stream().filter(wanted).findFirst());
  }
}
