package dev.preflight.eks.capacity;

import dev.preflight.aws.Ec2;
import dev.preflight.aws.ec2.InstanceTypes;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.kube.Node;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Phrases;
import dev.preflight.model.Requester;
import dev.preflight.model.SubnetLoad;
import dev.preflight.model.SubnetLoad.Need;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What new settings of the VPC CNI do to the nodes that run already: aws-node restarts on each. */
public record RunningNodes(ClusterCni cni, AttributeRef setting) {
  private static final int STAGE = 1;

  /** Custom networking takes effect only on new nodes. */
  public static Optional<RunningNodes> of(EksCluster cluster) {
    return PlannedAddon.cniOf(cluster)
        .filter(
            it -> cluster.existsBefore() && it.resource().changes(it.configurationSetting().path()))
        .map(it -> new RunningNodes(ClusterCni.of(cluster), it.configurationSetting()))
        .filter(
            it ->
                !it.cni.foreign()
                    && !it.cni.planned().ipv6()
                    && it.cni.planned().whyInvalid().isEmpty())
        .filter(it -> it.cni.planned().customNetworking() == it.cni.present().customNetworking());
  }

  private Stream<NodeGroup> groups() {
    return cni.eks().model().groups().stream()
        .filter(
            it ->
                it.after().isPresent()
                    && it.before().isPresent()
                    && !it.operation().removesNodes());
  }

  private Optional<Ec2.InstanceType> type(String name) {
    return InstanceTypes.find(cni.eks().aws(), name);
  }

  private Stream<Ec2.InstanceType> types(NodeGroup group) {
    return group.before().orElseThrow().instanceTypes().stream().flatMap(it -> type(it).stream());
  }

  /** Whether a group's kubelets go on taking more pods than the CNI then has IP addresses for. */
  public boolean lowersPodLimit() {
    return groups().flatMap(this::types).anyMatch(this::lowers);
  }

  /** Whether it is MINIMUM_IP_TARGET that lowers the limit, and not what the ENIs can hold. */
  public boolean isCappedByMinimum() {
    return groups()
        .flatMap(this::types)
        .filter(this::lowers)
        .map(cni.planned()::poolOn)
        .anyMatch(pool -> pool.podLimit() < pool.maxPods());
  }

  private boolean lowers(Ec2.InstanceType type) {
    return cni.planned().poolOn(type).podLimit() < cni.present().poolOn(type).podLimit();
  }

  public boolean outgrows(Node node) {
    return node.instanceType()
            .flatMap(this::type)
            .filter(this::lowers)
            .filter(type -> node.allocatable().pods() > cni.planned().poolOn(type).podLimit())
            .isPresent()
        && groups().anyMatch(group -> group.liveNodes().contains(node));
  }

  /** The subnets of the groups whose warm pools grow. */
  List<String> subnets() {
    return groups()
        .filter(group -> more(group, 1).addresses() > 0)
        .flatMap(group -> group.before().orElseThrow().subnets().stream())
        .filter(id -> id.startsWith("subnet-"))
        .toList();
  }

  private Need more(NodeGroup group, int pods) {
    return types(group)
        .map(type -> held(cni.planned(), type, pods).minus(held(cni.present(), type, pods)))
        .reduce(Need.NONE, Need::max);
  }

  private static Need held(VpcCniSettings settings, Ec2.InstanceType type, int pods) {
    return settings.poolOn(type).stockFor(pods).need();
  }

  /** A pool that cannot fill up fails no call, but it leaves nothing for the next node or pod. */
  void addTo(SubnetLedger ledger) {
    PodCounts pods = new PodCounts(cni.eks().model());
    for (NodeGroup group : groups().toList()) {
      NodeShape shape = group.before().orElseThrow();
      Need each = more(group, pods.onOldNode(group));
      List<List<String>> zones = cni.eks().subnets().byZone(shape.subnets());
      int nodes = WarmPool.divideUp(group.nodeCount(), Math.max(1, zones.size()));
      SubnetLoad.Demand demand =
          new SubnetLoad.Demand(
              setting,
              Requester.controlPlane("Growing the VPC CNI's warm pools"),
              Need.NONE,
              each.times(nodes),
              STAGE,
              List.of(
                  "%s of %s in this zone × %s more each"
                      .formatted(
                          Phrases.count(nodes, "running node"),
                          Phrases.quoted(group.name()),
                          each.addresses())),
              "keep the warm targets lower");
      for (List<String> own : zones) {
        cni.subnetsForPods(group, shape, own)
            .ifPresent(ids -> ledger.add(ids, demand, pods.gap().stream().toList()));
      }
    }
  }
}
