package dev.preflight.kubeadm;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Needs;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.Node;
import dev.preflight.kubeadm.machine.ApiFrontends;
import dev.preflight.kubeadm.machine.KubeadmPlan;
import dev.preflight.kubeadm.machine.Machine;
import dev.preflight.kubeadm.machine.MachineGroups;
import dev.preflight.kubeadm.machine.MachineRanges;
import dev.preflight.kubeadm.machine.ScalingGroups;
import dev.preflight.kubeadm.machine.SelfManagedCluster;
import dev.preflight.kubeadm.runbook.ReaddressProcedure;
import dev.preflight.kubeadm.usage.MachineLosses;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Model;
import dev.preflight.model.NodeConventions;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeRange;
import dev.preflight.model.usage.Surroundings;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.platform.Analysis;
import dev.preflight.platform.OtherPlatforms;
import dev.preflight.runbook.RunbookSteps;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The plan's machines, and the self-managed clusters that run on them. */
public final class KubeadmAnalysis implements Analysis {
  /** Its machines may be of either cloud, whose controllers label them. */
  private static final NodeConventions NODES =
      new NodeConventions(
          List.of("k8s.aws", "amazonaws.com", "aws.com", "azure.com"),
          List.of("karpenter.k8s.aws/instance-", "karpenter.azure.com/sku-"),
          List.of(),
          Map.of());

  private final Plan plan;
  private final Facts facts;
  private final boolean besideOtherCluster;

  private final Model model;
  private final KubeadmPlan machines;

  private final List<ResourceAddress> scalingGroups;

  KubeadmAnalysis(Plan plan, Facts facts, OtherPlatforms others) {
    this.plan = plan;
    this.facts = facts;
    besideOtherCluster = others.haveClusterIn(plan);

    machines = KubeadmPlan.of(plan, facts, others);
    scalingGroups = ScalingGroups.disturbed(plan, others);
    List<Cluster> clusters = machines.clusters().stream().map(KubeadmAnalysis::cluster).toList();
    boolean wrongState =
        clusters.isEmpty()
            && !ClusterFacts.states(facts).isEmpty()
            && machines.suspects().stream().anyMatch(Machine::isDisturbed);
    List<NodeRange> ranges = MachineRanges.of(plan, machines);
    List<Cluster> reported = wrongState ? List.of(unmatched(machines.whyUnmatched())) : clusters;
    model = new Model(reported, List.of(), List.of(), ranges);
  }

  @Override
  public Model model() {
    return model;
  }

  public KubeadmPlan machines() {
    return machines;
  }

  /** Those that may hold nodes and lose some. Their machines are not in the plan to match. */
  public List<ResourceAddress> disturbedScalingGroups() {
    return scalingGroups;
  }

  @Override
  public List<Resource> suspects() {
    return Stream.concat(
            machines.suspects().stream().map(Machine::resource),
            standingInstances().filter(Machine::looksLikeNode))
        .toList();
  }

  @Override
  public void addUsage(UsageGraph graph, Surroundings around) {
    List<Resource> nodes = standingInstances().filter(around::isTied).toList();
    if (!nodes.isEmpty()) {
      new MachineLosses(plan, facts, nodes, graph).add();
    }
  }

  /** Beside another platform's cluster, an instance is most likely a bastion host. */
  private Stream<Resource> standingInstances() {
    return plan.ofType("aws_instance").stream()
        .filter(it -> it.existsBefore() && !it.action().destroys())
        .filter(it -> !besideOtherCluster || !machines.clusters().isEmpty());
  }

  @Override
  public RunbookSteps steps() {
    return ReaddressProcedure.of(machines);
  }

  @Override
  public Needs needs() {
    if (machines.suspects().isEmpty()) {
      return Needs.NONE;
    }
    List<String> hosts = new ArrayList<>(new ApiFrontends(plan).hosts());
    for (Machine machine : machines.suspects()) {
      hosts.addAll(machine.addresses());
      hosts.addAll(machine.aliases());
    }
    return Needs.of(
        List.of(
            new ClusterQuery(
                KubeadmPlan.KEY,
                "self-managed",
                hosts,
                Optional.empty(),
                Set.of(ClusterQuery.Extra.DRAIN, ClusterQuery.Extra.KUBEADM))));
  }

  /** Stands for the cluster that the state was meant to be of, so that the mismatch is reported. */
  private static Cluster unmatched(MissingInput why) {
    return new Cluster(
        KubeadmPlan.KEY,
        Optional.empty(),
        "the plan's machines",
        "kubeadm",
        Action.UNPLANNED,
        List.of(),
        ControlPlane.steadyAt(Optional.empty()),
        List.of(),
        Fact.unavailable(why),
        NODES);
  }

  private static Cluster cluster(SelfManagedCluster cluster) {
    Optional<ResourceAddress> destroyed =
        cluster.isDestroyed()
            ? Optional.of(cluster.members().get(0).machine().address())
            : Optional.empty();
    String why = "every one of its machines is deleted";
    List<Cause> destruction =
        destroyed.stream()
            .map(first -> new Cause(Cause.Kind.OTHER, why, AttributeRef.block(first)))
            .toList();
    Optional<String> kubelet = cluster.servers().stream().map(Node::kubeletVersion).findFirst();
    Optional<KubeVersion> version =
        cluster.state().identity().serverVersion().or(() -> kubelet).flatMap(KubeVersion::parse);
    Stream<NodeGroup> added =
        cluster.newcomers().stream()
            .filter(machine -> machine.boot() == Machine.Boot.JOINS_CLUSTER)
            .map(MachineGroups::added);
    return new Cluster(
        cluster.key(),
        destroyed,
        cluster.endpoints().stream()
            .findFirst()
            .map(SelfManagedCluster.Endpoint::host)
            .orElse("self-managed"),
        "kubeadm",
        destroyed.isPresent() ? Action.DELETE : Action.UNPLANNED,
        destruction,
        ControlPlane.steadyAt(version),
        Stream.concat(cluster.members().stream().map(MachineGroups::of), added).toList(),
        Fact.of(cluster.state()),
        NODES);
  }
}
