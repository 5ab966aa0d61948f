package dev.preflight.rules.arrival;

import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Remedy;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Node;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.GroupId;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Pace;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The control plane or a group's nodes are not where the plan put them.
 *
 * @param before the model of the plan with the facts from before the apply, if there are any
 */
public record NotArrived(Optional<Model> before) implements Rule<SharedAnalysis> {
  public static final String ID = "not-arrived";

  @Override
  public String id() {
    return ID;
  }

  @Override
  public void check(SharedAnalysis shared, Findings out) {
    if (shared.model().clusters().isEmpty()) {
      out.notChecked("the plan leaves no cluster that could be read");
    }
    for (Cluster cluster : shared.model().clusters()) {
      out.require(cluster.state().flatMap(it -> it.having(Kind.NODES)))
          .ifPresent(
              state -> {
                checkControlPlane(cluster, state, out);
                cluster.groups().forEach(group -> checkGroup(group, state, out));
              });
    }
  }

  private void checkGroup(NodeGroup group, ClusterState state, Findings out) {
    List<String> lacking = lacking(group, state, out);
    if (!lacking.isEmpty()) {
      out.blocker(
              group.address(),
              "%s has not arrived: %s."
                  .formatted(Phrases.quoted(group.name()), Phrases.list(lacking)))
          .group(GroupId.of(group))
          .fix(
              "if its nodes are still being replaced, pass --wait; else see why the apply stopped, and apply again");
    }
  }

  private static void checkControlPlane(Cluster cluster, ClusterState state, Findings out) {
    ControlPlane plane = cluster.controlPlane();
    if (plane.after().isEmpty()
        || plane.setting().isEmpty()
        || (plane.minorsGained() == 0 && cluster.survives())) {
      return;
    }
    KubeVersion target = plane.after().get();
    Optional<KubeVersion> running = state.identity().serverVersion().flatMap(KubeVersion::parse);
    // No kubelet may be newer than its API server.
    boolean shownByNodes =
        plane.rises()
            && state.nodes().known().orElseThrow().stream().anyMatch(it -> runs(it, target));
    if (running.isEmpty() && !shownByNodes) {
      out.notChecked(
          MissingInput.from(
              MissingInput.CLUSTER,
              "a listing does not show the control plane's version",
              Remedy.READ_LIVE));
    }
    running
        .filter(it -> !it.equals(target))
        .ifPresent(
            version ->
                out.blocker(
                        plane.setting().get().address(),
                        "The control plane of %s is on %s, and the plan has %s."
                            .formatted(Phrases.quoted(cluster.name()), version, target))
                    .at(plane.setting().get())
                    .fix(
                        "if the upgrade is still under way, pass --wait; else see why the apply stopped, and apply again"));
  }

  private List<String> lacking(NodeGroup group, ClusterState state, Findings out) {
    List<String> lacking = new ArrayList<>();
    Optional<String> oldName = group.before().flatMap(NodeShape::name);
    if (group.operation().deletesGroup()
        && !oldName.equals(group.after().flatMap(NodeShape::name))) {
      add(
          lacking,
          state.nodes().known().orElseThrow(),
          node -> oldName.isPresent() && group.nameLabel().flatMap(node::label).equals(oldName),
          "left of the old group");
    }
    if (group.after().isEmpty() || (group.after().equals(group.before()) && !group.isTouched())) {
      return lacking;
    }
    NodeShape shape = group.after().get();
    List<Node> nodes = group.liveNodes();
    NodeShape.Size size = shape.size();
    int was = group.before().map(it -> it.size().desired()).orElse(0);
    // An autoscaler may have moved the size since, so only the bounds and the old size tell.
    if (nodes.size() < Math.max(size.min(), Math.min(1, size.desired()))
        || (nodes.size() == was && was != size.desired() && !size.autoscaled())) {
      lacking.add(
          "it has %s, and the plan has %d"
              .formatted(Phrases.count(nodes.size(), "node"), size.desired()));
    }
    add(
        lacking,
        nodes,
        node -> !node.labels().entrySet().containsAll(shape.registration().labels().entrySet()),
        "without the planned labels");
    if (group.operation().startsNodes()) {
      int sofar = lacking.size();
      shape.version().ifPresent(to -> add(lacking, nodes, it -> !runs(it, to), "not on " + to));
      add(lacking, nodes, node -> isOfAnotherType(node, shape), "of another instance type");
      boolean keepsNames =
          group.operation() instanceof Operation.Roll roll
              && roll.pace().style() == Pace.Style.REIMAGE_BATCH;
      if (lacking.size() == sofar && group.operation().removesNodes() && !keepsNames) {
        Set<String> old =
            before.stream()
                .flatMap(it -> it.clusters().stream())
                .flatMap(it -> it.groups().stream())
                .filter(it -> it.address().equals(group.address()))
                .flatMap(it -> it.liveNodes().stream())
                .map(NotArrived::machine)
                .collect(Collectors.toSet());
        add(lacking, nodes, node -> old.contains(machine(node)), "from before the apply");
        if (before.isEmpty() && group.nameLabel().isEmpty() && !group.showsOnItsNodes()) {
          out.notChecked(
              "nothing on the nodes of %s tells old from new; pass a snapshot to --before"
                  .formatted(Phrases.quoted(group.name())));
        }
      }
    }
    return lacking;
  }

  private static boolean runs(Node node, KubeVersion version) {
    return KubeVersion.parse(node.kubeletVersion()).equals(Optional.of(version));
  }

  private static boolean isOfAnotherType(Node node, NodeShape shape) {
    List<String> types = shape.instanceTypes();
    return !types.isEmpty()
        && node.instanceType()
            .filter(it -> types.stream().noneMatch(it::equalsIgnoreCase))
            .isPresent();
  }

  private static String machine(Node node) {
    return node.name() + " " + node.providerId();
  }

  private static void add(
      List<String> lacking, List<Node> nodes, Predicate<Node> behind, String how) {
    List<String> names = nodes.stream().filter(behind).map(Node::name).toList();
    if (!names.isEmpty()) {
      lacking.add(
          "%s %s (%s)".formatted(Phrases.count(names.size(), "node"), how, Phrases.list(names)));
    }
  }
}
