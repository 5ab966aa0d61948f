package dev.preflight.rules.drain;

import dev.preflight.model.Draining;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.admission.Setback;
import dev.preflight.rehearsal.eviction.PdbKeepers;
import dev.preflight.rehearsal.scheduling.Unplaceable;
import dev.preflight.rules.Concern;
import dev.preflight.rules.Severity;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An eviction is refused for good, in an operation that waits for it. */
public final class PdbBlocksDrain extends DrainRule {

  @Override
  public String id() {
    return "pdb-blocks-drain";
  }

  @Override
  public Concern concern() {
    return Concern.STALLED_DRAIN;
  }

  @Override
  boolean concerns(Draining.PdbHandling pdbs) {
    return pdbs == Draining.PdbHandling.HONOURED;
  }

  @Override
  void check(GroupDrain drain) {
    Stream<Impact<Harm.Refused>> refused =
        drain
            .apartFromSetbacks(Harm.Refused.class, EvictionMessages::followsSetback)
            .filter(impact -> concerns(impact.harm().draining().pdbs()));
    byCause(refused, PdbBlocksDrain::cause).forEach(impacts -> refused(drain, impacts));
    byCertainty(drain.impacts(Harm.Held.class)).forEach(impacts -> held(drain, impacts));
    byCertainty(drain.impacts(Harm.IgnoresCordon.class))
        .forEach(impacts -> returning(drain, impacts));
    byCause(drain.impacts(Harm.LeftToOperator.class).stream(), harm -> harm)
        .forEach(impacts -> left(drain, impacts));
  }

  private static void left(GroupDrain drain, List<Impact<Harm.LeftToOperator>> impacts) {
    Harm.LeftToOperator first = impacts.get(0).harm();
    String message =
        "%s waits at %s for %s, which %s."
            .formatted(drain.doing(), subject(impacts), first.operator(), first.does());
    drain.report(
        Severity.NOTE, message, impacts, harm -> "its PDB allows no disruption on purpose");
  }

  private static Object cause(Harm.Refused refused) {
    return List.of(
        EvictionMessages.summary(refused),
        EvictionMessages.fix(refused),
        EvictionMessages.strandedReplacement(refused).map(SchedulingMessages::cause));
  }

  private static void refused(GroupDrain drain, List<Impact<Harm.Refused>> impacts) {
    Harm.Refused first = impacts.get(0).harm();

    Optional<Unplaceable> stranded = EvictionMessages.strandedReplacement(first);
    boolean lasts =
        impacts.get(0).certain() && first.keeper().filter(PdbKeepers.Keeper::mayAct).isEmpty();
    boolean shown =
        lasts
            && stranded.filter(Unplaceable::narrow).isEmpty()
            && first.culprit().flatMap(Harm.Culprit::setback).map(Setback::sure).orElse(true);
    String message =
        "%s %s at %s: %s."
            .formatted(
                drain.doing(),
                lasts ? "stalls" : "may stall",
                subject(impacts),
                EvictionMessages.summary(first));
    drain
        .report(
            shown ? Severity.BLOCKER : Severity.WARNING, message, impacts, EvictionMessages::line)
        .evidence(
            stranded
                .map(
                    why ->
                        SchedulingMessages.caveats(why, first.culprit().orElseThrow().handLabels()))
                .orElse(List.of()))
        .evidence(first.draining().explanation())
        .fix(
            EvictionMessages.fix(
                impacts.stream().map(Impact::harm).toList(),
                drain.rehearsal().cluster().state().known().orElseThrow()));
  }

  /** No eviction is refused, and the scheduler may well pick another node. */
  private static void returning(GroupDrain drain, List<Impact<Harm.IgnoresCordon>> impacts) {
    String message =
        "%s may never find a node empty: pods of %s tolerate a cordon, and can be put back on it."
            .formatted(drain.doing(), subject(impacts));
    drain
        .report(Severity.NOTE, message, impacts, harm -> "runs on " + harm.node())
        .fix(
            "tolerate only the taints that the pods need, and not node.kubernetes.io/unschedulable");
  }

  /** Someone asked for this, and the apply does not fail over it. */
  private static void held(GroupDrain drain, List<Impact<Harm.Held>> impacts) {
    String message =
        "%s %s at %s: karpenter.sh/do-not-disrupt keeps the old nodes in place."
            .formatted(drain.doing(), does(impacts, "stall"), subject(impacts));
    drain
        .report(
            Severity.WARNING,
            message,
            impacts,
            held -> "pod %s holds node %s".formatted(held.pod(), held.node()))
        .fix("move those pods yourself when it suits them, or take the annotation off them");
  }
}
