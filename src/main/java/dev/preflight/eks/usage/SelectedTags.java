package dev.preflight.eks.usage;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsScopes;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.access.RoleUses;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.fact.Fact;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.CustomResources.Ec2NodeClass;
import dev.preflight.kube.CustomResources.Selector;
import dev.preflight.kube.Kind;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Phrases;
import dev.preflight.model.objects.ObjectSet;
import dev.preflight.model.usage.CloudLosses;
import dev.preflight.model.usage.Loss;
import dev.preflight.model.usage.Surroundings;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.model.usage.Use;
import dev.preflight.model.usage.Use.Stake;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Subnets and security groups that controllers find by a tag, and that lose it or go. */
record SelectedTags(EksAnalysis eks, Surroundings around, UsageGraph graph) {
  private static final String DISCOVERY = "karpenter.sh/discovery";
  private static final String CLUSTER = "kubernetes.io/cluster/";
  private static final String AUTOSCALER = "k8s.io/cluster-autoscaler/";
  private static final String FIX =
      "keep the tag in the code, or list its key under ignore_tags in the provider if something else sets it";

  /** One subnet or security group, with its tags on both sides. */
  private record Tagged(
      Resource resource, String id, Map<String, String> before, Map<String, String> after) {
    boolean isSubnet() {
      return id.startsWith("subnet-") || resource.type().equals(Subnets.TYPE);
    }

    String clusterName() {
      Optional<String> inKey =
          before.keySet().stream()
              .filter(this::keepsClusterTag)
              .findFirst()
              .map(key -> key.substring(CLUSTER.length()));
      return before.getOrDefault(DISCOVERY, inKey.orElse(""));
    }

    boolean keepsClusterTag(String key) {
      return key.startsWith(CLUSTER) && after.containsKey(key);
    }

    List<Selector> selectors(Ec2NodeClass nodeClass) {
      return nodeClass
          .selectors()
          .map(it -> isSubnet() ? it.subnets() : it.securityGroups())
          .orElse(List.of());
    }
  }

  void add() {
    eks.plan().ofType(EksGroup.SELF_MANAGED, "aws_autoscaling_group_tag").stream()
        .filter(it -> it.action().changes())
        .forEach(this::checkScalingGroup);
    if (!eks.plan().changesAny(Subnets.TYPE, "aws_security_group", "aws_ec2_tag")
        || eks.clusters().stream().anyMatch(EksCluster::isDestroyed)) {
      return;
    }
    List<Tagged> all =
        Stream.concat(
                eks.plan().ofType(Subnets.TYPE, "aws_security_group").stream()
                    .map(SelectedTags::own),
                eks.plan().ofType("aws_ec2_tag").stream().map(SelectedTags::apart))
            .toList();
    for (Tagged one : all) {
      List<String> lost =
          one.before.keySet().stream()
              .filter(key -> !one.before.getOrDefault(key, "").equals(one.after.get(key)))
              .toList();
      if (!lost.isEmpty()) {
        lose(one, lost, all);
      }
    }
  }

  /** A tag that goes with its Auto Scaling group is part of that group's loss. */
  private void checkScalingGroup(Resource resource) {
    boolean isTag = resource.type().equals("aws_autoscaling_group_tag");
    Value name = resource.before().get(isTag ? "autoscaling_group_name" : "name");
    Set<String> kept =
        eks.plan().ofType("aws_autoscaling_group_tag").stream()
            .filter(it -> it.latest("autoscaling_group_name").equals(name))
            .flatMap(it -> tagKeys(it.after()))
            .collect(Collectors.toCollection(HashSet::new));
    tagKeys(resource.after()).forEach(kept::add);
    List<String> lost =
        tagKeys(resource.before())
            .filter(
                key ->
                    !kept.contains(key) && (key.startsWith(AUTOSCALER) || key.startsWith(CLUSTER)))
            .sorted()
            .toList();
    boolean groupStays = isTag ? !RoleUses.endIn(eks.plan()) : resource.action() == Action.UPDATE;
    if (!lost.isEmpty() && groupStays && !resource.after().get("tag").hasUnknown()) {
      Thing thing = new Thing("the tag " + Phrases.list(lost), "", resource.address().text());
      graph.lose(
          Loss.of(
              thing,
              "removes",
              AttributeRef.of(resource, "tag"),
              resource.address() + " loses it",
              FIX));
      graph.use(
          thing,
          Use.by(
              Thing.NOBODY,
              Stake.AT_RISK,
              lost.get(0).startsWith(AUTOSCALER)
                  ? "Cluster Autoscaler finds the group, and learns what its nodes offer, by such tags"
                  : "controllers tell the cluster's instances from others by it"));
    }
  }

  private static Stream<String> tagKeys(Value side) {
    return side.get("tag").items().stream().flatMap(tag -> tag.get("key").texts().stream());
  }

  private static Tagged own(Resource resource) {
    Map<String, String> before =
        resource
            .before()
            .get(resource.before().get("tags_all").isUnset() ? "tags" : "tags_all")
            .textMap();
    Map<String, String> after = new HashMap<>(resource.after().get("tags_all").textMap());
    after.putAll(resource.after().get("tags").textMap());
    // A value that is not known yet is taken to come out the same.
    before.forEach(
        (key, value) -> {
          if (resource.after().get("tags").get(key).isUnknown()
              || (resource.after().get("tags_all").isUnknown()
                  && resource.before().get("tags").get(key).isUnset())) {
            after.putIfAbsent(key, value);
          }
        });
    return new Tagged(resource, resource.before().get("id").text().orElse(""), before, after);
  }

  private static Tagged apart(Resource tag) {
    Function<Value, Map<String, String>> read =
        side ->
            side.get("key")
                .text()
                .map(key -> Map.of(key, side.get("value").text().orElse("")))
                .orElse(Map.of());
    return new Tagged(
        tag,
        tag.latest("resource_id").text().orElse(""),
        read.apply(tag.before()),
        read.apply(tag.after()));
  }

  private void lose(Tagged one, List<String> lost, List<Tagged> all) {
    Resource resource = one.resource;
    boolean goes = !resource.type().equals("aws_ec2_tag") && resource.action().destroys();
    List<String> known =
        lost.stream()
            .filter(key -> key.equals(DISCOVERY) || key.startsWith("kubernetes.io/"))
            .toList();
    // An EC2NodeClass may select by the cluster tag's value.
    boolean selectable = known.contains(DISCOVERY) || known.stream().anyMatch(one::keepsClusterTag);
    Fact<List<Ec2NodeClass>> classes = nodeClasses(one, selectable);
    List<Use> uses = new ArrayList<>();
    for (Ec2NodeClass nodeClass : classes.known().stream().flatMap(List::stream).toList()) {
      Predicate<Tagged> stays =
          it ->
              it.isSubnet() == one.isSubnet()
                  && it.resource.existsAfter()
                  && it.selectors(nodeClass).stream()
                      .anyMatch(term -> term.selects(it.id, it.after));
      if (!stays.test(one)
          && one.selectors(nodeClass).stream().anyMatch(term -> term.selects(one.id, one.before))) {
        String what = one.isSubnet() ? "subnet" : "security group";
        boolean last = all.stream().noneMatch(stays);
        uses.add(
            Use.by(
                new Thing("EC2NodeClass", nodeClass.name(), ""),
                last ? Stake.BREAKS : Stake.AT_RISK,
                last
                    ? "no %s in this plan is left for it to select, so Karpenter can launch no node"
                        .formatted(what)
                    : "its nodes with that %s drift, and Karpenter replaces them".formatted(what)));
      }
    }
    if (!goes) {
      known.stream().flatMap(key -> ofLoadBalancers(one, key).stream()).forEach(uses::add);
    } else if (known.stream().anyMatch(key -> key.matches("kubernetes.io/role/.*elb"))) {
      graph.doubt(
          resource, "It is tagged for load balancers, and one that is in it fails the delete.");
    }
    if (uses.isEmpty() && known.isEmpty()) {
      return;
    }
    Thing thing =
        goes
            ? CloudLosses.thing(resource)
            : new Thing(
                "the tag " + Phrases.list(known.isEmpty() ? lost : known),
                "",
                resource.address().text());
    if (!goes) {
      boolean kept = one.after.keySet().containsAll(lost);
      Loss loss =
          Loss.of(
              thing,
              kept ? "changes" : "removes",
              AttributeRef.of(resource, resource.type().equals("aws_ec2_tag") ? "key" : "tags"),
              resource.address() + (kept ? " gets another value for it" : " loses it"),
              FIX);
      String effect =
          "an EC2NodeClass that selects it no longer finds this, so Karpenter replaces its nodes or can launch none";
      graph.lose(known.contains(DISCOVERY) ? loss.presuming(Stake.AT_RISK, effect) : loss);
    }
    graph.uses(thing, Fact.of(uses));
    if (selectable) {
      graph.uses(thing, classes.map(any -> List.of()));
    }
  }

  private Optional<Use> ofLoadBalancers(Tagged one, String key) {
    // It reads only the key of the cluster's tag, and takes 1 or nothing as a role's value.
    if (one.keepsClusterTag(key)
        || "1".equals(one.after.get(key))
        || "".equals(one.after.get(key))) {
      return Optional.empty();
    }
    Thing controller = new Thing("the load balancer controller", "", "");
    if (one.isSubnet() && key.startsWith("kubernetes.io/role/")) {
      return Optional.of(
          Use.by(
              controller,
              Stake.AT_RISK,
              "it finds subnets for new load balancers by that tag; existing ones stay"));
    }
    // A node with several security groups may well have another one with the tag.
    boolean alone =
        eks.plan().ofType("aws_launch_template").stream()
            .map(it -> it.latest("vpc_security_group_ids").texts())
            .noneMatch(ids -> ids.size() > 1 && ids.contains(one.id));
    return Optional.of(
            Use.by(
                controller,
                Stake.AT_RISK,
                "it needs one security group with that tag on each node, to open its ports"))
        .filter(any -> !one.isSubnet() && key.startsWith(CLUSTER) && alone);
  }

  /**
   * Those in the cluster and the plan. A root without a cluster finds its own by the tag's value,
   * or by its nodes.
   */
  private Fact<List<Ec2NodeClass>> nodeClasses(Tagged one, boolean isWanted) {
    List<Fact<ClusterState>> states =
        new ArrayList<>(eks.survivingClusters().stream().map(EksCluster::state).toList());
    String name = one.clusterName();
    AwsScope scope = AwsScopes.of(eks.plan(), one.resource);
    ClusterQuery byTag =
        new ClusterQuery(
            "eks/" + name,
            name,
            List.of(),
            Optional.of(new ClusterQuery.Eks(name, scope)),
            Set.of(ClusterQuery.Extra.EKS));
    if (isWanted) {
      (states.isEmpty()
              ? List.of(byTag)
              : eks.survivingClusters().stream().map(EksCluster::query).toList())
          .forEach(graph::need);
    }
    if (states.isEmpty()) {
      states.add(
          around.subnets().all().stream()
              .flatMap(it -> around.subnets().stateIn(it).stream())
              .findFirst()
              .map(Fact::of)
              .orElseGet(() -> Fact.unavailable(ClusterFacts.missing(eks.facts(), byTag.key()))));
    }
    Map<String, Ec2NodeClass> classes = new TreeMap<>();
    for (Fact<ClusterState> state : states) {
      Fact<List<Ec2NodeClass>> listed = state.flatMap(it -> it.get(Kind.EC2_NODE_CLASSES));
      if (listed.missing().isPresent()) {
        return listed;
      }
      listed.known().ifPresent(found -> found.forEach(it -> classes.put(it.name(), it)));
    }
    around.objects().all().stream()
        .filter(it -> it.kind().equals("EC2NodeClass") && it.stays())
        .flatMap(it -> ObjectSet.read(Kind.EC2_NODE_CLASSES, it.after()).stream())
        .forEach(it -> classes.put(it.name(), it));
    return classes.values().stream().allMatch(it -> it.selectors().isPresent())
        ? Fact.of(List.copyOf(classes.values()))
        : Fact.unavailable(
            "the snapshot holds no selectors of EC2NodeClasses; take a new one with this release");
  }
}
