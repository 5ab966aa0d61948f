package dev.preflight.platform.kubeadm;

import dev.preflight.plan.Action;
import dev.preflight.plan.Plan;
import dev.preflight.plan.Resource;
import dev.preflight.plan.Value;
import dev.preflight.platform.Side;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The load balancers, public addresses and DNS records that may stand in front of API servers. */
public final class Fronts {
  private static final String LISTENER = "aws_lb_listener";

  /** Each type, and the attributes that hold the hosts that it answers to. */
  private static final SortedMap<String, List<String>> HOSTS =
      new TreeMap<>(
          Map.of(
              "aws_lb", List.of("dns_name"),
              "aws_elb", List.of("dns_name"),
              "aws_eip", List.of("public_ip", "public_dns"),
              "aws_route53_record", List.of("fqdn", "name"),
              "azurerm_lb", List.of("frontend_ip_configuration.private_ip_address"),
              "azurerm_public_ip", List.of("ip_address", "fqdn"),
              "azurerm_dns_a_record", List.of("fqdn"),
              "azurerm_private_dns_a_record", List.of("fqdn")));

  private final Plan plan;
  private final Map<String, Resource> before = new TreeMap<>();
  private final Map<String, Resource> after = new HashMap<>();

  Fronts(Plan plan) {
    this.plan = plan;
    HOSTS.forEach(
        (type, paths) -> {
          for (Resource front : plan.ofType(type)) {
            for (String path : paths) {
              front
                  .before()
                  .path(path)
                  .text()
                  .ifPresent(host -> before.put(Hostnames.of(host), front));
              Value planned =
                  front.action() == Action.UPDATE ? front.latest(path) : front.after().path(path);
              planned.text().ifPresent(host -> after.put(Hostnames.of(host), front));
            }
          }
        });
  }

  static List<String> types() {
    return Stream.concat(HOSTS.keySet().stream(), Stream.of(LISTENER, "aws_eip_association"))
        .toList();
  }

  Set<String> hosts() {
    return before.keySet();
  }

  public Optional<Resource> at(String host) {
    return Optional.ofNullable(before.get(host));
  }

  /** The resource whose change leaves nothing answering to this host. */
  public Optional<Resource> withdrawing(String host) {
    return at(host)
        .flatMap(
            front ->
                after.containsKey(host)
                    ? lostListener(front).or(() -> behindAlias(front))
                    : Optional.of(front));
  }

  /** Where a DNS record points, or the instance that an elastic address is on; none if unknown. */
  public List<String> targets(String host, Side side) {
    Resource front = (side == Side.BEFORE ? before : after).get(host);
    if (front == null) {
      return List.of();
    }
    Value value = side.of(front);
    List<String> associated =
        side.all(plan, "aws_eip_association").stream()
            .map(side::of)
            .filter(one -> one.get("allocation_id").equals(value.get("id")))
            .flatMap(one -> one.get("instance_id").texts().stream())
            .toList();
    if (!associated.isEmpty()) {
      return associated;
    }
    return value.get("records").hasUnknown()
        ? List.of()
        : Stream.of("records", "instance")
            .flatMap(path -> value.get(path).texts().stream())
            .toList();
  }

  Optional<Machine> machineAt(String host, List<Machine> machines) {
    List<String> names =
        Stream.concat(Stream.of(host), targets(host, Side.BEFORE).stream()).toList();
    return machines.stream()
        .filter(machine -> !machine.isNew())
        .filter(
            machine ->
                names.stream().anyMatch(machine::answersTo)
                    || host.startsWith(machine.name() + "."))
        .findFirst();
  }

  private Optional<Resource> behindAlias(Resource record) {
    return record
        .after()
        .path("alias.name")
        .text()
        .map(Hostnames::of)
        .flatMap(this::at)
        .flatMap(
            balancer ->
                balancer.action().destroys() ? Optional.of(balancer) : lostListener(balancer));
  }

  /** A balancer's listener on the API server's usual ports that goes with no successor. */
  private Optional<Resource> lostListener(Resource balancer) {
    Value arn = balancer.before().get("arn");
    Predicate<Value> servesApi =
        listener ->
            !arn.isUnset()
                && listener.get("load_balancer_arn").equals(arn)
                && listener
                    .get("port")
                    .integer()
                    .filter(port -> port == 6443 || port == 443)
                    .isPresent();
    List<Resource> listeners = plan.ofType(LISTENER);
    return listeners.stream().anyMatch(one -> servesApi.test(one.after()))
        ? Optional.empty()
        : listeners.stream().filter(one -> servesApi.test(one.before())).findFirst();
  }
}
