package dev.preflight.aks.survey;

import dev.preflight.aks.AksAnalysis;
import dev.preflight.aks.cluster.AksCluster;
import dev.preflight.azure.AgentPool;
import dev.preflight.azure.AzureTopic;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.fact.Scope;
import dev.preflight.model.GroupId;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.arrival.NotArrived;
import java.util.List;

/**
 * A reimaged node keeps its name and its labels, so only Azure can say that such a roll is done.
 */
public record AksProgress(Model planned) implements Rule<AksAnalysis> {
  private static final String DONE = "Succeeded";

  @Override
  public String id() {
    return NotArrived.ID;
  }

  private List<NodeGroup> rolled(AksCluster cluster) {
    return planned.clusters().stream()
        .filter(it -> it.key().equals(cluster.key()))
        .flatMap(it -> it.groups().stream())
        .filter(
            it -> it.operation().removesNodes() && it.after().isPresent() && !it.showsOnItsNodes())
        .toList();
  }

  @Override
  public Needs needs(AksAnalysis applied) {
    List<String> ids =
        applied.clusters().stream()
            .filter(it -> !rolled(it).isEmpty())
            .flatMap(it -> it.id().stream())
            .toList();
    return Needs.of(List.of(Query.in(Scope.NONE).with(AzureTopic.POOLS, ids)));
  }

  @Override
  public void check(AksAnalysis applied, Findings out) {
    for (AksCluster cluster : applied.clusters()) {
      for (NodeGroup group : rolled(cluster)) {
        String name = Phrases.quoted(group.name());
        String state =
            out.require(
                    "the state of " + name,
                    cluster.azure().pool(cluster.id().orElse(""), group.name()))
                .flatMap(AgentPool::provisioningState)
                .orElse(DONE);
        if (!state.equals(DONE)) {
          out.blocker(
                  group.address(), "%s has not arrived: Azure has it %s.".formatted(name, state))
              .group(GroupId.of(group))
              .fix(
                  "if it is still under way, pass --wait; else see why it stopped, and apply again");
        }
      }
    }
  }
}
