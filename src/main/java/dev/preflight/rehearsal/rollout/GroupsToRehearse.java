package dev.preflight.rehearsal.rollout;

import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.kube.Pod;
import dev.preflight.model.Cluster;
import dev.preflight.model.GroupId;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Operation;
import dev.preflight.rehearsal.admission.Images;
import dev.preflight.rehearsal.admission.PodAddresses;
import dev.preflight.rehearsal.admission.Policies;
import dev.preflight.rehearsal.cluster.Baseline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The groups of one cluster, prepared once for all the runs of its rehearsal. */
public final class GroupsToRehearse {
  static final String DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt";

  /** A group; its label is its name, made unique. */
  public record Member(NodeGroup group, String label, NewNodes newNodes) {
    GroupId id() {
      return GroupId.of(group);
    }

    /** By name. Karpenter leaves alone a node that is marked so. */
    List<RolloutPlanner.Old> oldNodes() {
      return group.liveNodes().stream()
          .filter(
              node ->
                  !(isDrift(node) && node.annotation(DO_NOT_DISRUPT).equals(Optional.of("true"))))
          .map(node -> new RolloutPlanner.Old(node.name(), node.zone().orElse("")))
          .sorted(Comparator.comparing(RolloutPlanner.Old::name))
          .toList();
    }

    private boolean isDrift(Node node) {
      return group.operation().kind() == Operation.Kind.ROLL
          && node.label(NodeLabels.NODE_POOL).isPresent();
    }

    /** Whether the group is there in its planned shape from the start. */
    public boolean existsThroughout() {
      return !group.operation().deletesGroup() && group.operation().kind() != Operation.Kind.ADD;
    }
  }

  private final NodeLabels labels;
  private final List<Member> members = new ArrayList<>();
  private final Baseline baseline;
  private final Policies policies;
  private final Images images;
  private final Optional<PodAddresses> podAddresses;

  /** The state needs its nodes and pods. */
  public GroupsToRehearse(Cluster cluster, ClusterState state) {
    List<Node> nodes = state.nodes().known().orElseThrow();
    labels = new NodeLabels(nodes, cluster.conventions());
    StartupTaints startup = new StartupTaints(cluster.groups(), state);
    Map<String, Integer> namesakes = new HashMap<>();
    Map<String, Node> relabelled = new HashMap<>();
    for (NodeGroup group :
        cluster.groups().stream()
            .sorted(Comparator.comparing(NodeGroup::address).thenComparing(NodeGroup::name))
            .toList()) {
      int count = namesakes.merge(group.name(), 1, Integer::sum);
      Member member =
          new Member(
              group,
              group.name() + (count > 1 ? "#" + count : ""),
              new NewNodes(group, labels, nodes, startup, node -> baseline().attachLimitsOf(node)));
      members.add(member);
      if (member.existsThroughout()
          && !group.operation().startsNodes()
          && group.refusals().isEmpty()) {
        group
            .liveNodes()
            .forEach(
                node -> relabelled.put(node.name(), member.newNodes().relabelled(node, false)));
      }
    }
    baseline = new Baseline(state, node -> relabelled.getOrDefault(node.name(), node));
    policies =
        new Policies(
            baseline,
            cluster.controlPlane().after().map(KubeVersion::minor).orElse(Integer.MAX_VALUE));
    images = new Images(baseline);
    podAddresses =
        cluster.conventions().podIps().flatMap(limit -> PodAddresses.of(limit, baseline));
  }

  public Policies policies() {
    return policies;
  }

  Images images() {
    return images;
  }

  Optional<PodAddresses> podAddresses() {
    return podAddresses;
  }

  NodeLabels labels() {
    return labels;
  }

  List<Member> members() {
    return members;
  }

  public Baseline baseline() {
    return baseline;
  }

  /** The pods on nodes that may be drained. */
  public Stream<Pod> podsAtStake() {
    return members.stream()
        .filter(member -> member.group().operation().removesNodes())
        .flatMap(member -> member.group().liveNodes().stream())
        .flatMap(node -> baseline.index().podsToMoveFrom(node.name()).stream());
  }

  /** Whether a group without live nodes to go by may register with more than the plan shows. */
  boolean hasUnseenLabels() {
    return members.stream()
        .map(Member::group)
        .filter(group -> group.operation().kind() == Operation.Kind.ADD)
        .flatMap(group -> group.after().stream())
        .anyMatch(shape -> !shape.registration().complete());
  }
}
