package dev.preflight.aws.vpc;

import dev.preflight.io.json.Value;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The VPC endpoints through which nodes reach AWS's services without leaving the VPC. */
public final class ServiceEndpoints {
  /** Without these a new node pulls no image, or gives no pod an IP address. */
  public static final List<String> ESSENTIAL = List.of("ec2", "ecr.api", "ecr.dkr", "s3");

  private static final List<String> USUAL =
      List.of("autoscaling", "eks", "eks-auth", "elasticloadbalancing", "sts");

  /** {@code tables} are the route tables of a gateway endpoint; other kinds serve the whole VPC. */
  private record Endpoint(
      Resource resource, String service, Optional<Map<String, Resource>> tables) {}

  private final Map<String, List<Endpoint>> byVpc = new HashMap<>();

  public ServiceEndpoints(Plan plan, Side side) {
    Map<String, List<Resource>> links =
        plan.ofType("aws_vpc_endpoint_route_table_association").stream()
            .collect(
                Collectors.groupingBy(link -> link.latest("vpc_endpoint_id").text().orElse("")));
    for (Resource resource : side.all(plan, "aws_vpc_endpoint")) {
      Value value = side.of(resource);
      boolean gateway = isGateway(value);
      if (gateway || !value.get("private_dns_enabled").isFalse()) {

        Optional<Map<String, Resource>> tables =
            gateway
                ? tablesOf(resource, side, links.getOrDefault(side.key(resource), List.of()))
                : Optional.empty();
        byVpc
            .computeIfAbsent(resource.latest("vpc_id").text().orElse(""), vpc -> new ArrayList<>())
            .add(new Endpoint(resource, serviceOf(resource), tables));
      }
    }
  }

  public static boolean isGateway(Value endpoint) {
    return endpoint.get("vpc_endpoint_type").text().orElse("Gateway").equals("Gateway");
  }

  /** Such as {@code ecr.dkr}. */
  public static String serviceOf(Resource endpoint) {
    return endpoint
        .latest("service_name")
        .text()
        .orElse("")
        .replaceFirst("^.*?amazonaws\\.[a-z0-9-]+\\.", "");
  }

  public static boolean matters(String service) {
    return ESSENTIAL.contains(service) || USUAL.contains(service);
  }

  /** Each route table's id and the resource that lists it; empty when some are not known yet. */
  private static Optional<Map<String, Resource>> tablesOf(
      Resource endpoint, Side side, List<Resource> links) {
    Value listed = side.of(endpoint).get("route_table_ids");
    Map<String, Resource> tables = new HashMap<>();
    listed.texts().forEach(id -> tables.put(id, endpoint));
    links.stream()
        .filter(link -> side == Side.AFTER && link.action().destroys())
        .forEach(link -> link.before().get("route_table_id").texts().forEach(tables::remove));
    links.forEach(
        link -> side.of(link).get("route_table_id").texts().forEach(id -> tables.put(id, link)));
    boolean unknown =
        listed.hasUnknown()
            || links.stream().anyMatch(link -> side.of(link).get("route_table_id").isUnknown());
    return unknown ? Optional.empty() : Optional.of(tables);
  }

  /**
   * The services that matter to nodes and that a subnet reaches, each with the resources it rests
   * on.
   */
  public SortedMap<String, List<Resource>> reachedFrom(String vpc, Egress egress) {
    Optional<String> table =
        egress.hops().stream()
            .filter(hop -> hop.type().endsWith("_route_table"))
            .findFirst()
            .map(Side.AFTER::key);
    SortedMap<String, List<Resource>> reached = new TreeMap<>();
    for (Endpoint endpoint : byVpc.getOrDefault(vpc, List.of())) {
      if (matters(endpoint.service)) {
        Optional<Resource> link =
            table.isEmpty() || endpoint.tables.isEmpty()
                ? Optional.of(endpoint.resource)
                : Optional.ofNullable(endpoint.tables.get().get(table.get()));
        link.ifPresent(one -> reached.put(endpoint.service, List.of(endpoint.resource, one)));
      }
    }
    return reached;
  }
}
