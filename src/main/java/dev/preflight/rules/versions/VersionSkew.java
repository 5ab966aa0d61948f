package dev.preflight.rules.versions;

import dev.preflight.live.Fact;
import dev.preflight.live.kube.ClusterState;
import dev.preflight.live.kube.Node;
import dev.preflight.model.Cluster;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Phrases;
import dev.preflight.model.Pin;
import dev.preflight.model.Setting;
import dev.preflight.plan.Address;
import dev.preflight.rules.Finding;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Outcome;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

final class VersionSkew implements Rule {
  @Override
  public String id() {
    return "version-skew";
  }

  @Override
  public List<Outcome> check(Scene scene) {
    List<Outcome> outcomes = new ArrayList<>();
    for (Cluster cluster : scene.model().clusters()) {
      if (!cluster.action().destroys()) {
        cluster.groups().forEach(group -> ofGroup(cluster, group).ifPresent(outcomes::add));
        Move.of(cluster).flatMap(this::ofOtherNodes).ifPresent(outcomes::add);
      }
    }
    return outcomes;
  }

  private Optional<Outcome> ofGroup(Cluster cluster, NodeGroup group) {
    boolean unknownImage =
        group.after().flatMap(NodeShape::image).filter(NodeShape.Image::isUnknown).isPresent();
    boolean moves =
        unknownImage
            || (group.after().isPresent() && !group.versionAfter().equals(group.versionBefore()));
    Optional<KubeVersion> plane = cluster.controlPlane().after();
    Optional<Finding> finding = ofRelease(group);
    if (finding.isPresent() || (!moves && cluster.controlPlane().minorsGained() == 0)) {
      return finding.map(Outcome.class::cast);
    }
    Optional<Outcome> skew =
        plane.flatMap(
            version -> ahead(cluster, group, version).or(() -> behind(cluster, group, version)));
    if (skew.isEmpty()
        && (plane.isEmpty() || unknownImage || (moves && group.versionAfter().isEmpty()))) {
      String missing =
          plane.isEmpty()
              ? "the control plane of " + cluster.name()
              : "the new nodes of " + group.name();
      return Optional.of(
          new NotChecked(
              id(),
              "the inputs do not give the version of "
                  + missing
                  + "; use --live, or a value that is known at plan time"));
    }
    return skew;
  }

  private Optional<Finding> ofRelease(NodeGroup group) {
    Optional<KubeVersion> own = group.versionAfter();
    return group
        .after()
        .flatMap(NodeShape::image)
        .filter(
            image ->
                group.isTouched()
                    && own.isPresent()
                    && image.version().isPresent()
                    && !image.version().equals(own))
        .map(
            image ->
                blocker(
                        group,
                        "is on "
                            + own.get()
                            + ", but "
                            + image.setting().path()
                            + " "
                            + image.id()
                            + " is for "
                            + image.version().get())
                    .withFix(
                        "choose a release for "
                            + own.get()
                            + ", or move the group's version with it")
                    .at(image.setting()));
  }

  private Optional<Finding> ahead(Cluster cluster, NodeGroup group, KubeVersion plane) {
    return group
        .versionAfter()
        .filter(version -> version.isAbove(plane))
        .map(
            version ->
                blocker(
                        group,
                        "would run "
                            + version
                            + ", which is newer than the control plane's "
                            + plane)
                    .withRelated(causes(cluster))
                    .withFix(
                        cluster.controlPlane().minorsGained() < 0
                            ? "take the group back to " + plane + " in an earlier apply"
                            : "raise the control plane to "
                                + version
                                + " first, or keep the group on "
                                + plane)
                    .at(lineOf(group)));
  }

  /** The control plane moves first, so a group that rolls in the same apply catches up too late. */
  private Optional<Finding> behind(Cluster cluster, NodeGroup group, KubeVersion plane) {
    Optional<KubeVersion> during =
        cluster.controlPlane().rises() && group.after().isPresent()
            ? group.versionBefore()
            : Optional.empty();
    return Stream.concat(during.stream(), group.versionAfter().stream())
        .filter(version -> plane.minorsAbove(version) > plane.allowedNodeLag())
        .findFirst()
        .map(
            version ->
                blocker(
                        group,
                        "would run "
                            + version
                            + " under a "
                            + plane
                            + " control plane, and nodes may trail it by only "
                            + plane.allowedNodeLag()
                            + " minors")
                    .withRelated(causes(cluster))
                    .withFix(
                        "raise the group to at least "
                            + plane.plus(-plane.allowedNodeLag())
                            + " in an earlier apply")
                    .at(lineOf(group)));
  }

  /**
   * Fargate, Karpenter, groups in other states, and groups whose version only their kubelets tell.
   */
  private Optional<Outcome> ofOtherNodes(Move move) {
    Fact<List<Node>> nodes = move.cluster().state().flatMap(ClusterState::nodes);
    if (nodes.whyUnavailable().isPresent()) {
      return Optional.of(
          new NotChecked(id(), "kubelets outside the plan: " + nodes.whyUnavailable().get()));
    }
    Set<String> judged =
        move.cluster().groups().stream()
            .filter(group -> group.versionBefore().isPresent())
            .flatMap(group -> group.liveNodes().stream())
            .map(Node::name)
            .collect(Collectors.toSet());
    List<String> outOfRange =
        nodes.known().orElse(List.of()).stream()
            .filter(
                node ->
                    !judged.contains(node.name())
                        && KubeVersion.parse(node.kubeletVersion())
                            .filter(version -> isOutOfRange(version, move.to()))
                            .isPresent())
            .map(node -> node.name() + " (" + node.kubeletVersion() + ")")
            .toList();
    if (outOfRange.isEmpty()) {
      return Optional.empty();
    }
    KubeVersion oldest = move.to().plus(-move.to().allowedNodeLag());
    return Optional.of(
        move.finding(
                this,
                Severity.BLOCKER,
                "A "
                    + move.to()
                    + " control plane takes kubelets from "
                    + oldest
                    + " to "
                    + move.to()
                    + ", which leaves out "
                    + Phrases.count(outOfRange.size(), "node")
                    + " that this plan does not manage.")
            .withEvidence(Phrases.list(outOfRange))
            .withFix("replace those nodes first; for serverless nodes, restart their pods"));
  }

  private static boolean isOutOfRange(KubeVersion kubelet, KubeVersion plane) {
    return kubelet.isAbove(plane) || plane.minorsAbove(kubelet) > plane.allowedNodeLag();
  }

  private Finding blocker(NodeGroup group, String predicate) {
    return Finding.of(
            this,
            Severity.BLOCKER,
            group.address(),
            Phrases.quoted(group.name()) + " " + predicate + ".")
        .withRelated(group.related());
  }

  private static List<Address> causes(Cluster cluster) {
    return Move.of(cluster).map(move -> move.setting().address()).stream().toList();
  }

  private static Setting lineOf(NodeGroup group) {
    return group.pin().map(Pin::setting).orElse(Setting.block(group.address()));
  }
}
