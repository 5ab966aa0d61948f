package dev.preflight.eks.network;

import dev.preflight.aws.vpc.SecurityGroupRule;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.model.IpRange;
import dev.preflight.model.PacketFilter;
import dev.preflight.model.PacketFilter.Entry;
import dev.preflight.model.PacketFilter.Traffic;
import dev.preflight.model.usage.FilterCuts;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Traffic that a subnet's network ACL lets through before the apply and not after it. */
public record AclCuts(EksAnalysis eks, UsageGraph graph) {
  private static final String ACL = "aws_network_acl";
  private static final String DEFAULT = "aws_default_network_acl";
  private static final String RULE = "aws_network_acl_rule";
  private static final String ASSOCIATION = "aws_network_acl_association";
  private static final int EPHEMERAL = 40_000;

  public void add() {
    if (!eks.plan().changesAny(ACL, DEFAULT, RULE, ASSOCIATION)) {
      return;
    }
    Set<Resource> placed = new HashSet<>();
    for (ClusterSubnet subnet : eks.vpc().subnets()) {

      List<Resource> parts = new ArrayList<>();
      PacketFilter before = filter(subnet.id(), subnet.vpc(), Side.BEFORE, parts);
      PacketFilter after = filter(subnet.id(), subnet.vpc(), Side.AFTER, parts);
      placed.addAll(parts);
      FilterCuts.add(
          graph,
          new Thing(subnet.name(), "", ""),
          Cuts.changed(parts, List.of()),
          before,
          after,
          needed(subnet),
          subnet.hasNodes());
    }
    eks.survivingClusters().forEach(cluster -> doubtAroundControlPlane(cluster, placed));
    eks.plan().ofType(RULE).stream()
        .filter(rule -> rule.action().changes() && !placed.contains(rule))
        .filter(
            rule -> rule.existsBefore() || rule.after().get("rule_action").texts().contains("deny"))
        .forEach(
            rule ->
                graph.doubt(
                    rule, "The plan does not show this network ACL's subnets and other rules."));
  }

  private void doubtAroundControlPlane(EksCluster cluster, Set<Resource> placed) {
    String vpc = cluster.current("vpc_config.vpc_id").text().orElse("");
    for (String id : cluster.current("vpc_config.subnet_ids").texts()) {
      List<Resource> parts = new ArrayList<>();
      if (eks.vpc().subnets().stream().noneMatch(it -> it.id().equals(id))
          && filter(id, vpc, Side.BEFORE, parts).narrowsTo(filter(id, vpc, Side.AFTER, parts))) {
        Cuts.changed(parts, List.of())
            .forEach(
                it ->
                    graph.doubt(
                        it,
                        "preflight does not work out what still reaches the control plane's subnet."));
      }
      placed.addAll(parts);
    }
  }

  /** An ACL keeps no state, so answers need a rule of their own. */
  private List<Traffic> needed(ClusterSubnet subnet) {
    List<String> siblings =
        eks.vpc().subnets().stream()
            .filter(
                it ->
                    it.vpc().equals(subnet.vpc())
                        && !it.equals(subnet)
                        && it.hasNodes() == subnet.hasNodes())
            .flatMap(it -> eks.subnets().cidr(it.id()).stream())
            .toList();
    Predicate<String> outside = peer -> false;
    String noAnswers =
        "answers from registries and AWS do not come back to the nodes' ephemeral ports";
    String noApi = "nodes cannot reach the API server's ENIs on tcp 443";
    String noKubelets = "the control plane cannot reach kubelets on tcp 10250";
    String noDns = "pods cannot reach cluster DNS in other subnets";
    List<Traffic> needed = new ArrayList<>();
    needed.add(
        new Traffic(
            false, "tcp", 443, outside, "nodes cannot reach registries and AWS on tcp 443"));
    needed.add(new Traffic(true, "tcp", EPHEMERAL, outside, noAnswers));
    for (String sibling : siblings) {
      Predicate<String> inside = peer -> IpRange.covers(List.of(peer), sibling);
      needed.add(new Traffic(false, "tcp", 443, inside, noApi));
      needed.add(new Traffic(true, "tcp", 10250, inside, noKubelets));
      needed.add(new Traffic(false, "udp", 53, inside, noDns));
      needed.add(new Traffic(true, "udp", 53, inside, noDns));
    }
    return needed;
  }

  private PacketFilter filter(String subnet, String vpc, Side side, List<Resource> parts) {
    Plan plan = eks.plan();
    Map<String, Resource> acls = side.index(plan, ACL, DEFAULT);
    List<Resource> associations =
        plan.ofType(ASSOCIATION).stream()
            .filter(it -> it.latest("subnet_id").texts().contains(subnet))
            .toList();
    parts.addAll(associations);
    Stream<Resource> attached =
        associations.isEmpty()
            ? acls.values().stream().filter(it -> subnetsOf(it, side).contains(subnet))
            : associations.stream()
                .flatMap(it -> side.link(plan, it, "network_acl_id", ACL).stream())
                .flatMap(key -> Stream.ofNullable(acls.get(key)));
    Stream<Resource> defaults =
        acls.values().stream()
            .filter(it -> it.type().equals(DEFAULT))
            .filter(it -> it.latest("vpc_id").texts().contains(vpc) || !it.existsBefore());
    Optional<Resource> acl = Stream.concat(attached, defaults).findFirst();
    if (acl.isEmpty()) {
      return PacketFilter.OPEN;
    }
    parts.add(acl.get());
    Set<Entry> entries = new LinkedHashSet<>();
    for (String block : List.of("ingress", "egress")) {
      Value rules = side.of(acl.get()).get(block);
      if (rules.hasUnknown()
          && plan.configuration().expression(acl.get().address(), block) != Value.ABSENT) {
        graph.doubt(acl.get(), "Its rules are not known until apply.");
        return PacketFilter.OPEN;
      }
      rules
          .items()
          .forEach(rule -> entries.add(entry(rule, block.equals("ingress"), "rule_no", "action")));
    }
    // An ACL's state lists the rules of separate resources too, and keeps them in the plan.
    String key = side.key(acl.get());
    Function<Value, Entry> separate =
        rule -> entry(rule, !rule.get("egress").isTrue(), "rule_number", "rule_action");
    List<Resource> own =
        plan.ofType(RULE).stream()
            .filter(
                it ->
                    Stream.of(Side.values())
                        .anyMatch(
                            at ->
                                at.link(plan, it, "network_acl_id", ACL).equals(Optional.of(key))))
            .toList();
    parts.addAll(own);
    own.stream()
        .filter(Resource::existsBefore)
        .forEach(it -> entries.remove(separate.apply(it.before())));
    own.stream()
        .map(side::of)
        .filter(it -> it != Value.ABSENT)
        .forEach(it -> entries.add(separate.apply(it)));
    return new PacketFilter(List.copyOf(entries), false);
  }

  private static List<String> subnetsOf(Resource acl, Side side) {
    return (side == Side.BEFORE ? acl.before().get("subnet_ids") : acl.latest("subnet_ids"))
        .texts();
  }

  private static Entry entry(Value rule, boolean inbound, String number, String action) {
    SecurityGroupRule ports =
        SecurityGroupRule.of("", inbound, rule, rule.get("cidr_block").text().orElse("::/0"));
    return new Entry(
        rule.get(number).integer().orElse(0),
        inbound,
        rule.get(action).texts().contains("allow"),
        ports.protocol().equals("-1") ? "" : ports.protocol(),
        ports.from(),
        ports.to(),
        ports.peer());
  }
}
