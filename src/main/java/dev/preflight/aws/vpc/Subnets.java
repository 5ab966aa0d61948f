package dev.preflight.aws.vpc;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.fact.Facts;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The subnets that AWS or the plan shows. AWS's answer comes first, then the plan after the apply,
 * then before it. A subnet goes by its id, or by its resource address until it has one.
 */
public final class Subnets {
  public static final String TYPE = "aws_subnet";

  /** A subnet's resource or data source, on one side of the apply. */
  public record Planned(Resource resource, Value values) {
    public Optional<String> cidr() {
      return values.get("cidr_block").text();
    }

    public Optional<String> vpc() {
      return values.get("vpc_id").text();
    }

    public Optional<String> zone() {
      return values.get("availability_zone").text();
    }

    public AttributeRef cidrSetting() {
      return AttributeRef.of(resource, "cidr_block");
    }
  }

  private final Facts aws;
  private final Map<String, Planned> planned;
  private final Map<String, Optional<String>> zones = new HashMap<>();
  private final Map<String, List<String>> keysByVpc = new HashMap<>();

  public Subnets(Plan plan, Facts aws) {
    this.aws = aws;
    planned = planned(plan, Side.AFTER);
    for (String key : planned.keySet()) {
      vpc(key).ifPresent(vpc -> keysByVpc.computeIfAbsent(vpc, any -> new ArrayList<>()).add(key));
    }
    planned(plan, Side.BEFORE).forEach(planned::putIfAbsent);
  }

  /** The plan's subnets on one side, by key. */
  public static Map<String, Planned> planned(Plan plan, Side side) {
    Map<String, Planned> byKey = new LinkedHashMap<>();
    side.index(plan, TYPE, "data." + TYPE)
        .forEach((key, subnet) -> byKey.put(key, new Planned(subnet, side.of(subnet))));
    return byKey;
  }

  /** The key of the subnet that an attribute names; empty when it is not set. */
  public static Optional<String> linked(Plan plan, Side side, Resource holder, String path) {
    return side.link(plan, holder, path, TYPE);
  }

  /** The keys of the subnets that an attribute's expression refers to. */
  public static List<String> referencedBy(Plan plan, Resource holder, String path) {
    return plan.configuration().referencedBy(holder.address(), path).stream()
        .filter(other -> other.type().equals(TYPE) && other.existsAfter())
        .map(Side.AFTER::key)
        .toList();
  }

  /**
   * The keys in a list of subnets after the apply: its ids, and what it refers to while unknown.
   */
  public static List<String> named(Plan plan, Resource holder, String path) {
    Value planned = holder.after().path(path);
    return Stream.concat(
            planned.texts().stream(),
            planned.hasUnknown() ? referencedBy(plan, holder, path).stream() : Stream.empty())
        .distinct()
        .toList();
  }

  public Optional<String> zone(String key) {
    return zones.computeIfAbsent(key, this::findZone);
  }

  private Optional<String> findZone(String key) {
    return live(key)
        .map(Ec2.Subnet::zone)
        .filter(zone -> !zone.isEmpty())
        .or(() -> inPlan(key).flatMap(Planned::zone));
  }

  public Optional<String> cidr(String key) {
    return live(key).flatMap(Ec2.Subnet::cidr).or(() -> inPlan(key).flatMap(Planned::cidr));
  }

  public Optional<String> vpc(String key) {
    return live(key).map(Ec2.Subnet::vpcId).or(() -> inPlan(key).flatMap(Planned::vpc));
  }

  /** As AWS counted them, for preflight or for a data source. */
  public Optional<Integer> freeIpAddresses(String key) {
    return live(key)
        .map(Ec2.Subnet::freeAddresses)
        .or(
            () ->
                inPlan(key)
                    .flatMap(one -> one.values().get("available_ip_address_count").integer()));
  }

  public boolean isNew(String key) {
    return inPlan(key).filter(one -> one.resource().action().creates()).isPresent()
        && !key.startsWith("subnet-");
  }

  /** The tags after the apply: the plan's are laid over AWS's. */
  public Map<String, String> tags(String key) {
    Map<String, String> tags = new HashMap<>();
    live(key).ifPresent(subnet -> tags.putAll(subnet.tags()));
    inPlan(key).ifPresent(subnet -> tags.putAll(subnet.values().get("tags").textMap()));
    return tags;
  }

  /** The plan's subnets in the same VPC after the apply, this one included. */
  public List<String> plannedBeside(String key) {
    return vpc(key).map(keysByVpc::get).orElse(List.of());
  }

  /** One list a zone: an Auto Scaling group balances zones, and takes any subnet within one. */
  public List<List<String>> byZone(List<String> ids) {
    Map<String, List<String>> byZone = new TreeMap<>();
    for (String id : new TreeSet<>(ids)) {
      byZone.computeIfAbsent(zone(id).orElse(id), zone -> new ArrayList<>()).add(id);
    }
    return List.copyOf(byZone.values());
  }

  private Optional<Ec2.Subnet> live(String key) {
    return aws.get(AwsTopic.SUBNET, key).known();
  }

  public Optional<Planned> inPlan(String key) {
    return Optional.ofNullable(planned.get(key));
  }
}
