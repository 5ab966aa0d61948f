package dev.preflight.eks.capacity;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.QuotaClass;
import dev.preflight.eks.cluster.AwsLookups;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Query;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.terraform.Side;
import java.util.List;
import java.util.Optional;

/** What an apply asks of subnets and quotas on EKS, over any number of clusters. */
public final class EksCapacity {
  private final SubnetLedger subnets;
  private final QuotaLedger quotas;

  public EksCapacity(AwsLookups lookups) {
    subnets = new SubnetLedger(lookups.subnets(), lookups.aws());
    quotas = new QuotaLedger(lookups.aws());
  }

  /** The AWS facts that {@link #add} would use, judged from a cluster built without any. */
  public static Query query(EksCluster cluster) {
    List<Growth> growths = Growth.in(cluster);
    Query query = growths.isEmpty() ? cluster.asking() : cluster.asking(AwsTopic.ADDONS);
    for (Growth growth : growths) {
      NodeShape shape = growth.shape();
      Optional<QuotaClass> quota =
          QuotaLedger.quotaOf(shape, Market.of(cluster, growth.group(), Side.AFTER));
      List<String> ids = shape.subnets().stream().filter(id -> id.startsWith("subnet-")).toList();
      query =
          query
              .with(AwsTopic.SUBNET, ids)
              .with(AwsTopic.INTERFACES, ids)
              .with(AwsTopic.INSTANCE_TYPE, shape.instanceTypes())
              .with(AwsTopic.STORAGE_QUOTA, QuotaLedger.gibPerNode(cluster, growth).keySet())
              .with(AwsTopic.VCPU_QUOTA, quota.map(QuotaClass::code).stream().toList());
    }
    List<String> restocked = RunningNodes.of(cluster).map(RunningNodes::subnets).orElse(List.of());
    return query
        .with(AwsTopic.SUBNET, controlPlaneSubnets(cluster))
        .with(AwsTopic.SUBNET, restocked)
        .with(AwsTopic.INTERFACES, restocked);
  }

  private static List<String> controlPlaneSubnets(EksCluster cluster) {
    return cluster.resource().map(ControlPlaneDemand::subnets).orElse(List.of());
  }

  public void add(EksCluster cluster) {
    List<Growth> growths = Growth.in(cluster);
    RunningNodes.of(cluster).ifPresent(it -> it.addTo(subnets));
    if (growths.isEmpty() && controlPlaneSubnets(cluster).isEmpty()) {
      return;
    }
    cluster
        .resource()
        .ifPresent(resource -> ControlPlaneDemand.add(resource, cluster.quotedName(), subnets));
    ClusterCni cni = ClusterCni.of(cluster);
    PodCounts pods = new PodCounts(cluster.model());
    for (NodeGroup group : cluster.model().groups()) {
      group.before().ifPresent(shape -> countInUse(group, shape, cni));
    }
    for (Growth growth : growths) {
      new GroupDemand(growth, cni, pods).addTo(subnets);
      quotas.addVcpus(cluster, growth);
      quotas.addStorage(cluster, growth);
    }
  }

  /** A model with no clusters, only loads. */
  public Model loads() {
    return new Model(List.of(), subnets.loads(), quotas.loads(), List.of());
  }

  /** The least that a group's present nodes hold in each of its subnets. */
  private void countInUse(NodeGroup group, NodeShape shape, ClusterCni cni) {
    int withPods = NodeCost.of(shape, 0, cni).empty().addresses();
    for (String id : shape.subnets()) {
      int each = cni.present().customNetworking() || cni.hasSpillover(id) ? 1 : withPods;
      subnets.countInUse(id, each * (group.nodeCount() / shape.subnets().size()));
    }
  }
}
