package dev.preflight.eks.cluster;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.eks.nodegroup.Membership;
import dev.preflight.eks.nodegroup.NodeShapes;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.kube.ServerAddress;
import dev.preflight.model.KubeVersion;
import dev.preflight.platform.Evidence;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Whether a snapshot or a listing is of this EKS cluster. */
record EksEvidence(EksCluster cluster) {
  static Evidence in(EksCluster cluster, ClusterState state) {
    EksEvidence own = new EksEvidence(cluster);
    return byUrl("OIDC issuer", state.identity().issuer(), cluster.issuer(), url -> url)
        .or(
            () ->
                byUrl(
                    "API server",
                    state.identity().server(),
                    cluster.current("endpoint").text(),
                    ServerAddress::of))
        .or(() -> state.nodes().known().map(own::byNodes))
        .orElse(Evidence.NOTHING_AGAINST);
  }

  /** A URL that is not EKS's may be a proxy or a tunnel to this cluster. */
  private static Optional<Evidence> byUrl(
      String what,
      Optional<String> given,
      Optional<String> planned,
      Function<String, Object> comparable) {
    if (given.isPresent() && given.map(comparable).equals(planned.map(comparable))) {
      return Optional.of(Evidence.SAME_IDENTITY);
    }
    return given
        .filter(
            url ->
                planned.isPresent()
                    && ServerAddress.hostOf(url).matches(".*\\.eks\\..*amazonaws\\.com.*"))
        .map(url -> Evidence.otherCluster("its " + what + " is " + url));
  }

  private Evidence byNodes(List<Node> nodes) {
    Evidence found =
        Evidence.ofRegion(nodes, Optional.of(cluster.scope().region()).filter(it -> !it.isEmpty()))
            .and(
                Evidence.of(
                    nodes,
                    "cluster",
                    node -> node.label("alpha.eksctl.io/cluster-name"),
                    List.of(cluster.name())))
            .and(
                Evidence.of(
                    nodes,
                    node -> Optional.of(node.providerId()),
                    id -> id.matches("|(aws|eks).*"),
                    id -> "its nodes are not on AWS"));
    if (cluster.plan().isApplied()) {
      // Groups and versions that differ from the plan are then what is looked for.
      List<String> subnets =
          cluster.groups().stream().flatMap(it -> it.subnetsBefore().stream()).toList();
      return found.and(
          Evidence.ofSubnets(nodes, "the cluster", allOrNone(subnets, cluster.subnets()::cidr)));
    }
    Membership membership = new Membership(cluster, nodes);
    List<EksGroup> seen =
        cluster.groups().stream().filter(group -> !membership.of(group).isEmpty()).toList();
    if (seen.isEmpty()) {
      return cluster.groups().stream().anyMatch(group -> group.isManaged() && hasNodes(group))
          ? found.and(
              Evidence.otherCluster("none of its nodes belongs to a node group of the plan"))
          : found;
    }
    // Which nodes are a self-managed group's may be a guess, so managed groups speak first.
    boolean anyManaged = seen.stream().anyMatch(EksGroup::isManaged);
    Evidence versions = Evidence.NOTHING_AGAINST;
    for (EksGroup group : seen) {
      if (anyManaged ? group.isManaged() : hasNodes(group)) {
        found = found.and(byPlace(group, membership.of(group)));
        versions =
            versions.or(Evidence.ofVersion(membership.of(group), nameOf(group), versionOf(group)));
      }
    }
    return found.and(versions).and(Evidence.HAS_ITS_NODES);
  }

  private static String nameOf(EksGroup group) {
    return group.nameBefore().orElse("");
  }

  /** With an AMI of its own, a node group's version says nothing of its kubelets. */
  private static Optional<KubeVersion> versionOf(EksGroup group) {
    Value before = group.resource().before();
    return before
        .get("release_version")
        .text()
        .filter(release -> !release.startsWith("ami-"))
        .flatMap(release -> KubeVersion.of(before.get("version")));
  }

  private static boolean hasNodes(EksGroup group) {
    return NodeShapes.size(group.resource().before()).desired() > 0;
  }

  private Evidence byPlace(EksGroup group, List<Node> nodes) {
    List<String> ids = group.subnetsBefore();
    Subnets subnets = cluster.subnets();
    return Evidence.ofSubnets(nodes, nameOf(group), allOrNone(ids, subnets::cidr))
        .and(Evidence.of(nodes, "zone", Node::zone, allOrNone(ids, subnets::zone)))
        .and(byInstances(group.resource().before(), ids, nodes));
  }

  /** Instance ids never repeat, though twin VPCs share their IP addresses. */
  private Evidence byInstances(Value group, List<String> subnets, List<Node> nodes) {
    Map<String, String> holders = new HashMap<>();
    for (String subnet : subnets) {
      for (Ec2.NetworkInterface eni :
          cluster.aws().get(AwsTopic.INTERFACES, subnet).known().orElse(List.of())) {
        eni.instanceId().ifPresent(id -> eni.addresses().forEach(ip -> holders.put(ip, id)));
      }
    }
    List<String> members =
        group
            .path("resources.autoscaling_groups.name")
            .text()
            .flatMap(
                name -> cluster.aws().get(AwsTopic.SCALING_GROUP, cluster.scope(), name).known())
            .map(live -> live.instances().stream().map(Ec2.ScalingInstance::id).toList())
            .orElse(List.of());
    return Evidence.of(
        nodes.stream().filter(node -> node.providerId().contains("/i-")).toList(),
        node -> {
          String id = node.machineId();
          return members.isEmpty()
              ? node.internalIps().stream()
                  .filter(holders::containsKey)
                  .findFirst()
                  .map(ip -> id.equals(holders.get(ip)))
              : Optional.of(members.contains(id));
        },
        same -> same,
        same -> "its nodes are not the EC2 instances that AWS shows in their place");
  }

  private static List<String> allOrNone(
      List<String> ids, Function<String, Optional<String>> lookUp) {
    List<String> found = ids.stream().flatMap(id -> lookUp.apply(id).stream()).toList();
    return found.size() == ids.size() ? found : List.of();
  }
}
