package dev.preflight.kubeadm.usage;

import dev.preflight.aws.iam.Grants;
import dev.preflight.aws.iam.IamPlan;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.vpc.Egress;
import dev.preflight.aws.vpc.Routing;
import dev.preflight.aws.vpc.SecurityGroupRule;
import dev.preflight.aws.vpc.SecurityGroups;
import dev.preflight.aws.vpc.SpecificRoutes;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.fact.Facts;
import dev.preflight.io.Bundled;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kubeadm.machine.Member;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.IpRange;
import dev.preflight.model.change.Ties;
import dev.preflight.model.usage.FilterCuts;
import dev.preflight.model.usage.Loss;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.model.usage.Use;
import dev.preflight.model.usage.Use.Stake;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the EC2 instances of a self-managed cluster lose around them: ports, routes and permissions.
 *
 * @param nodes the instances that stay, and are nodes or look as if they were
 */
public record MachineLosses(Plan plan, Facts facts, List<Resource> nodes, UsageGraph graph) {
  private static final List<List<String>> TRAFFIC = Bundled.table("kubeadm-traffic.tsv");

  public void add() {
    if (SecurityGroups.changeIn(plan)) {
      addPorts();
    }
    addRoutes();
    plan
        .ofType(
            "aws_network_acl",
            "aws_default_network_acl",
            "aws_network_acl_rule",
            "aws_network_acl_association")
        .stream()
        .filter(
            it ->
                it.action().changes()
                    && !Set.of("tags", "tags_all")
                        .containsAll(it.before().changedFields(it.after())))
        .forEach(
            it ->
                graph.doubt(
                    it,
                    "preflight does not work out what a network ACL does to self-managed nodes."));
    addRoles();
  }

  private List<String> ofNodes(String attribute) {
    return nodes.stream()
        .flatMap(it -> it.before().get(attribute).texts().stream())
        .distinct()
        .toList();
  }

  private void addPorts() {
    List<String> groups = ofNodes("vpc_security_group_ids");
    List<String> addresses = ofNodes("private_ip");
    Predicate<String> isNodes =
        peer ->
            groups.contains(peer)
                || addresses.stream().anyMatch(ip -> IpRange.covers(List.of(peer), ip));
    Map<SecurityGroupRule, Resource> lost = SecurityGroups.lost(plan);
    lost.keySet().removeIf(rule -> !groups.contains(rule.group()) || rule.isForAdministration());
    lost.forEach(
        (rule, holder) ->
            graph.doubt(holder, "preflight does not know who uses " + rule.describe() + "."));

    SecurityGroups after = new SecurityGroups(plan, Side.AFTER);
    long servers = after.all().keySet().containsAll(groups) ? serversAt(addresses) : 0;
    for (List<String> traffic : TRAFFIC) {
      Predicate<SecurityGroupRule> opens =
          rule -> rule.inbound() && rule.opens("tcp", Integer.parseInt(traffic.get(0)));
      Stake stake = servers >= Integer.parseInt(traffic.get(1)) ? Stake.BREAKS : Stake.AT_RISK;
      // A peer that is yet to be made, or a prefix list, may take in the nodes.
      if (after.in(groups).keySet().stream()
          .noneMatch(
              opens.and(
                  rule -> isNodes.test(rule.peer()) || !rule.peer().matches("sg-.*|.*/\\d+")))) {
        lost.forEach(
            (rule, holder) -> {
              if (opens.test(rule) && isNodes.test(rule.peer())) {
                cut(holder, "the rule for " + rule.describe(), stake, traffic.get(2));
              }
            });
      }
    }
  }

  /** How many control-plane nodes are seen to run at these IP addresses. */
  private long serversAt(List<String> addresses) {
    return ClusterFacts.states(facts).stream()
        .flatMap(state -> state.nodes().known().stream())
        .flatMap(List::stream)
        .filter(
            node ->
                Member.isControlPlane(node) && !Collections.disjoint(node.internalIps(), addresses))
        .count();
  }

  /** A subnet with a Kubernetes tag is judged by that tag, whatever runs in it. */
  private void addRoutes() {
    Routing before = new Routing(plan, Side.BEFORE, facts);
    Routing after = new Routing(plan, Side.AFTER, facts);
    Map<String, Subnets.Planned> planned = Subnets.planned(plan, Side.BEFORE);
    for (String id : ofNodes("subnet_id")) {
      Optional<Subnets.Planned> subnet = Optional.ofNullable(planned.get(id));
      if (subnet.filter(it -> Ties.isTagged(it.resource())).isEmpty()) {
        String vpc = subnet.flatMap(Subnets.Planned::vpc).orElse("");
        compare(id, before.egress(id, vpc), after.egress(id, vpc));
      }
    }
  }

  private void compare(String subnet, Egress was, Egress now) {
    new SpecificRoutes(plan)
        .lost(was, now)
        .forEach(
            route ->
                graph.doubt(
                    route.holder(),
                    "preflight does not know who uses the route to " + route.destination() + "."));
    Stream.concat(was.hops().stream(), now.hops().stream())
        .filter(hop -> hop.action().changes() && was.isOpen() && !now.isOpen())
        .findFirst()
        .ifPresent(
            hop ->
                cut(
                    hop,
                    "the way out of " + subnet,
                    Stake.AT_RISK,
                    "its nodes may no longer reach registries and AWS, as " + now.story()));
  }

  private void cut(Resource cause, String what, Stake stake, String effect) {
    Thing thing = new Thing(what, "", cause.address().text());
    String fate = cause.address() + (cause.existsAfter() ? " changes" : " is deleted");
    graph.lose(
        Loss.of(
                thing,
                "removes",
                AttributeRef.block(cause.address()),
                fate,
                "keep it, or put its successor in place in an earlier apply")
            .under(FilterCuts.RULE));
    graph.use(thing, Use.by(Thing.NOBODY, stake, effect));
  }

  /** The cloud controller and the CSI drivers commonly run on the node's own role. */
  private void addRoles() {
    List<String> profiles = ofNodes("iam_instance_profile");
    Set<String> names =
        plan.ofType("aws_iam_instance_profile").stream()
            .map(Resource::before)
            .filter(it -> !Collections.disjoint(it.get("name").texts(), profiles))
            .flatMap(it -> it.get("role").texts().stream())
            .collect(Collectors.toSet());
    IamPlan iam = new IamPlan(plan, facts);
    for (IamRole role : iam.touched()) {
      Grants grants = iam.grants(role);
      boolean loses =
          role.isDestroyed()
              || iam.withEditedTrust().contains(role)
              || !grants.loss().policies().isEmpty()
              || grants.loss().undecided();
      if (loses && names.contains(role.name())) {
        Stream.concat(
                role.addresses().stream(), grants.causes().stream().map(AttributeRef::address))
            .flatMap(address -> plan.at(address).stream())
            .forEach(
                it ->
                    graph.doubt(
                        it,
                        "preflight does not know what runs on the nodes' role "
                            + role.name()
                            + "."));
      }
    }
  }
}
