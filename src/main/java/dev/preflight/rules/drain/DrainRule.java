package dev.preflight.rules.drain;

import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Needs;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.model.Draining;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.Rehearsal;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A rule that speaks of each group that loses nodes, and needs to read the cluster to do so. */
public abstract class DrainRule implements Rule<SharedAnalysis> {

  abstract void check(GroupDrain drain);

  /** Whether an operation that treats PDBs in this way calls for the rule. */
  boolean concerns(Draining.PdbHandling pdbs) {
    return true;
  }

  /** Whether it may have something to say where the rehearsal shows no harm. */
  boolean judgesPlanAlone() {
    return false;
  }

  /** Why a rehearsal that was played may still have missed something. */
  List<MissingInput> doubts(Rehearsal rehearsal) {
    return List.of();
  }

  @Override
  public final Needs needs(SharedAnalysis planOnly) {
    return Needs.of(
        planOnly.model().survivingClusters().stream()
            // A rising control plane can drift Karpenter's nodes, which the plan alone does not
            // show.
            .filter(
                it ->
                    it.controlPlane().rises()
                        || it.groups().stream().anyMatch(group -> group.operation().removesNodes()))
            .map(it -> ClusterQuery.adding(ClusterQuery.Extra.DRAIN, it.key(), it.name()))
            .toList());
  }

  @Override
  public final void check(SharedAnalysis shared, Findings out) {
    for (Rehearsal rehearsal : shared.rehearsals().all()) {
      for (NodeGroup group : rehearsal.cluster().groups()) {
        if (Rehearsal.losesNodes(group)
            && group.operation() instanceof Operation.Disruptive operation) {
          if (!rehearsal.impacts().isEmpty() || judgesPlanAlone()) {
            check(new GroupDrain(group, operation, rehearsal, out));
          }
          if (concerns(operation.draining().pdbs())) {
            rehearsal.gap().ifPresent(out::notChecked);
            doubts(rehearsal).forEach(out::notChecked);
          }
        }
      }
    }
  }

  /** Splits impacts by cause, and what is certain from what is not. */
  static <H extends Harm> Stream<List<Impact<H>>> byCause(
      Stream<Impact<H>> impacts, Function<H, Object> cause) {
    return impacts
        .collect(
            Collectors.groupingBy(
                impact -> Map.entry(impact.certainty(), cause.apply(impact.harm())),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .stream();
  }

  /** For harms that all have one cause. */
  static <H extends Harm> Stream<List<Impact<H>>> byCertainty(List<Impact<H>> impacts) {
    return byCause(impacts.stream(), harm -> harm.getClass());
  }

  /** The one workload by name, or "3 workloads". */
  static String subject(List<? extends Impact<?>> impacts) {
    return impacts.size() == 1
        ? impacts.get(0).subject().toString()
        : Phrases.count(impacts.size(), "workload");
  }

  /** "stops", or "may stop" for what is not certain. */
  static String does(List<? extends Impact<?>> impacts, String verb) {
    return impacts.get(0).certain() ? verb + "s" : "may " + verb;
  }
}
