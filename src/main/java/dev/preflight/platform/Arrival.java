package dev.preflight.platform;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Needs;
import dev.preflight.io.InputException;
import dev.preflight.io.Lazy;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.model.Cluster;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.rules.Check;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Results;
import dev.preflight.rules.SharedRules;
import dev.preflight.rules.arrival.ForecastOutcome;
import dev.preflight.terraform.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sets a plan that has been applied against the clusters as they are now. */
public final class Arrival {
  private final List<Platform<?>> platforms;
  private final Plan plan;
  private final Plan applied;
  private final PlanAnalysis planned;
  private final Optional<Model> before;
  private final Lazy<List<Finding>> forecast;

  public Arrival(List<Platform<?>> platforms, Plan plan, Optional<Facts> before) {
    this.platforms = platforms;
    this.plan = plan;
    applied = plan.applied();
    planned =
        new PlanAnalysis(platforms, plan, before.orElse(Facts.none("--before was not given")));
    this.before = before.map(any -> planned.shared().model());
    forecast = new Lazy<>(() -> Results.of(planned.checks()).findings());
    Model model = planned.shared().model();
    if (before.isPresent()
        && !model.survivingClusters().isEmpty()
        && model.clusters().stream().allMatch(it -> it.state().known().isEmpty())) {
      Optional<MissingInput> why = model.survivingClusters().get(0).state().missing();
      throw new InputException(
          "--before holds no cluster of this plan: "
              + why.map(MissingInput::cause).orElse("it is empty"));
    }
  }

  /**
   * What to read, given what has been read so far: the cluster's ServiceAccounts name the roles.
   */
  public Needs needs(Facts soFar) {
    PlanAnalysis analysis = analysis(soFar);
    Stream<ClusterQuery> ways =
        Stream.concat(
            analysis.parts().stream().flatMap(it -> it.ways().stream()),
            analysis.shared().objects().sets().stream().map(it -> it.home().query()));
    return Needs.of(ways.map(it -> it.with(Set.of(ClusterQuery.Extra.OBJECTS))).toList())
        .merge(Needs.all(analysis.checks().stream().map(Check::needs).toList()));
  }

  public PlanAnalysis analysis(Facts now) {
    PlanAnalysis current = new PlanAnalysis(platforms, applied, now);
    return current.asking(
        new Occasion(Occasion.Question.VERIFY, List.of()),
        model ->
            Model.of(
                Stream.concat(
                        expected(model),
                        current.shared().objects().clustersOutsideThePlan().stream())
                    .toList()),
        (shared, usual) -> {
          List<Check<?>> checks = new ArrayList<>(Check.all(SharedRules.arrival(before), shared));
          current
              .parts()
              .forEach(part -> checks.addAll(part.arrivalChecks(plan, planned.shared().model())));
          List<Check<?>> outcome = List.copyOf(checks);
          before.ifPresent(
              any ->
                  checks.add(
                      new Check<>(
                          new ForecastOutcome(forecast.get(), () -> Results.of(outcome).findings()),
                          shared)));
          return checks;
        });
  }

  /** The clusters and groups as the plan has them, with the nodes that they have now. */
  private Stream<Cluster> expected(Model now) {
    return now.clusters().stream()
        .filter(it -> !(it.state() instanceof Fact.Absent))
        .map(this::asPlanned);
  }

  private Cluster asPlanned(Cluster now) {
    for (Cluster wanted : planned.shared().model().clusters()) {
      if (wanted.key().equals(now.key())) {
        List<NodeGroup> groups =
            wanted.groups().stream().map(it -> it.withNodes(nodesOf(it, now))).toList();
        return wanted.withState(now.state()).withGroups(groups);
      }
    }
    return now;
  }

  private static List<Node> nodesOf(NodeGroup group, Cluster now) {
    Optional<String> name = group.after().or(group::before).flatMap(NodeShape::name);
    if (group.nameLabel().isEmpty()) {
      return now.groups().stream()
          .filter(it -> it.address().equals(group.address()))
          .flatMap(it -> it.liveNodes().stream())
          .toList();
    }
    // A generated name is not in the plan, but starts with the prefix and is no other group's.
    Set<String> taken =
        Stream.concat(now.groups().stream(), Stream.of(group))
            .flatMap(it -> it.before().flatMap(NodeShape::name).stream())
            .collect(Collectors.toSet());
    Predicate<String> isOwn =
        name.isPresent()
            ? name.get()::equals
            : it ->
                (it.startsWith(group.name()) || it.startsWith("terraform-")) && !taken.contains(it);
    return now.state().flatMap(ClusterState::nodes).known().stream()
        .flatMap(List::stream)
        .filter(node -> node.label(group.nameLabel().orElseThrow()).filter(isOwn).isPresent())
        .toList();
  }
}
