package dev.preflight.cli;

import dev.preflight.fact.Facts;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.fact.Remedy;
import dev.preflight.io.InputException;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.live.LiveReader;
import dev.preflight.model.Phrases;
import dev.preflight.platform.PlanAnalysis;
import dev.preflight.platform.Readiness;
import dev.preflight.report.Report;
import dev.preflight.terraform.plan.Secrets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

final class ReadyCommand extends CheckCommand {
  /** A name, then the cluster, its groups, and their launch templates. */
  private static final int MOST_ROUNDS = 6;

  @Nullable String target;
  final List<String> groups = new ArrayList<>();
  private final Set<String> said = ConcurrentHashMap.newKeySet();
  private Facts read = Facts.none("not read yet");

  ReadyCommand(Streams streams) {
    super(streams, "With no plan: could the nodes be rolled, or the cluster upgraded, today?");
    syntax.option(
        "--to VERSION",
        String.class,
        "Check the whole path to this version, a minor at a time.",
        it -> target = it);
    syntax.repeatable(
        "--group NAME",
        String.class,
        "Roll only this node group, pool or NodePool. Repeatable.",
        groups::add);
  }

  @Override
  public Integer call() {
    inputs.validate(streams);
    if (inputs.isOffline()) {
      read = inputs.savedFacts(Secrets.NONE);
      return super.call();
    }
    ClusterQuery query =
        ClusterQuery.current(Set.of(ClusterQuery.Extra.DRAIN, ClusterQuery.Extra.OBJECTS));
    read =
        live(
            Needs.of(
                List.of(target == null ? query : query.with(Set.of(ClusterQuery.Extra.API_USE)))));
    if (ClusterFacts.states(read).stream().noneMatch(it -> it.nodes().known().isPresent())) {
      read.failures().forEach(failure -> streams.say("preflight: " + failure));
      return ExitStatus.UNREAD;
    }
    return super.call();
  }

  @Override
  Run start(List<Path> outputs) {
    inputs.outputs = outputs;
    Readiness readiness = new Readiness(Catalogue.PLATFORMS, onlyCluster());
    Facts cloud = Facts.builder().build();
    Needs asked = Needs.NONE;
    for (int round = 0;
        !inputs.isOffline() && round < MOST_ROUNDS && !readiness.needs(cloud).equals(asked);
        round++) {
      asked = readiness.needs(cloud);
      cloud = cloud.merge(live(asked));
    }
    List<Readiness.Step> steps =
        readiness.steps(read.merge(cloud), Optional.ofNullable(target), groups, Instant.now());
    List<Needs> needs =
        inputs.isOffline()
            ? List.of()
            : steps.stream()
                .map(
                    it ->
                        Needs.of(
                            PlanAnalysis.needs(Catalogue.PLATFORMS, it.plan()).ofType(Query.class)))
                .toList();
    Facts facts =
        read.merge(
            readiness.isPlaced(cloud)
                ? cloud.merge(live(Needs.all(needs)))
                : unplaced(Needs.all(needs), cloud));
    Path root = inputs.source.orElse(Path.of(""));
    return new Run(
        steps.stream().map(it -> new PlanInput(it.name(), it.plan(), root)).toList(),
        needs,
        facts,
        steps.stream().map(it -> it.analysis().apply(facts)).toList(),
        inputs,
        streams);
  }

  /** The cloud only sharpens a roll, so a kubeconfig is enough for one. */
  @Override
  boolean lacksInputs(Run run, Report report, boolean neverFails) {
    boolean matters = target != null || !ClusterFacts.gaps(read).isEmpty();
    return (inputs.live || (matters && !neverFails && !report.notChecked().isEmpty()))
        && run.lacksInputs("");
  }

  private Facts live(Needs needs) {
    return LiveReader.read(needs, inputs.liveOptions(streams.environment()), this::sayOnce);
  }

  private void sayOnce(String progress) {
    if (said.add(progress)) {
      streams.say(progress);
    }
  }

  /** A namesake's answers must not stand in for those of a cluster that the cloud did not show. */
  private static Facts unplaced(Needs needs, Facts cloud) {
    Facts.Builder gaps = Facts.builder();
    for (Query query : needs.ofType(Query.class)) {
      String source = query.questions().iterator().next().topic().source();
      gaps.fail(
          query,
          cloud.failures().stream()
              .findFirst()
              .orElse(
                  MissingInput.from(
                      source,
                      "these credentials show no cluster with this API server",
                      Remedy.NONE)));
    }
    return gaps.build();
  }

  private ClusterState onlyCluster() {
    List<ClusterState> states = ClusterFacts.states(read);
    if (states.size() != 1) {
      throw new InputException(
          states.isEmpty()
              ? "ready needs a cluster: leave out --offline, or pass the output of `"
                  + ClusterState.LISTING_COMMAND
                  + "` to --state"
              : "ready takes one cluster, and --state holds "
                  + Phrases.list(states.stream().map(ClusterState::origin).toList()));
    }
    Optional<String> unread = states.get(0).nodes().whyUnavailable();
    if (unread.isPresent()) {
      throw new InputException(unread.get());
    }
    return states.get(0);
  }
}
