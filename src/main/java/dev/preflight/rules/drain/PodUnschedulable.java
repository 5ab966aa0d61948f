package dev.preflight.rules.drain;

import dev.preflight.fact.MissingInput;
import dev.preflight.model.Draining;
import dev.preflight.model.Phrases;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.Rehearsal;
import dev.preflight.rehearsal.cluster.ControllerRef;
import dev.preflight.rules.Concern;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A pod that has to move fits no node afterwards. */
public final class PodUnschedulable extends DrainRule {
  static final String ONE_OF_SEVERAL =
      "Some pods are left out in every drain order that was tried; the order decides which.";

  @Override
  public String id() {
    return "pod-unschedulable";
  }

  @Override
  public Concern concern() {
    return Concern.MOVING_PODS;
  }

  @Override
  List<MissingInput> doubts(Rehearsal rehearsal) {
    return rehearsal.doubts().placement();
  }

  @Override
  void check(GroupDrain drain) {
    Set<ControllerRef> stalled = stalledByOwnReplacement(drain);
    Stream<Impact<Harm.Unschedulable>> unschedulable =
        drain.impacts(Harm.Unschedulable.class).stream()
            .filter(impact -> !stalled.contains(impact.subject()));
    byCause(
            unschedulable,
            harm ->
                List.of(
                    SchedulingMessages.cause(harm.why()), harm.handLabels(), harm.unseenLabels()))
        .forEach(impacts -> report(drain, impacts));
    autoscaled(drain);
  }

  /** These have their finding under pdb-blocks-drain, with the same reason and the same fix. */
  private static Set<ControllerRef> stalledByOwnReplacement(GroupDrain drain) {
    return drain.impacts(Harm.Refused.class).stream()
        .filter(
            impact ->
                impact.certain()
                    && impact.harm().draining().pdbs() == Draining.PdbHandling.HONOURED)
        .filter(impact -> EvictionMessages.strandedReplacement(impact.harm()).isPresent())
        .filter(impact -> impact.harm().culprit().orElseThrow().workload().equals(impact.subject()))
        .map(Impact::subject)
        .collect(Collectors.toSet());
  }

  /** Whether the inputs show it, with nothing left to chance or to an estimate's error. */
  static boolean isShown(Impact<Harm.Unschedulable> impact) {
    return impact.certainty() != Impact.Certainty.SOMETIMES
        && !impact.harm().why().narrow()
        && !impact.harm().unseenLabels();
  }

  private static void report(GroupDrain drain, List<Impact<Harm.Unschedulable>> impacts) {
    Impact<Harm.Unschedulable> first = impacts.get(0);
    Harm.Unschedulable harm = first.harm();
    String message =
        "%s %s pods of %s with no node to run on: %s."
            .formatted(
                drain.doing(),
                does(impacts, "leave"),
                subject(impacts),
                SchedulingMessages.summary(harm.why()));
    drain
        .report(
            isShown(first) ? Severity.BLOCKER : Severity.WARNING,
            message,
            impacts,
            PodUnschedulable::line)
        .evidence(caveats(first))
        .fix(SchedulingMessages.fix(harm.why(), harm.handLabels()));
  }

  private static String line(Harm.Unschedulable harm) {
    return "%s Pending%s; %s (%s)"
        .formatted(
            Phrases.count(harm.pods(), "pod"),
            harm.preempted() ? ", preempted by a pod of higher priority" : "",
            harm.why().detail(),
            harm.why().message());
  }

  private static List<String> caveats(Impact<Harm.Unschedulable> impact) {
    Harm.Unschedulable harm = impact.harm();
    List<String> caveats =
        new ArrayList<>(SchedulingMessages.caveats(harm.why(), harm.handLabels()));

    if (harm.unseenLabels()) {
      caveats.add(
          "New nodes may get labels from user data or from values that the plan does not show.");
    }
    if (impact.certainty() == Impact.Certainty.ONE_OF_SEVERAL) {
      caveats.add(ONE_OF_SEVERAL);
    }
    return caveats;
  }

  private static void autoscaled(GroupDrain drain) {
    Set<ControllerRef> beyondHelp = drain.suffering(Harm.Unschedulable.class);
    List<Impact<Harm.NeedsAutoscaler>> impacts =
        drain.impacts(Harm.NeedsAutoscaler.class).stream()
            .filter(impact -> !beyondHelp.contains(impact.subject()))
            .toList();
    if (impacts.isEmpty()) {
      return;
    }
    String message =
        "%s leaves pods of %s Pending until an autoscaler adds a node."
            .formatted(drain.doing(), subject(impacts));
    drain.report(Severity.NOTE, message, impacts, Harm.NeedsAutoscaler::supplier);
  }
}
