package dev.preflight.eks.network;

import dev.preflight.aws.vpc.Hosts;
import dev.preflight.aws.vpc.SecurityGroupRule;
import dev.preflight.aws.vpc.SecurityGroups;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.access.MetadataAccess;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Traffic that security groups let through before the apply and not after it. */
public final class FirewallCuts {
  private final EksAnalysis eks;
  private final Cuts cuts;
  private final SecurityGroups rulesBefore;
  private final SecurityGroups rulesAfter;
  private final Set<String> accountedFor = new HashSet<>();

  public FirewallCuts(EksAnalysis eks, Cuts cuts) {
    this.eks = eks;
    this.cuts = cuts;
    rulesBefore = new SecurityGroups(eks.plan(), Side.BEFORE);
    rulesAfter = new SecurityGroups(eks.plan(), Side.AFTER);
  }

  public void find(Findings out) {
    eks.survivingClusters().forEach(cluster -> find(cluster, out));
    if (eks.clusters().stream().noneMatch(EksCluster::isDestroyed)) {
      new TreeMap<>(rulesBefore.all()).forEach(this::findByTag);
    }
  }

  private void find(EksCluster cluster, Findings out) {
    ClusterHosts hosts = new ClusterHosts(cluster);
    accountedFor.addAll(hosts.controlPlane(Side.BEFORE).groups());
    WebhookFlows webhooks = new WebhookFlows(cluster.state());
    for (NodeGroup group : cluster.model().groups()) {
      String name = Phrases.quoted(group.name());
      Optional<Firewall> before = firewall(hosts, group, Side.BEFORE);
      Optional<Firewall> after = firewall(hosts, group, Side.AFTER);
      before.ifPresent(old -> accountedFor.addAll(old.nodes().groups()));
      if (before.isPresent() && after.isPresent()) {
        Stream.concat(Flow.ESSENTIAL.stream(), webhooks.into(group))
            .forEach(flow -> check(flow, before.get(), after.get(), "the nodes of " + name, true));
        nextNodes(hosts, group, after.get())
            .ifPresent(
                next ->
                    Flow.ESSENTIAL.forEach(
                        flow ->
                            check(flow, after.get(), next, "the next nodes of " + name, false)));
        if (narrowsFromControlPlane(before.get(), after.get())) {
          webhooks.requirePorts(out);
        }

      } else if (group.before().isPresent() && group.after().isPresent()) {
        out.notChecked(
            "the plan does not hold the launch template that gives "
                + name
                + " its security groups");
      }
    }
  }

  public void findForNewGroups(EksCluster cluster, Findings out) {
    ClusterHosts hosts = new ClusterHosts(cluster);
    for (NodeGroup group : cluster.model().groups()) {
      firewall(hosts, group, Side.AFTER)
          .filter(
              next ->
                  group.before().isEmpty()
                      && hosts.ownGroup().isPresent()
                      && !next.nodes().groups().isEmpty())
          .ifPresent(next -> checkNew(next, group, hosts, out));
    }
  }

  private void checkNew(Firewall next, NodeGroup group, ClusterHosts hosts, Findings out) {
    // Nodes that run in the same security groups show that those are enough, in their own subnets.
    List<String> subnets = group.after().orElseThrow().subnets();
    List<Firewall> tried = new ArrayList<>();
    for (NodeGroup other : hosts.cluster().model().groups()) {
      Optional<Firewall> old =
          firewall(hosts, other, Side.BEFORE)
              .filter(one -> next.nodes().groups().containsAll(one.nodes().groups()));
      if (old.isPresent()
          && !subnets.isEmpty()
          && other.before().orElseThrow().subnets().containsAll(subnets)) {
        return;
      }
      old.ifPresent(tried::add);
    }
    for (Flow flow :
        Flow.ESSENTIAL.stream().filter(it -> it.severity() == Severity.BLOCKER).toList()) {
      for (boolean inbound : flow.ends()) {
        Firewall.Gate gate = next.gate(flow, inbound);
        List<Firewall.Gate> known = tried.stream().map(old -> old.gate(flow, inbound)).toList();
        if (!known.stream().allMatch(Firewall.Gate::open)) {
          continue; // Running nodes get through by a rule that the plan does not show.
        }
        List<String> leftOut = new ArrayList<>(gate.leftOut());
        known.forEach(old -> leftOut.removeAll(old.leftOut()));
        if (!gate.open() && (gate.certain() || !known.isEmpty())) {
          addNew(flow, next, group, hosts, "", gate.certain());
        } else if (!leftOut.isEmpty()) {
          addNew(flow, next, group, hosts, only(leftOut), false);
        } else if (next.hangsOnUnknownSubnets(flow, inbound)) {
          out.notChecked(
              "security groups let nodes in by CIDR block, and the subnets of "
                  + Phrases.quoted(group.name())
                  + " have no known range");
        }
      }
    }
  }

  private void addNew(
      Flow flow, Firewall next, NodeGroup group, ClusterHosts hosts, String part, boolean proved) {
    List<AttributeRef> template =
        Cuts.blocks(
            hosts.cluster().resourcesOf(group).flatMap(EksGroup::templateAfter).stream().toList());
    cuts.add(
        proved ? flow.severity() : Severity.WARNING,
        Stream.concat(Stream.of(AttributeRef.block(group.address())), template.stream()).toList(),
        "the new nodes of " + Phrases.quoted(group.name()) + part,
        flow.loss(),
        List.of(
            "their launch template puts them in "
                + Phrases.list(next.nodes().groups())
                + ", and not in the cluster's own security group"),
        "add the cluster's cluster_security_group_id to the launch template's security groups, or allow their subnets in the rules that name CIDR blocks");
  }

  private static String only(List<String> ranges) {
    return ", for traffic from or to " + Phrases.list(ranges) + ",";
  }

  /** An Auto Scaling group launches from its changed template, though it replaces no node. */
  private Optional<Firewall> nextNodes(ClusterHosts hosts, NodeGroup group, Firewall running) {
    return hosts
        .cluster()
        .resourcesOf(group)
        .filter(own -> !own.isManaged() && MetadataAccess.launchesAnew(own))
        .flatMap(own -> hosts.nodes(group, Side.AFTER, Side.AFTER))
        .filter(next -> !next.groups().equals(running.nodes().groups()))
        .map(next -> new Firewall(rulesAfter, running.ownGroup(), running.controlPlane(), next));
  }

  private Optional<Firewall> firewall(ClusterHosts hosts, NodeGroup group, Side side) {
    // Until something replaces them, nodes keep the security groups that they started with.
    Side launched = group.operation().kind() == Operation.Kind.UNTOUCHED ? Side.BEFORE : side;
    SecurityGroups rules = side == Side.BEFORE ? rulesBefore : rulesAfter;
    return hosts
        .nodes(group, side, launched)
        .map(nodes -> new Firewall(rules, hosts.ownGroup(), hosts.controlPlane(side), nodes));
  }

  /**
   * With no node group in the plan, as with Karpenter, a tag is the only sign that nodes use a
   * security group.
   */
  private void findByTag(String key, Resource group) {
    if (!accountedFor.contains(key)
        && !group.action().destroys()
        && ClusterSubnets.kubernetesTag(group.latest("tags")).isPresent()) {
      Hosts unknown = new Hosts(List.of(), List.of(), Optional.empty());
      Hosts nodes = new Hosts(List.of(key), List.of(), Optional.empty());
      Firewall before = new Firewall(rulesBefore, Optional.empty(), unknown, nodes);
      Firewall after = new Firewall(rulesAfter, Optional.empty(), unknown, nodes);
      Flow.ESSENTIAL.forEach(
          flow -> check(flow, before, after, "any nodes in " + group.address(), false));
    }
  }

  private void check(
      Flow flow, Firewall before, Firewall after, String victim, boolean nodesShown) {
    for (boolean inbound : flow.ends()) {
      Firewall.Gate was = before.gate(flow, inbound);
      Firewall.Gate now = after.gate(flow, inbound);
      List<String> leftOut =
          now.leftOut().stream().filter(range -> !was.leftOut().contains(range)).toList();
      if (was.open() && !now.open()) {
        add(flow, was, after, victim, nodesShown && was.certain() && now.certain());
      } else if (was.open() && !leftOut.isEmpty()) {
        add(flow, was, after, victim + only(leftOut), false);
      }
    }
  }

  private void add(Flow flow, Firewall.Gate was, Firewall after, String victim, boolean proved) {
    List<AttributeRef> causes = new ArrayList<>();
    List<String> evidence = new ArrayList<>();
    for (Map.Entry<SecurityGroupRule, Resource> grant : was.grants().entrySet()) {
      SecurityGroupRule rule = grant.getKey();
      Optional<Resource> revoker = revoker(rule, grant.getValue());
      if (revoker.isPresent()) {
        causes.add(AttributeRef.block(revoker.get().address()));
        evidence.add(
            Cuts.fate(revoker.get())
                + ": "
                + rule.group()
                + " no longer allows "
                + rule.describe());
      }
    }
    for (Hosts end : List.of(after.nodes(), after.controlPlane())) {
      end.move().ifPresent(move -> causes.add(move.setting()));
      end.move().ifPresent(move -> evidence.add(move.setting().address() + ": " + move.text()));
    }
    if (!proved) {
      evidence.add("a rule or a network that the plan does not show may still allow it");
    }
    String fix =
        "keep the rule, or allow %s %s by another one in an earlier apply"
            .formatted(flow.protocol(), flow.port());
    Severity severity = proved ? flow.severity() : Severity.WARNING;
    cuts.add(new Cuts.Cut(severity, causes, victim, flow.loss(), evidence, fix, flow.workloads()));
  }

  /** A security group's inline rules can also revoke what a separate resource granted. */
  private Optional<Resource> revoker(SecurityGroupRule rule, Resource owner) {
    if (rulesAfter.in(List.of(rule.group())).containsKey(rule)) {
      return Optional.empty();
    }
    return Stream.of(owner, rulesBefore.all().getOrDefault(rule.group(), owner))
        .filter(one -> one.action().changes())
        .findFirst();
  }

  private static boolean narrowsFromControlPlane(Firewall before, Firewall after) {
    Set<SecurityGroupRule> lost = before.rules().in(before.nodes().groups()).keySet();
    lost.removeAll(after.rules().in(after.nodes().groups()).keySet());
    return lost.stream().anyMatch(one -> one.inbound() && before.controlPlane().mayBe(one.peer()));
  }
}
