package dev.preflight.rules.usage;

import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Needs;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Phrases;
import dev.preflight.model.usage.Loss;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.model.usage.UsageGraph.Reach;
import dev.preflight.model.usage.Use;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The apply deletes, replaces, disables or narrows something that is in use. */
public record ResourceInUse(String id) implements Rule<SharedAnalysis> {
  private static final int MOST_LINES = 12;

  /**
   * {@code through} is what falls with the lost thing and does the worst harm, if it is not itself.
   */
  private record Judged(Loss loss, Reach reach, Use.Stake stake, String effect, Thing through) {
    /** The instances of one block that meet the same fate are one finding. */
    List<Object> finding() {
      ResourceAddress cause = loss.cause().address();
      return List.of(cause.modulePrefix(), cause.block(), loss.verb(), loss.fix());
    }
  }

  @Override
  public Needs needs(SharedAnalysis planOnly) {
    return planOnly.usage().needs();
  }

  @Override
  public void check(SharedAnalysis analysis, Findings out) {
    UsageGraph graph = analysis.usage();
    List<Judged> harmful = new ArrayList<>();
    Set<MissingInput> unread = new LinkedHashSet<>();
    for (Loss loss : graph.losses()) {
      if (loss.rule().equals(id)) {
        Reach reach = graph.reach(loss.thing());
        unread.addAll(reach.unread());
        judge(loss, reach).ifPresent(harmful::add);
      }
    }
    unread.forEach(out::notChecked);
    harmful.sort(Comparator.comparing(Judged::stake));

    // One cause is one finding: a claim that goes with its Namespace is told with the Namespace.
    Map<Thing, Judged> takenBy = new HashMap<>();
    for (Judged one : harmful) {
      if (!takenBy.containsKey(one.loss.thing())) {
        one.reach.all().filter(Use::falls).forEach(use -> takenBy.putIfAbsent(use.user(), one));
      }
    }
    Map<List<Object>, List<Judged>> findings = new LinkedHashMap<>();
    Map<List<Object>, List<ResourceAddress>> taken = new HashMap<>();
    for (Judged one : harmful) {
      Judged cause = one;
      for (Judged above = takenBy.get(one.loss.thing());
          above != null && above.stake.compareTo(cause.stake) <= 0 && !above.equals(cause);
          above = takenBy.get(above.loss.thing())) {
        cause = above;
      }
      if (cause.equals(one)) {
        findings.computeIfAbsent(one.finding(), first -> new ArrayList<>()).add(one);
      }
      taken
          .computeIfAbsent(cause.finding(), first -> new ArrayList<>())
          .add(one.loss.cause().address());
    }
    findings.forEach((key, same) -> report(same, out).related(taken.getOrDefault(key, List.of())));
  }

  private static Optional<Judged> judge(Loss loss, Reach reach) {
    return Stream.concat(
            reach.direct().stream().map(use -> new UsageGraph.Edge(loss.thing(), use)),
            reach.onward().stream())
        .min(Comparator.comparing(edge -> edge.use().stake()))
        .map(
            worst ->
                new Judged(loss, reach, worst.use().stake(), worst.use().effect(), worst.used()))
        .or(
            () ->
                loss.planAlone()
                    .filter(presumed -> !reach.unread().isEmpty())
                    .map(
                        presumed ->
                            new Judged(
                                loss, reach, presumed.stake(), presumed.effect(), loss.thing())));
  }

  private static Draft report(List<Judged> same, Findings out) {
    Judged worst = same.get(0);
    List<Judged> alike = same.stream().filter(one -> one.effect.equals(worst.effect)).toList();
    List<String> users =
        distinct(
            alike.stream()
                .flatMap(one -> one.reach.all())
                .filter(
                    use -> use.effect().equals(worst.effect) && !use.user().equals(Thing.NOBODY))
                .map(Use::user));
    String message =
        "This apply %s %s%s%s: %s."
            .formatted(
                worst.loss.verb(),
                Phrases.list(distinct(alike.stream().map(one -> one.loss.thing()))),
                worst.through.equals(worst.loss.thing()) ? "" : " and with it " + worst.through,
                users.isEmpty() ? "" : ", in use by " + Phrases.list(users),
                worst.effect);
    List<Use> uses = same.stream().flatMap(one -> one.reach.all()).toList();
    List<String> data = distinct(uses.stream().flatMap(use -> use.data().stream()));
    Severity severity =
        switch (worst.stake) {
          case BREAKS -> Severity.BLOCKER;
          case AT_RISK -> Severity.WARNING;
          case UNHARMED -> Severity.NOTE;
        };
    return out.add(severity, worst.loss.cause().address(), message)
        .at(worst.loss.cause())
        .related(
            uses.stream()
                .flatMap(use -> use.setting().stream())
                .map(AttributeRef::address)
                .toList())
        .workloads(uses.stream().flatMap(use -> use.workloads().stream()).toList())
        .evidence(
            Phrases.atMost(
                MOST_LINES, distinct(same.stream().flatMap(one -> one.loss.why().stream()))))
        .evidence(Phrases.atMost(MOST_LINES, otherEffects(same, worst.effect)))
        .evidence(
            Phrases.atMost(
                MOST_LINES, data.stream().map(lost -> "lost for good: " + lost).toList()))
        .fix(worst.loss.fix());
  }

  /** A line for each effect that the message does not tell, with all who suffer it. */
  private static List<String> otherEffects(List<Judged> same, String told) {
    Map<String, Set<String>> users = new LinkedHashMap<>();
    for (Judged one : same) {
      one.reach
          .all()
          .filter(use -> !use.effect().equals(told))
          .forEach(
              use ->
                  users
                      .computeIfAbsent(use.effect(), first -> new LinkedHashSet<>())
                      .add(
                          (use.user().equals(Thing.NOBODY) ? one.loss.thing() : use.user())
                              .toString()));
      if (one.reach.direct().isEmpty() && !one.effect.equals(told)) {
        users
            .computeIfAbsent(one.effect, first -> new LinkedHashSet<>())
            .add(one.loss.thing().toString());
      }
    }
    return users.entrySet().stream()
        .map(effect -> Phrases.list(effect.getValue()) + ": " + effect.getKey())
        .toList();
  }

  private static List<String> distinct(Stream<?> items) {
    return items.map(String::valueOf).distinct().toList();
  }
}
