package dev.preflight.rules.arrival;

import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Node;
import dev.preflight.model.Cluster;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A rule that looks at each cluster as it is now, beside how it was before the apply. */
abstract class Aftermath implements Rule<SharedAnalysis> {
  private final Optional<Model> before;

  Aftermath(Optional<Model> before) {
    this.before = before;
  }

  /** {@code about} is the resource that a finding goes to, unless a node group is nearer. */
  record Seen(
      Cluster cluster, ResourceAddress about, ClusterState now, Optional<ClusterState> before) {
    ClusterIndex index() {
      return now.index().known().orElseThrow();
    }

    List<Node> nodes() {
      return now.nodes().known().orElseThrow();
    }

    /** The names of the nodes that were so before the apply; none if that is not known. */
    Set<String> already(Predicate<Node> so) {
      return before.flatMap(it -> it.nodes().known()).stream()
          .flatMap(List::stream)
          .filter(so)
          .map(Node::name)
          .collect(Collectors.toSet());
    }

    ResourceAddress groupOf(Node node) {
      return cluster.groups().stream()
          .filter(it -> it.liveNodes().contains(node))
          .map(NodeGroup::address)
          .findFirst()
          .orElse(about);
    }

    String blame() {
      return before.isPresent()
          ? "It was not so before the apply."
          : "Pass a snapshot to --before to tell whether it was so before the apply.";
    }
  }

  abstract void check(Seen seen, Findings out);

  @Override
  public final void check(SharedAnalysis shared, Findings out) {
    for (Cluster cluster : shared.model().clusters()) {
      ResourceAddress about =
          cluster
              .address()
              .or(() -> cluster.groups().stream().map(NodeGroup::address).findFirst())
              .orElse(new ResourceAddress("cluster.this"));
      Optional<ClusterState> earlier =
          before.stream()
              .flatMap(it -> it.clusters().stream())
              .filter(it -> it.key().equals(cluster.key()))
              .flatMap(it -> it.state().known().stream())
              .findFirst();
      out.require(cluster.state().flatMap(it -> it.having(Kind.NODES, Kind.PODS)))
          .ifPresent(now -> check(new Seen(cluster, about, now, earlier), out));
    }
  }
}
