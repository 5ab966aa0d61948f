package dev.preflight.cli;

import dev.preflight.config.Config;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.io.Lazy;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.live.LiveReader;
import dev.preflight.model.Cluster;
import dev.preflight.model.Model;
import dev.preflight.platform.ClusterMatcher;
import dev.preflight.platform.PlanAnalysis;
import dev.preflight.platform.Platform;
import dev.preflight.report.PlanReports;
import dev.preflight.report.Report;
import dev.preflight.rules.Fault;
import dev.preflight.terraform.plan.Secrets;
import dev.preflight.terraform.source.Sources;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** The way from files to a report: read the plans, read the facts that they need, then think. */
final class Run {
  private final InputOptions options;
  private final Streams streams;

  private final List<PlanInput> plans;
  private final Map<Path, Config> configs = new HashMap<>();

  /** Of each plan in turn; empty when nothing is to be read live. */
  private final List<Needs> needs;

  private final Facts facts;
  private final Lazy<List<PlanAnalysis>> analyses;

  Run(List<Path> files, List<Platform<?>> platforms, InputOptions options, Streams streams) {
    options.validate(streams);

    this.options = options;
    this.streams = streams;

    this.plans =
        files.stream()
            .distinct()
            .flatMap(file -> PlanInput.readAll(file, options.source, streams.in()))
            .toList();
    // A mistake in the configuration shows before the wait for live facts.
    plans.forEach(this::config);
    options.refuseToOverwrite(PlanFolder.expanded(files), configs.values());
    if (options.isOffline()) {
      needs = List.of();
      facts = options.savedFacts(secrets());
    } else {
      needs = plans.stream().map(input -> PlanAnalysis.needs(platforms, input.plan())).toList();
      facts =
          LiveReader.read(
              Needs.all(needs), options.liveOptions(streams.environment()), streams::say);
    }
    analyses = new Lazy<>(() -> analyze(platforms));
  }

  /** For a command that has done its own reading, and asks its own question of the plans. */
  Run(
      List<PlanInput> plans,
      List<Needs> needs,
      Facts facts,
      List<PlanAnalysis> analyses,
      InputOptions options,
      Streams streams) {

    this.options = options;
    this.streams = streams;
    this.plans = plans;
    this.needs = needs;
    this.facts = facts;
    this.analyses = new Lazy<>(() -> analyses);
    plans.forEach(this::config);
    options.refuseToOverwrite(List.of(), configs.values());
  }

  Secrets secrets() {
    return Secrets.of(plans.stream().map(PlanInput::plan).toList());
  }

  Facts facts() {
    return facts;
  }

  /** A plan is analysed again without the clusters that turn out to be another plan's. */
  private List<PlanAnalysis> analyze(List<Platform<?>> platforms) {
    List<PlanAnalysis> all = new ArrayList<>();
    plans.forEach(it -> all.add(new PlanAnalysis(platforms, it.plan(), facts)));
    List<Model> models = all.stream().map(it -> it.shared().model()).toList();
    for (int i = 0; i < all.size(); i++) {
      Facts own = ClusterMatcher.factsFor(models.get(i), models, facts);
      if (ClusterFacts.states(own).size() != ClusterFacts.states(facts).size()) {
        all.set(i, new PlanAnalysis(platforms, plans.get(i).plan(), own));
      }
    }
    return all;
  }

  Report report(Set<PlanReports.Extra> extras) {
    List<PlanReports.Subject> subjects = new ArrayList<>();
    for (int i = 0; i < plans.size(); i++) {
      PlanInput input = plans.get(i);
      subjects.add(
          new PlanReports.Subject(
              input.name(),
              analyses.get().get(i),
              Sources.open(input.root(), input.plan()),
              input.sourceDir(),
              config(input),
              options.forRunbook()));
    }
    return new Report(PlanReports.of(subjects, extras));
  }

  private Config config(PlanInput input) {
    Optional<Path> given = Optional.ofNullable(options.config);
    return configs.computeIfAbsent(
        given.orElse(input.root()), unread -> Config.load(given, input.root(), Catalogue.ids()));
  }

  /** Whether something that had to be read was not; if so, it is said on standard error. */
  boolean lacksInputs(String otherWay) {
    if (options.live) {
      facts.failures().forEach(failure -> say("not read: " + failure));
      return !facts.failures().isEmpty();
    }
    List<RequiredInputs.Caller> callers =
        IntStream.range(0, needs.size())
            .filter(
                i ->
                    !facts.failures().isEmpty()
                        && !analyses.get().get(i).shared().model().clusters().isEmpty())
            .mapToObj(i -> new RequiredInputs.Caller(needs.get(i), config(plans.get(i))))
            .toList();
    Optional<String> complaint = new RequiredInputs(callers, facts).complaint(otherWay);
    complaint.ifPresent(this::say);
    return complaint.isPresent();
  }

  /** Says what faults there were, and gives the exit status. */
  int conclude(List<Fault> faults, boolean failsOnFindings, boolean lacksInputs) {
    faults.forEach(fault -> say("fault in " + fault.rule() + ": " + fault.error()));
    if (!faults.isEmpty()) {
      return ExitStatus.FAULT;
    } else if (failsOnFindings) {
      return ExitStatus.FINDINGS;
    }
    return lacksInputs ? ExitStatus.UNREAD : ExitStatus.CLEAN;
  }

  /** The cause of a failed read can quote a plan, and so its secrets. */
  void say(String message) {
    String masked = message;
    for (PlanInput input : plans) {
      masked = input.plan().secrets().mask(masked);
    }
    streams.say("preflight: " + masked);
  }

  List<Cluster> clusters() {
    return analyses.get().stream().flatMap(it -> it.shared().model().clusters().stream()).toList();
  }
}
