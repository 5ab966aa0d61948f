package dev.preflight.eks.network;

import dev.preflight.aws.AwsScopes;
import dev.preflight.aws.vpc.Routing;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.model.IpRange;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Finds the subnets that clusters use: by their node groups, their nodes, or failing those, tags.
 */
final class ClusterSubnets {
  private final EksAnalysis eks;
  private final Map<String, Subnets.Planned> planned;
  private final Map<String, List<String>> byVpc = new HashMap<>();
  private final Map<String, Use> uses = new TreeMap<>();

  /** What runs in a subnet, or else what suggests that Kubernetes uses it. */
  private static final class Use {
    final Set<EksCluster> clusters = new LinkedHashSet<>();
    final Set<String> residents = new LinkedHashSet<>();
    Optional<EksCluster> namedBy = Optional.empty();
    String hint = "";
  }

  ClusterSubnets(EksAnalysis eks) {
    this.eks = eks;
    planned = Subnets.planned(eks.plan(), Side.BEFORE);
    planned.forEach(
        (id, subnet) ->
            byVpc.computeIfAbsent(subnet.vpc().orElse(""), key -> new ArrayList<>()).add(id));
    Set<String> abandoned = new HashSet<>();
    eks.clusters().stream()
        .filter(EksCluster::isDestroyed)
        .forEach(cluster -> abandoned.add(vpcOf(cluster)));
    eks.survivingClusters().forEach(cluster -> abandoned.remove(vpcOf(cluster)));
    planned.forEach(
        (id, subnet) ->
            kubernetesTag(subnet.values().get("tags"))
                .filter(tag -> !abandoned.contains(subnet.vpc().orElse("")))
                .ifPresent(tag -> use(id).hint = "is tagged " + tag));
    eks.survivingClusters().forEach(this::addCluster);
  }

  static Optional<String> kubernetesTag(Value tags) {
    return tags.fields().keySet().stream()
        .filter(key -> key.startsWith("kubernetes.io/") || key.equals("karpenter.sh/discovery"))
        .min(Comparator.naturalOrder());
  }

  private static String vpcOf(EksCluster cluster) {
    return cluster.current("vpc_config.vpc_id").text().orElse("");
  }

  private void addCluster(EksCluster cluster) {
    Set<String> grouped = new HashSet<>();
    for (NodeGroup group : cluster.model().groups()) {
      group.liveNodes().forEach(node -> grouped.add(node.name()));
      group
          .after()
          .filter(shape -> shape.size().max() > 0 || shape.size().desired() > 0)
          .ifPresent(
              shape -> add(shape.subnets(), cluster, "node group " + Phrases.quoted(group.name())));
    }
    for (Resource profile : cluster.parts("aws_eks_fargate_profile")) {
      String name = Phrases.quoted(profile.latest("fargate_profile_name").shown());
      add(profile.after().get("subnet_ids").texts(), cluster, "Fargate profile " + name);
    }
    List<String> own = cluster.current("vpc_config.subnet_ids").texts();
    if (!cluster.current("compute_config.node_pools").isUnset()) {
      add(own, cluster, "Auto Mode's nodes");
    } else if (cluster.model().groups().isEmpty()) {
      own.forEach(id -> use(id, cluster).hint = "is a subnet of cluster " + cluster.quotedName());
    }
    addUngrouped(
        cluster,
        cluster.state().flatMap(ClusterState::nodes).known().stream()
            .flatMap(List::stream)
            .filter(node -> !grouped.contains(node.name())));
  }

  /** Karpenter's nodes, and those of node groups in other Terraform states. */
  private void addUngrouped(EksCluster cluster, Stream<Node> nodes) {
    List<IpRange> ips =
        IpRange.parseAll(nodes.flatMap(node -> node.internalIps().stream()).toList());
    for (String id : byVpc.getOrDefault(vpcOf(cluster), List.of())) {
      Optional<IpRange> range = eks.subnets().cidr(id).flatMap(IpRange::parse);
      long inside = range.map(block -> ips.stream().filter(block::contains).count()).orElse(0L);
      if (inside > 0) {
        add(List.of(id), cluster, Phrases.count(inside, "running node"));
      }
    }
  }

  private void add(List<String> ids, EksCluster cluster, String resident) {
    for (String id : ids) {
      use(id, cluster).clusters.add(cluster);
      use(id).residents.add(resident);
    }
  }

  private Use use(String id, EksCluster cluster) {
    Use use = use(id);
    use.namedBy = use.namedBy.or(() -> Optional.of(cluster));
    return use;
  }

  private Use use(String id) {
    return uses.computeIfAbsent(id, key -> new Use());
  }

  List<ClusterSubnet> all() {
    Routing before = new Routing(eks.plan(), Side.BEFORE, eks.facts());
    Routing after = new Routing(eks.plan(), Side.AFTER, eks.facts());
    List<ClusterSubnet> subnets = new ArrayList<>();
    for (Map.Entry<String, Use> entry : uses.entrySet()) {
      String id = entry.getKey();
      Use use = entry.getValue();
      Optional<Subnets.Planned> subnet = Optional.ofNullable(planned.get(id));
      Optional<Resource> own = subnet.map(Subnets.Planned::resource);
      if (own.map(one -> !one.action().destroys()).orElse(id.startsWith("subnet-"))) {
        String name = own.map(one -> one.address().text()).orElse(id);
        String vpc =
            subnet
                .flatMap(Subnets.Planned::vpc)
                .or(() -> use.namedBy.map(ClusterSubnets::vpcOf))
                .orElse("");
        subnets.add(
            new ClusterSubnet(
                id,
                name,
                vpc,
                own.map(one -> AwsScopes.of(eks.plan(), one))
                    .orElseGet(() -> use.namedBy.orElseThrow().scope()),
                subnet
                    .filter(one -> one.values().get("map_public_ip_on_launch").isFalse())
                    .isEmpty(),
                use.clusters,
                name
                    + " "
                    + (use.residents.isEmpty() ? use.hint : "holds " + Phrases.list(use.residents)),
                before.egress(id, vpc),
                after.egress(id, vpc)));
      }
    }
    subnets.sort(Comparator.comparing(ClusterSubnet::name));
    return subnets;
  }
}
