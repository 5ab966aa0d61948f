package dev.preflight.cli;

import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.io.InputException;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.live.LiveOptions;
import dev.preflight.live.LiveReader;
import dev.preflight.model.GoDuration;
import dev.preflight.model.Phrases;
import dev.preflight.platform.Arrival;
import dev.preflight.report.Report;
import dev.preflight.rules.Severity;
import dev.preflight.snapshot.StateFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

final class VerifyCommand extends CheckCommand {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(20);

  final List<Path> before = new ArrayList<>();
  @Nullable String wait;

  VerifyCommand(Streams streams) {
    super(streams, "After the apply: is the cluster where the plan put it?");
    takePlans();
    syntax.repeatable(
        "--before FILE",
        Path.class,
        "A snapshot from before the apply, to tell old faults from new. Repeatable.",
        before::add);
    syntax.option(
        "--wait DURATION",
        String.class,
        "Look again until it has arrived, for at most this long, such as 30m.",
        it -> wait = it);
  }

  @Override
  Run start(List<Path> outputs) {
    if (plans.size() != 1) {
      throw new InputException(
          "verify takes one plan, the one that was applied, as in: preflight verify plan.json");
    } else if (wait != null && inputs.isOffline()) {
      throw new InputException(
          "--wait looks at the live cluster again and again, so it cannot be combined with --offline or --state");
    }
    Duration limit =
        wait == null
            ? Duration.ZERO
            : GoDuration.parse(wait)
                .orElseThrow(
                    () ->
                        new InputException(
                            "--wait " + wait + " is not a duration such as 30m or 1h30m"));
    long deadline = System.nanoTime() + limit.toNanos();
    inputs.validate(streams);
    inputs.outputs = outputs;
    inputs.refuseToOverwrite(Stream.concat(plans.stream(), before.stream()).toList(), List.of());
    PlanInput input = PlanInput.read(plans.get(0), inputs.source, streams.in());
    Optional<Facts> earlier =
        before.isEmpty()
            ? Optional.empty()
            : Optional.of(StateFiles.read(before, input.plan().secrets()));
    Arrival arrival = new Arrival(Catalogue.PLATFORMS, input.plan(), earlier);

    List<String> told = List.of();
    for (Duration pause = FIRST_PAUSE;
        ;
        pause = Collections.min(List.of(pause.plusSeconds(1), LONGEST_PAUSE))) {
      Run run = look(arrival, input);
      Report report = run.report(Set.of());
      List<String> open =
          report.findings(Severity.BLOCKER).stream().map(it -> it.finding().message()).toList();
      // A cluster that does not answer may be in the middle of its upgrade.
      boolean unanswered = ClusterFacts.states(run.facts()).isEmpty() && !told.isEmpty();
      if ((open.isEmpty() && !unanswered) || System.nanoTime() + pause.toNanos() > deadline) {
        return run;
      }
      for (String message : open) {
        if (!told.contains(message)) {
          streams.say(
              "waiting, %s left: %s"
                  .formatted(
                      Phrases.duration(Duration.ofNanos(deadline - System.nanoTime())), message));
        }
      }
      told = unanswered ? told : open;
      LockSupport.parkNanos(pause.toNanos());
    }
  }

  private Run look(Arrival arrival, PlanInput input) {
    Facts facts = inputs.savedFacts(input.plan().secrets());
    List<Needs> needs = List.of();
    if (!inputs.isOffline()) {
      LiveOptions options = inputs.liveOptions(streams.environment());
      Needs clusters = Needs.of(arrival.needs(facts).ofType(ClusterQuery.class));
      facts = LiveReader.read(clusters, options, progress -> {});
      Needs cloud = Needs.of(arrival.needs(facts).ofType(Query.class));
      facts = facts.merge(LiveReader.read(cloud, options, progress -> {}));
      // Those answers raise questions of their own: a Pod Identity association names a role.
      List<Query> more = new ArrayList<>(arrival.needs(facts).ofType(Query.class));
      more.removeAll(cloud.items());
      if (!more.isEmpty()) {
        facts = facts.merge(LiveReader.read(Needs.of(more), options, progress -> {}));
      }
      needs = List.of(clusters.merge(cloud).merge(Needs.of(more)));
    }
    return new Run(List.of(input), needs, facts, List.of(arrival.analysis(facts)), inputs, streams);
  }
}
