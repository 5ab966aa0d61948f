package dev.preflight.report.runbook;

import dev.preflight.model.NodeShape;
import java.util.Optional;
import java.util.TreeMap;

/** How kubectl picks out a group's nodes. */
final class NodeSelection {
  private NodeSelection() {}

  /** The platform's label that holds the group's name; self-managed groups have none. */
  static Optional<String> selector(NodeShape shape) {
    return new TreeMap<>(shape.registration().platformLabels())
        .descendingMap().entrySet().stream()
            .filter(label -> shape.name().equals(Optional.of(label.getValue())))
            .map(label -> label.getKey() + "=" + label.getValue())
            .findFirst();
  }

  static String listCommand(NodeShape shape) {
    return selector(shape)
        .map(label -> Shell.command("kubectl", "get", "nodes", "-l", label))
        .orElse("kubectl get nodes");
  }
}
