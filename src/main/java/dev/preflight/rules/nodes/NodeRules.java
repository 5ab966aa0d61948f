package dev.preflight.rules.nodes;

import dev.preflight.model.NodeGroup;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import java.util.List;

/** What the apply does to clusters and their groups, on any platform. */
public final class NodeRules {
  private NodeRules() {}

  public static List<Rule> all() {
    return List.of(
        new ClusterDestroyed(),
        new NodeChangeRefused(),
        new NodesDestroyed(),
        new NodesReplaced(),
        new NodePlacementLost(),
        new NodesRolled(),
        new TaintEvictsPods(),
        new ApplyTimeout());
  }

  /** A finding about a group's operation, pointing at its first cause. */
  static Finding about(Rule rule, Severity severity, NodeGroup group, String message) {
    Finding finding =
        Finding.of(rule, severity, group.address(), message).withRelated(group.related());
    return group.operation().causes().stream()
        .findFirst()
        .map(cause -> finding.at(cause.setting()))
        .orElse(finding);
  }
}
