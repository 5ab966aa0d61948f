package dev.preflight.aws.vpc;

import dev.preflight.io.json.Value;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What the plan's security groups allow on one side of the apply, in all three styles of rule. */
public final class SecurityGroups {
  private static final String GROUP = "aws_security_group";
  private static final String DEFAULT_GROUP = "aws_default_security_group";
  private static final String LEGACY_RULE = "aws_security_group_rule";
  private static final String INGRESS_RULE = "aws_vpc_security_group_ingress_rule";
  private static final String EGRESS_RULE = "aws_vpc_security_group_egress_rule";

  private final Plan plan;
  private final Map<String, Resource> groups;
  private final Map<String, Map<SecurityGroupRule, Resource>> byGroup = new HashMap<>();

  public SecurityGroups(Plan plan, Side side) {
    this.plan = plan;
    groups = side.index(plan, GROUP, DEFAULT_GROUP);
    Set<SecurityGroupRule> revokedInline = new HashSet<>();
    for (Resource group : groups.values()) {
      List<SecurityGroupRule> inline = inline(group, side);
      inline.forEach(permission -> grant(permission, group));
      if (side == Side.AFTER && group.action() == Action.UPDATE) {
        inline(group, Side.BEFORE).stream()
            .filter(old -> !inline.contains(old))
            .forEach(revokedInline::add);
      }
    }
    // A group's state lists the rules of separate resources too, and keeps them in the plan.
    for (Resource rule : plan.ofType(LEGACY_RULE, INGRESS_RULE, EGRESS_RULE)) {
      if (side == Side.AFTER && rule.action().changes() && rule.existsBefore()) {
        separate(rule, Side.BEFORE).forEach(old -> of(old.group()).remove(old));
      }
    }
    for (Resource rule : side.all(plan, LEGACY_RULE, INGRESS_RULE, EGRESS_RULE)) {
      separate(rule, side).stream()
          .filter(permission -> rule.action().changes() || !revokedInline.contains(permission))
          .forEach(permission -> grant(permission, rule));
    }
  }

  /** Whether the plan can take a permission away. */
  public static boolean changeIn(Plan plan) {
    return plan.ofType(LEGACY_RULE, INGRESS_RULE, EGRESS_RULE).stream()
            .anyMatch(rule -> rule.existsBefore() && rule.action().changes())
        || plan.destroysAny(GROUP, DEFAULT_GROUP)
        || plan.updates(GROUP, "ingress", "egress")
        || plan.updates(DEFAULT_GROUP, "ingress", "egress");
  }

  /** What groups that stay no longer allow, each with the changed resource that allowed it. */
  public static Map<SecurityGroupRule, Resource> lost(Plan plan) {
    Set<String> deleted =
        plan.ofType(GROUP).stream()
            .filter(group -> group.action().destroys())
            .map(Side.BEFORE::key)
            .collect(Collectors.toSet());
    SecurityGroups after = new SecurityGroups(plan, Side.AFTER);
    Map<SecurityGroupRule, Resource> lost = new SecurityGroups(plan, Side.BEFORE).rules();
    lost.values().removeIf(holder -> !holder.action().changes());
    lost.keySet()
        .removeIf(
            rule ->
                deleted.contains(rule.group())
                    || after.in(List.of(rule.group())).keySet().stream()
                        .anyMatch(it -> it.covers(rule)));
    return lost;
  }

  /** By key, the security groups whose rules are all in view. */
  public Map<String, Resource> all() {
    return groups;
  }

  /** The permissions that may be in one of these groups, each with the resource that grants it. */
  public Map<SecurityGroupRule, Resource> in(List<String> keys) {
    Map<SecurityGroupRule, Resource> found = new LinkedHashMap<>();
    for (String key : keys) {
      found.putAll(byGroup.getOrDefault(key, Map.of()));
      if (!key.startsWith("sg-")) {
        found.putAll(byGroup.getOrDefault(Side.UNRESOLVED, Map.of()));
      }
    }
    return found;
  }

  /** Every permission in view, with the resource that grants it. */
  private Map<SecurityGroupRule, Resource> rules() {
    return in(byGroup.keySet().stream().sorted().toList());
  }

  /** Whether a permission's peer may be one of these groups. */
  static boolean isAmong(String peer, List<String> keys) {
    return keys.contains(peer)
        || (peer.equals(Side.UNRESOLVED) && keys.stream().anyMatch(key -> !key.startsWith("sg-")));
  }

  private Map<SecurityGroupRule, Resource> of(String group) {
    return byGroup.computeIfAbsent(group, key -> new LinkedHashMap<>());
  }

  private void grant(SecurityGroupRule permission, Resource owner) {
    of(permission.group()).put(permission, owner);
  }

  private List<SecurityGroupRule> inline(Resource group, Side side) {
    String key = side.key(group);
    List<SecurityGroupRule> permissions = new ArrayList<>();
    for (String block : List.of("ingress", "egress")) {
      Value rules = side.of(group).get(block);
      if (rules.isUnknown()
          && (group.action() == Action.UPDATE
              || plan.configuration().expression(group.address(), block) != Value.ABSENT)) {
        permissions.add(
            SecurityGroupRule.of(key, block.equals("ingress"), Value.UNKNOWN, "0.0.0.0/0"));
      }
      for (Value rule : rules.items()) {
        List<String> peers = ranges(rule);
        peers.addAll(rule.get("security_groups").texts());
        if (rule.get("security_groups").hasUnknown()) {
          peers.add(Side.UNRESOLVED);
        }
        if (rule.get("self").isTrue()) {
          peers.add(key);
        }
        peers.forEach(
            peer ->
                permissions.add(SecurityGroupRule.of(key, block.equals("ingress"), rule, peer)));
      }
    }
    return permissions;
  }

  private List<SecurityGroupRule> separate(Resource resource, Side side) {
    Value rule = side.of(resource);
    String group = side.link(plan, resource, "security_group_id", GROUP).orElse(Side.UNRESOLVED);
    boolean inbound =
        resource.type().equals(INGRESS_RULE) || rule.get("type").texts().contains("ingress");
    List<String> peers = ranges(rule);
    if (rule.get("self").isTrue()) {
      peers.add(group);
    }
    // source_security_group_id is computed, so it is unknown even on a new rule that has no use for
    // it.
    if (peers.isEmpty()) {
      String path =
          resource.type().equals(LEGACY_RULE)
              ? "source_security_group_id"
              : "referenced_security_group_id";
      side.link(plan, resource, path, GROUP)
          .map(id -> id.contains("/sg-") ? id.substring(id.indexOf('/') + 1) : id)
          .ifPresent(peers::add);
    }
    return peers.stream().map(peer -> SecurityGroupRule.of(group, inbound, rule, peer)).toList();
  }

  /** A range that is not known yet gets the benefit of the doubt. */
  private static List<String> ranges(Value rule) {
    List<String> ranges = new ArrayList<>();
    for (String name :
        List.of(
            "cidr_blocks",
            "ipv6_cidr_blocks",
            "prefix_list_ids",
            "cidr_ipv4",
            "cidr_ipv6",
            "prefix_list_id")) {
      ranges.addAll(rule.get(name).hasUnknown() ? List.of("0.0.0.0/0") : rule.get(name).texts());
    }
    return ranges;
  }
}
