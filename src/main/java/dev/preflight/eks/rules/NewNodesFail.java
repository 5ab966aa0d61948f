package dev.preflight.eks.rules;

import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nextnode.NextNodes;
import dev.preflight.eks.nextnode.NodeFault;
import dev.preflight.fact.Needs;
import dev.preflight.model.GroupId;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Concern;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A group's next node does not launch, boot, join or become Ready. */
public final class NewNodesFail implements Rule<EksAnalysis> {
  @Override
  public String id() {
    return "new-nodes-fail";
  }

  @Override
  public Concern concern() {
    return Concern.NEW_NODES;
  }

  @Override
  public Needs needs(EksAnalysis planOnly) {
    return Needs.all(planOnly.survivingClusters().stream().map(NextNodes::needs).toList());
  }

  @Override
  public void check(EksAnalysis eks, Findings out) {
    for (EksCluster cluster : eks.clusters()) {
      NextNodes next = cluster.nextNodes();
      next.unchecked().forEach(out::notChecked);
      // A key or a subnet that breaks several groups is one cause.
      Map<NodeFault, List<NextNodes.Failure>> byFault =
          next.failures().stream()
              .collect(
                  Collectors.groupingBy(
                      NextNodes.Failure::fault, LinkedHashMap::new, Collectors.toList()));
      byFault.forEach(
          (fault, failures) -> {
            Draft finding = report(fault, failures, out);
            failures.forEach(one -> finding.workloads(next.displacedBy(one)));
          });
    }
  }

  private static Draft report(NodeFault fault, List<NextNodes.Failure> failures, Findings out) {
    NextNodes.Failure worst =
        failures.stream().filter(NextNodes.Failure::now).findFirst().orElse(failures.get(0));
    String message =
        "New nodes of %s %s not %s: %s."
            .formatted(
                Phrases.list(failures.stream().map(NextNodes.Failure::owner).toList()),
                fault.certain() ? "do" : "may",
                fault.stage().verb(),
                fault.reason());
    Draft finding =
        out.add(worst.isCertain() ? Severity.BLOCKER : Severity.WARNING, worst.address(), message)
            .related(failures.stream().map(NextNodes.Failure::address).toList())
            .evidence(
                failures.stream()
                    .map(NextNodes.Failure::cost)
                    .filter(cost -> !cost.isEmpty())
                    .distinct()
                    .toList())
            .fix(fault.fix())
            .at(fault.setting());
    worst.group().ifPresent(group -> finding.group(GroupId.of(group)).related(group.related()));
    return finding;
  }
}
