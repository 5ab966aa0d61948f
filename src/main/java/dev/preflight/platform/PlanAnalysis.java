package dev.preflight.platform;

import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.model.AccessChain;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cluster;
import dev.preflight.model.Model;
import dev.preflight.model.change.Change;
import dev.preflight.model.change.Changes;
import dev.preflight.model.objects.PlannedObjects;
import dev.preflight.model.usage.CloudLosses;
import dev.preflight.model.usage.ControllerUsers;
import dev.preflight.model.usage.NodeSubnets;
import dev.preflight.model.usage.ObjectLosses;
import dev.preflight.model.usage.RegistryLosses;
import dev.preflight.model.usage.Surroundings;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.rules.Check;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.rules.SharedRules;
import dev.preflight.runbook.Runbook;
import dev.preflight.runbook.RunbookInput;
import dev.preflight.terraform.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One plan as every platform sees it, with each built-in rule set to its subject. */
public final class PlanAnalysis {
  private final List<Analysis> parts = new ArrayList<>();
  private final List<Check<?>> checks = new ArrayList<>();
  private final SharedAnalysis shared;
  private final Changes changes;
  private final List<Platform<?>> platforms;
  private Occasion occasion = Occasion.APPLY;

  public PlanAnalysis(List<Platform<?>> platforms, Plan plan, Facts facts) {
    this.platforms = platforms;
    Model model = Model.EMPTY;
    for (Platform<?> platform : platforms) {
      List<Platform<?>> others =
          platforms.stream().filter(other -> !other.equals(platform)).toList();
      model = model.plus(analyze(platform, plan, facts, new OtherPlatforms(others, model)));
    }
    Model before = model;
    PlannedObjects objects = new PlannedObjects(plan, facts, before);
    NodeSubnets subnets = new NodeSubnets(plan, facts, before);
    changes =
        new Changes(
            plan,
            facts,
            before,
            objects,
            () ->
                Stream.concat(
                        subnets.all().stream(),
                        parts.stream().flatMap(part -> part.suspects().stream()))
                    .toList());
    shared =
        new SharedAnalysis(
            plan,
            facts,
            objects.appliedTo(before),
            objects,
            () -> usage(plan, before, objects, subnets));
    checks.addAll(0, Check.all(SharedRules.ALL, shared));
  }

  private PlanAnalysis(
      PlanAnalysis from, Occasion occasion, SharedAnalysis shared, List<Check<?>> checks) {
    parts.addAll(from.parts);
    changes = from.changes;
    platforms = from.platforms;
    this.occasion = occasion;
    this.shared = shared;
    this.checks.addAll(checks);
  }

  /**
   * The same analysis, put to another question. {@code choose} is given the usual checks, on the
   * amended model.
   */
  PlanAnalysis asking(
      Occasion other,
      UnaryOperator<Model> amend,
      BiFunction<SharedAnalysis, List<Check<?>>, List<Check<?>>> choose) {
    SharedAnalysis amended = shared.withModel(amend.apply(shared.model()));
    List<Check<?>> usual = new ArrayList<>(Check.all(SharedRules.ALL, amended));
    usual.addAll(checks.subList(SharedRules.ALL.size(), checks.size()));
    return new PlanAnalysis(this, other, amended, choose.apply(amended, usual));
  }

  /** Also those that only another question runs. */
  public List<Rule<?>> allRules() {
    return Platform.allRules(platforms);
  }

  public Occasion occasion() {
    return occasion;
  }

  private UsageGraph usage(Plan plan, Model model, PlannedObjects objects, NodeSubnets subnets) {
    UsageGraph graph = new UsageGraph();
    Surroundings around =
        new Surroundings(
            changes::ties, new CloudLosses(plan, model, changes::ties), subnets, objects);
    around.cloud().addTo(graph, subnets);
    for (Cluster cluster : model.survivingClusters()) {
      cluster
          .address()
          .flatMap(plan::at)
          .ifPresent(it -> ControllerUsers.addSwitches(graph, cluster, it));
      RegistryLosses.add(graph, plan, cluster);
    }
    objects.changed().forEach(set -> ObjectLosses.add(graph, set));
    parts.forEach(part -> part.addUsage(graph, around));
    return graph;
  }

  private <A extends Analysis> Model analyze(
      Platform<A> platform, Plan plan, Facts facts, OtherPlatforms others) {
    A analysis = platform.analyze(plan, facts, others);
    parts.add(analysis);
    checks.addAll(Check.all(platform.rules(), analysis));
    return analysis.model();
  }

  /** What a plan calls for. Platforms say how to reach a cluster, and rules only add to that. */
  public static Needs needs(List<Platform<?>> platforms, Plan plan) {
    PlanAnalysis planOnly = new PlanAnalysis(platforms, plan, Facts.none("not read yet"));
    Needs wanted =
        Needs.all(
            Stream.concat(
                    planOnly.parts.stream().map(Analysis::needs),
                    planOnly.checks.stream().map(Check::needs))
                .toList());
    Set<String> keys =
        ClusterQuery.in(wanted).stream().map(ClusterQuery::key).collect(Collectors.toSet());
    return Needs.of(
            planOnly.parts.stream()
                .flatMap(part -> part.ways().stream())
                .filter(way -> keys.contains(way.key()))
                .toList())
        .merge(wanted);
  }

  public SharedAnalysis shared() {
    return shared;
  }

  /**
   * The account of each change. What a finding points at is judged, whether it is suppressed or
   * not.
   */
  public List<Change> changes(List<Finding> findings) {
    List<AttributeRef> judged = new ArrayList<>();
    for (Finding finding : findings) {
      judged.add(finding.setting());
      judged.add(AttributeRef.block(finding.address()));
      finding.related().forEach(it -> judged.add(AttributeRef.block(it)));
    }
    return changes.account(judged, shared.usage().doubts());
  }

  public List<Analysis> parts() {
    return List.copyOf(parts);
  }

  public List<Check<?>> checks() {
    return List.copyOf(checks);
  }

  public Runbook runbook(RunbookInput input) {
    return Runbook.of(input, parts.stream().map(Analysis::steps).toList());
  }

  public List<RunbookInput.Site> sites() {
    List<RunbookInput.Site> sites = new ArrayList<>();
    for (Analysis part : parts) {
      Set<String> own =
          part.model().clusters().stream().map(Cluster::key).collect(Collectors.toSet());
      shared.model().clusters().stream()
          .filter(it -> own.contains(it.key()))
          .forEach(it -> sites.add(new RunbookInput.Site(it, part.steps())));
    }
    return sites;
  }

  /** Another plan, against the same facts. */
  public PlanAnalysis of(Plan other) {
    return new PlanAnalysis(platforms, other, shared.facts());
  }

  public List<AccessChain> accessChains() {
    return parts.stream().flatMap(part -> part.accessChains().stream()).toList();
  }
}
