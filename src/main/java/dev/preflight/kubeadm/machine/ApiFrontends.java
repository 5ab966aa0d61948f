package dev.preflight.kubeadm.machine;

import dev.preflight.io.json.Value;
import dev.preflight.kube.ServerAddress;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The load balancers, public addresses and DNS records that may stand in front of API servers. */
public final class ApiFrontends {
  private static final String LISTENER = "aws_lb_listener";
  private static final String ASSOCIATION = "aws_eip_association";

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

  public ApiFrontends(Plan plan) {
    this.plan = plan;
    HOSTS.forEach((type, paths) -> plan.ofType(type).forEach(front -> add(front, paths)));
  }

  private void add(Resource front, List<String> paths) {
    for (String path : paths) {
      List<Value> present = valuesAt(front.before(), path);
      List<Value> planned = valuesAt(front.after(), path);
      file(present, front, before);
      file(planned, front, after);
      if (planned.contains(Value.UNKNOWN) && keepsItsHosts(front)) {
        file(present, front, after);
      }
    }
  }

  /** An attribute, or one of each of a resource's blocks. */
  private static List<Value> valuesAt(Value resource, String path) {
    String[] steps = path.split("\\.", 2);
    Value first = resource.get(steps[0]);
    return first.items().isEmpty() || steps.length == 1
        ? List.of(first)
        : first.items().stream().map(block -> block.get(steps[1])).toList();
  }

  private static void file(List<Value> hosts, Resource front, Map<String, Resource> index) {
    hosts.forEach(
        host -> host.text().ifPresent(text -> index.put(ServerAddress.hostOf(text), front)));
  }

  /** The cloud picks a new balancer's name, but a record that is made again has the same one. */
  private static boolean keepsItsHosts(Resource front) {
    return front.action() == Action.UPDATE
        || (front.type().endsWith("_record")
            && Stream.of("name", "zone_id", "zone_name").noneMatch(front::changes));
  }

  static List<String> types() {
    return Stream.concat(HOSTS.keySet().stream(), Stream.of(LISTENER, ASSOCIATION)).toList();
  }

  public Set<String> hosts() {
    return before.keySet();
  }

  public Optional<Resource> at(String host) {
    return Optional.ofNullable(before.get(host));
  }

  /** A change that leaves nothing answering to a host. */
  public record Withdrawal(ResourceAddress address, Action action) {}

  public Optional<Withdrawal> withdrawing(String host) {
    List<String> targets = targets(host, Side.AFTER);
    // A name with several targets outlives any one of them.
    return silencing(host)
        .or(
            () ->
                targets.size() == 1
                    ? silencing(ServerAddress.hostOf(targets.get(0)))
                    : Optional.empty())
        .map(front -> new Withdrawal(front.address(), front.action()));
  }

  private Optional<Resource> silencing(String host) {
    Resource front = before.get(host);
    if (front == null || !after.containsKey(host)) {
      return Optional.ofNullable(front);
    }
    return lostListener(front).or(() -> lostAssociation(front));
  }

  /** Where a DNS record points, or the instance that an elastic address is on; none if unknown. */
  public List<String> targets(String host, Side side) {
    Resource front = (side == Side.BEFORE ? before : after).get(host);
    if (front == null) {
      return List.of();
    }
    Value value = side.of(front);
    List<String> associated =
        plan.ofType(ASSOCIATION).stream()
            .map(side::of)
            .filter(one -> associates(one, front))
            .flatMap(one -> one.get("instance_id").texts().stream())
            .toList();
    if (!associated.isEmpty()) {
      return associated;
    }
    if (!value.get("alias").isUnset()) {
      return List.of(value.path("alias.name").text().orElse(Side.UNRESOLVED));
    }
    return value.get("records").hasUnknown()
        ? List.of()
        : Stream.of("records", "instance")
            .flatMap(path -> value.get(path).texts().stream())
            .toList();
  }

  public Optional<Machine> machineAt(String host, List<Machine> machines) {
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

  /** An elastic address's own attributes go on naming the instance after its association goes. */
  private Optional<Resource> lostAssociation(Resource address) {
    return address.changes("instance") || address.changes("network_interface")
        ? Optional.empty()
        : lost(ASSOCIATION, one -> associates(one, address));
  }

  private static boolean associates(Value association, Resource address) {
    Optional<String> id = address.latest("id").text();
    return id.isPresent() && association.get("allocation_id").text().equals(id);
  }

  /**
   * A balancer's listener for the API that goes with no successor. Beside 6443, 443 is another's.
   */
  private Optional<Resource> lostListener(Resource balancer) {
    Value arn = balancer.before().get("arn");
    BiPredicate<Value, String> listens =
        (listener, port) ->
            !arn.isUnset()
                && listener.get("load_balancer_arn").equals(arn)
                && listener.get("port").texts().contains(port);
    String port =
        plan.ofType(LISTENER).stream().anyMatch(one -> listens.test(one.before(), "6443"))
            ? "6443"
            : "443";
    return lost(LISTENER, listener -> listens.test(listener, port));
  }

  /** One that passes the test before the apply, if none does after it. */
  private Optional<Resource> lost(String type, Predicate<Value> test) {
    List<Resource> all = plan.ofType(type);
    return all.stream().anyMatch(one -> test.test(one.after()))
        ? Optional.empty()
        : all.stream().filter(one -> test.test(one.before())).findFirst();
  }
}
