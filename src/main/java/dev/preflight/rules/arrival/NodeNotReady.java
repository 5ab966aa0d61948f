package dev.preflight.rules.arrival;

import dev.preflight.io.Shell;
import dev.preflight.kube.Node;
import dev.preflight.model.Model;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A node is left cordoned or NotReady. */
public final class NodeNotReady extends Aftermath {
  public NodeNotReady(Optional<Model> before) {
    super(before);
  }

  @Override
  public String id() {
    return "node-not-ready";
  }

  @Override
  void check(Seen seen, Findings out) {
    report(seen, node -> !node.ready(), "NotReady", "see why with: kubectl describe node ", out);
    report(
        seen,
        node -> node.ready() && node.unschedulable(),
        "cordoned",
        "if no drain is under way, run: kubectl uncordon ",
        out);
  }

  private static void report(
      Seen seen, Predicate<Node> ails, String how, String fix, Findings out) {
    Set<String> already = seen.already(ails);
    seen.nodes().stream()
        .filter(ails)
        .collect(
            Collectors.groupingBy(
                node -> Map.entry(seen.groupOf(node), already.contains(node.name())),
                LinkedHashMap::new,
                Collectors.mapping(Node::name, Collectors.toList())))
        .forEach(
            (key, names) -> {
              String message =
                  "%s %s %s".formatted(Phrases.list(names), names.size() == 1 ? "is" : "are", how);
              if (key.getValue()) {
                out.note(key.getKey(), message + ", as before the apply.");
              } else {
                out.blocker(key.getKey(), message + ".")
                    .evidence(seen.blame())
                    .fix(fix + Shell.quote(names.get(0)));
              }
            });
  }
}
