package dev.preflight.rehearsal.rollout;

import dev.preflight.model.Operation;
import dev.preflight.model.Pace;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.cluster.ControllerRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Chooses the drain orders to play. How many follows from the pods that move, and never from the
 * size of the cluster. What sampling may miss is then constructed.
 */
public final class Runs {
  private static final int MOST_SAMPLED = 24;

  /** When the first run met no trouble. */
  private static final int MOST_QUIET = 8;

  /** The pods that the runs of one kind may move between them. */
  private static final int MOVES_ALLOWED = 12_000;

  private static final int MOST_CONSTRUCTED = 300;

  private final GroupsToRehearse groups;
  private final Stakes stakes;
  private final Consensus consensus = new Consensus();
  private final List<Rollout.Result> results = new ArrayList<>();
  private final Set<String> untried = new HashSet<>();

  public Runs(GroupsToRehearse groups) {
    this.groups = groups;
    stakes = new Stakes(groups);
    stakes.workloads().forEach(workload -> untried.addAll(stakes.nodesOf(workload)));
    Rollout.Result first = play(new DrainOrder(0));
    int affordable = Math.min(MOST_SAMPLED, MOVES_ALLOWED / Math.max(1, first.moves()));
    boolean troubled = !troubled().isEmpty() || groups.podsAtStake().anyMatch(pod -> !pod.ready());
    int wanted = troubled ? Math.max(2, affordable) : affordable * MOST_QUIET / MOST_SAMPLED;
    IntStream.range(1, wanted).forEach(number -> play(new DrainOrder(number)));
    tryEveryNode(first.moves());
    if (affordable == MOST_SAMPLED) {
      putLast(stakes.workloads(), first.moves(), this::play);
    } else {
      focusOnThoseAtRisk();
    }
    consensus.addPossible(stakes.outagesByChance());
    results.forEach(run -> consensus.addPossible(run.behindQuota()));
    if (!first.waited().isEmpty() && groups.members().stream().anyMatch(Runs::maySurgeFurther)) {
      consensus.doubtRefusalsAbsentFrom(Rollout.of(groups, new DrainOrder(0).keepingSurge()));
    }
  }

  public List<Impact<Harm>> impacts() {
    return consensus.impacts();
  }

  public int count() {
    return results.size();
  }

  /** The run in which the most workloads are refused. */
  public Rollout.Result worst() {
    return Collections.max(
        results,
        Comparator.comparingLong(
            run -> run.impacts().stream().filter(it -> it.harm() instanceof Harm.Refused).count()));
  }

  /** How many nodes with pods the platform may pick, and no run did. */
  public int untriedNodes() {
    return untried.size();
  }

  private Rollout.Result play(DrainOrder order) {
    Rollout.Result result = Rollout.of(groups, order);
    results.add(result);
    consensus.add(result);
    untried.removeAll(result.drained());
    return result;
  }

  /** A lowered size takes only some nodes, and any of them may be the one that matters. */
  private void tryEveryNode(int moves) {
    for (int left = Math.min(MOST_CONSTRUCTED, 10 * MOVES_ALLOWED / Math.max(1, moves));
        left > 0 && !untried.isEmpty();
        left--) {
      play(new DrainOrder(results.size()).startingWith(Set.copyOf(untried)));
    }
  }

  /** Where pods compete for too little, each workload is last in a run of its own. */
  private void putLast(Collection<ControllerRef> workloads, int moves, Consumer<DrainOrder> play) {
    if (results.stream().noneMatch(Rollout.Result::contested)) {
      return;
    }
    int left = Math.min(MOST_CONSTRUCTED, MOVES_ALLOWED / Math.max(1, moves));
    for (ControllerRef workload : workloads) {
      if (!consensus.hasSeen(Harm.StaysDown.class, workload) && (left -= 2) >= 0) {
        play.accept(
            new DrainOrder(MOST_SAMPLED + left).against(workload, stakes.nodesOf(workload)));
        play.accept(
            new DrainOrder(MOST_SAMPLED + left + 1)
                .against(workload, Set.of())
                .startingWith(stakes.nodesOf(workload)));
      }
    }
  }

  /** Too many pods move to try many orders, so the orders are tried on these alone. */
  private void focusOnThoseAtRisk() {
    Set<ControllerRef> troubled = troubled();
    // No order finds a node for a pod that no node suits.
    results.get(0).impacts().stream()
        .filter(it -> it.harm() instanceof Harm.Unschedulable harm && harm.why().isUnsuited())
        .forEach(it -> troubled.remove(it.subject()));
    Set<ControllerRef> focus = stakes.atRisk(troubled, MOVES_ALLOWED / MOST_SAMPLED);
    Consumer<DrainOrder> play =
        order ->
            consensus.addPossible(
                Rollout.of(groups, order.moving(focus)).impacts().stream()
                    .filter(it -> focus.contains(it.subject()))
                    .toList());
    if (!focus.isEmpty()) {
      IntStream.range(results.size(), MOST_SAMPLED).mapToObj(DrainOrder::new).forEach(play);
      putLast(focus, MOVES_ALLOWED / MOST_SAMPLED, play);
    }
    results.forEach(run -> consensus.addPossible(run.crowdedOut()));
  }

  /** Those whose lot in some run another order may change. */
  private Set<ControllerRef> troubled() {
    Set<ControllerRef> troubled = new TreeSet<>();
    for (Rollout.Result run : results) {
      troubled.addAll(run.waited());
      run.impacts().stream()
          .filter(
              it ->
                  it.harm() instanceof Harm.Refused
                      || it.harm() instanceof Harm.Outage
                      || it.harm() instanceof Harm.NotReplaced)
          .forEach(it -> troubled.add(it.subject()));
    }

    return troubled;
  }

  private static boolean maySurgeFurther(GroupsToRehearse.Member member) {
    return member.group().operation() instanceof Operation.Roll roll
        && roll.pace().style() == Pace.Style.CORDON_ALL
        && roll.pace().surge() > 0;
  }
}
