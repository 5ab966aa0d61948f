package dev.preflight.eks.nextnode;

import dev.preflight.aws.AwsTopic;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nextnode.NodeFault.Stage;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.model.RejectedChange;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The next node of each of a cluster's groups and EC2NodeClasses, judged before and after the
 * apply.
 */
public final class NextNodes {
  private final EksCluster cluster;
  private final CniChecks cni;
  private final List<Failure> failures = new ArrayList<>();
  private final Set<MissingInput> unchecked = new LinkedHashSet<>();

  /**
   * A fault that this apply causes or runs into.
   *
   * @param group empty for an EC2NodeClass, and for a fault of every node
   * @param now nodes start in this apply, and not only at some later time
   */
  public record Failure(
      ResourceAddress address,
      String owner,
      Optional<NodeGroup> group,
      boolean now,
      NodeFault fault,
      String cost) {
    public boolean isCertain() {
      return now && fault.certain();
    }
  }

  public NextNodes(EksCluster cluster, List<NodeGroup> groups) {
    this.cluster = cluster;
    this.cni = new CniChecks(cluster);
    if (cluster.isDestroyed()) {
      return;
    }
    cni.settings().ifPresent(this::failEveryNode);
    Map<ResourceAddress, EksGroup> resources = new HashMap<>();
    cluster.groups().forEach(group -> resources.put(group.address(), group));
    for (NodeGroup group : groups) {
      EksGroup own = resources.get(group.address());
      if (own != null
          && group.after().isPresent()
          && group.refusals().stream().noneMatch(RejectedChange::certain)) {
        judge(group, own);
      }
    }
    List<NodeClass> earlier = NodeClass.of(cluster, Side.BEFORE);
    NodeClass.of(cluster, Side.AFTER).forEach(nodeClass -> judge(nodeClass, earlier));
  }

  public List<Failure> failures() {
    return failures;
  }

  public Set<MissingInput> unchecked() {
    return unchecked;
  }

  /** Why the nodes that this group starts are certain to fail. */
  public Optional<String> failureOf(NodeGroup group) {
    return failures.stream()
        .filter(
            one -> one.isCertain() && one.group.isPresent() && one.address.equals(group.address()))
        .map(one -> one.fault.reason())
        .findFirst();
  }

  private void failEveryNode(NodeFault fault) {
    String owner = "cluster " + cluster.quotedName();
    String cost =
        "So does each running node that the DaemonSet's update reaches: new pods there get no IP address.";
    failures.add(
        new Failure(fault.setting().address(), owner, Optional.empty(), true, fault, cost));
  }

  private void judge(NodeGroup group, EksGroup own) {
    NodeShape shape = group.after().orElseThrow();
    int present =
        Math.max(group.nodeCount(), group.before().map(it -> it.size().desired()).orElse(0));
    boolean grows = group.before().isPresent() && shape.size().desired() > present;
    boolean now = grows || (group.operation().startsNodes() && shape.size().desired() > 0);
    Set<MissingInput> unknownBefore = new HashSet<>();
    Set<MissingInput> unknownAfter = new LinkedHashSet<>();
    List<NodeFault> after = faults(group, own, shape, Side.AFTER, unknownAfter::add);
    if (after.isEmpty() && unknownAfter.isEmpty()) {
      return;
    }
    List<String> standing =
        group.before().stream()
            .flatMap(before -> faults(group, own, before, Side.BEFORE, unknownBefore::add).stream())
            .map(NodeFault::reason)
            .toList();
    String owner = Phrases.quoted(group.name());
    for (NodeFault fault : after) {
      if (!standing.contains(fault.reason())
          || (now && (fault.latent() || group.nodeCount() == 0))) {
        String cost = cost(group, own, now, fault.stage());
        failures.add(new Failure(group.address(), owner, Optional.of(group), now, fault, cost));
      }
    }
    sayNewGaps(owner, unknownBefore, unknownAfter);
  }

  private void sayNewGaps(String owner, Set<MissingInput> before, Set<MissingInput> after) {
    after.stream()
        .filter(gap -> !before.contains(gap))
        .forEach(gap -> unchecked.add(gap.wantedFor("the next node of " + owner)));
  }

  private List<NodeFault> faults(
      NodeGroup group, EksGroup own, NodeShape shape, Side side, Consumer<MissingInput> unknown) {
    Launch launch = Launch.of(cluster, own, side);
    if (!launch.userData().known()) {
      unknown.accept(
          MissingInput.because(
              launch.template().isUnknown() || own.templateAfter().isEmpty()
                  ? "version %s of its launch template is not in this plan"
                      .formatted(own.templateBlock(side).get("version").shown())
                  : "its user data is not known until apply"));
    }
    // EKS puts a changed label on running nodes itself, and hands it to the next node's kubelet.
    Value labels = side.of(own.resource()).get("labels");
    Optional<NodeFault> groupLabels =
        BootChecks.labels(
                labels.fields().keySet(),
                labels.sensitive(),
                AttributeRef.of(own.resource(), "labels"))
            .filter(any -> launch.bootstrap() == Launch.Bootstrap.EKS)
            .map(NodeFault::asLatent);
    AttributeRef placement = AttributeRef.of(own.resource(), own.subnetsAttribute());
    return Stream.of(
            new LaunchChecks(cluster, own, side, launch, shape, unknown).all(),
            launch.bootFaults(cluster, shape.version()),
            cni.podLimit(shape, launch, side).stream(),
            groupLabels.stream(),
            cni.of(group, shape, launch, side, placement, unknown))
        .flatMap(each -> each)
        .distinct()
        .toList();
  }

  private static String cost(NodeGroup group, EksGroup own, boolean now, Stage stage) {
    if (stage == Stage.IN_SERVICE) {
      return "";
    }
    if (!now) {
      return "No node starts in this apply. It shows at the next scale-out, or when a node is replaced.";
    }
    if (group.operation().leavesNoNodes()) {
      return "The old node group is deleted first, so it is left with no working node.";
    }
    if (own.isManaged()) {
      return group.operation().kind() == Operation.Kind.ROLL
              && ((Operation.Roll) group.operation()).pace().surge() == 0
          ? "The update takes old nodes away before it starts new ones, and then fails with all the others cordoned."
          : "The apply fails, most often with NodeCreationFailure after 15 minutes or more; old nodes stay.";
    }
    if (stage == Stage.LAUNCH) {
      return "Auto Scaling cannot start an instance, and does not get back those that it terminates first.";
    }
    return isOutage(group, stage)
        ? "Auto Scaling judges by EC2 health, so instances that start count as good: all %s can go, an outage of the whole group."
            .formatted(Phrases.count(group.nodeCount(), "working node"))
        : "Terraform does not wait for nodes to join, so the apply may well succeed.";
  }

  private static boolean isOutage(NodeGroup group, Stage stage) {
    boolean takenForGood =
        !EksGroup.isManaged(group) && stage != Stage.LAUNCH && group.operation().removesNodes();
    return stage != Stage.IN_SERVICE
        && group.nodeCount() > 0
        && (takenForGood || group.operation().leavesNoNodes());
  }

  /** The workloads on nodes that go with no working successor. */
  public List<WorkloadId> displacedBy(Failure failure) {
    NodeGroup group = failure.group.orElse(null);
    if (group == null || !isOutage(group, failure.fault.stage())) {
      return List.of();
    }
    List<Node> nodes = group.liveNodes();
    return cluster.state().flatMap(ClusterState::index).known().stream()
        .flatMap(
            index ->
                nodes.stream()
                    .flatMap(node -> index.podsToMoveFrom(node.name()).stream())
                    .map(index::workloadOf))
        .toList();
  }

  /** What tells more of the next nodes than is read for a roll. */
  public static Needs needs(EksCluster cluster) {
    Query query = Query.in(cluster.scope());
    for (EksGroup group : cluster.groups()) {
      Value launch = group.launch(Side.AFTER);
      Value named = group.templateBlock(Side.AFTER);
      if (launch.isUnknown()
          && (group.resource().action().creates() || group.resource().changes("launch_template"))) {
        query = query.with(AwsTopic.LAUNCH_TEMPLATE, named.get("id").texts());
      }
      if (group.launch(Side.BEFORE).get("image_id").differsFrom(launch.get("image_id"))) {
        Optional<String> ami = launch.get("image_id").text().filter(id -> id.startsWith("ami-"));
        query = query.with(AwsTopic.IMAGE, ami.stream().toList());
      }
    }
    return query.questions().isEmpty() ? Needs.NONE : Needs.of(List.of(query));
  }

  private void judge(NodeClass nodeClass, List<NodeClass> earlier) {
    Set<MissingInput> unknownBefore = new HashSet<>();
    Set<MissingInput> unknownAfter = new LinkedHashSet<>();
    List<String> standing =
        earlier.stream()
            .filter(old -> old.name().equals(nodeClass.name()))
            .flatMap(
                old ->
                    new NodeClassChecks(cluster, cni, old, Side.BEFORE, unknownBefore::add).all())
            .map(NodeFault::reason)
            .toList();
    String owner = "EC2NodeClass " + nodeClass.name();
    Optional<Manifest> edit = nodeClass.edit();
    boolean drifts = edit.filter(it -> it.resource().existsBefore()).isPresent();
    String cost =
        "Karpenter keeps drifted nodes while their replacements fail, and can add no capacity.";
    for (NodeFault fault :
        new NodeClassChecks(cluster, cni, nodeClass, Side.AFTER, unknownAfter::add)
            .all()
            .toList()) {
      if (!standing.contains(fault.reason())) {
        ResourceAddress at = edit.map(Manifest::setting).orElse(fault.setting()).address();
        failures.add(new Failure(at, owner, Optional.empty(), drifts, fault, cost));
      }
    }
    sayNewGaps(owner, unknownBefore, unknownAfter);
  }
}
