package dev.preflight.rehearsal.eviction;

import dev.preflight.live.kube.Budget;
import dev.preflight.live.kube.Pod;
import dev.preflight.rehearsal.world.Replica;
import dev.preflight.rehearsal.world.SelectorIndex;
import dev.preflight.rehearsal.world.World;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Answers evictions as the API server does. A namespace's budgets are summed on first use. */
public final class Budgets {
  private final World world;
  private final Scales scales;
  private final Map<String, SelectorIndex<Ledger>> byNamespace = new HashMap<>();

  public Budgets(World world) {
    this.world = world;
    this.scales = new Scales(world.baseline().index());
    world.watch(this::count);
  }

  /** Empty when the eviction is granted. */
  public Optional<Refusal> refusal(Replica pod) {
    if (pod.finished() || pod.phase() == Pod.Phase.PENDING) {
      return Optional.empty();
    }
    List<Ledger> covering = ledgersOf(pod);
    if (covering.isEmpty()) {
      return Optional.empty();
    }
    Ledger first = covering.get(0);
    Optional<Refusal.Cause> cause =
        covering.size() > 1 ? Optional.of(Refusal.Cause.OVERLAP) : first.refusal(pod);
    return cause.map(
        why ->
            new Refusal(
                why,
                covering.stream().map(Ledger::budget).toList(),
                first.expected(),
                first.needed(),
                first.healthy()));
  }

  /** The budgets that cover a pod, by name. */
  public List<Budget> covering(Replica pod) {
    return ledgersOf(pod).stream().map(Ledger::budget).toList();
  }

  /** The pod that a refusal of {@code refused} comes down to, when it is another one. */
  public Optional<Replica> culprit(Replica refused, Refusal refusal) {
    Ledger ledger = ledgersOf(refused).get(0);
    Stream<Replica> covered =
        world.matching(refused.namespace(), ledger.budget().selector().orElseThrow()).stream();
    return switch (refusal.cause()) {
      case OWNER_WITHOUT_SCALE -> covered.filter(ledger::lacksScale).findFirst();
      case SPENT ->
          covered
              .filter(pod -> !pod.ready() && !pod.finished())
              .min(Comparator.comparing(Replica::original).thenComparing(pod -> !pod.unplaced()));
      default -> Optional.empty();
    };
  }

  /** Those of the pods whose loss, in this order, goes beyond what a budget allows. */
  public Set<Replica> beyondBudget(List<Replica> pods) {
    Map<Ledger, Integer> taken = new HashMap<>();
    Set<Replica> beyond = new HashSet<>();
    for (Replica pod : pods) {
      for (Ledger ledger : ledgersOf(pod)) {
        if (taken.merge(ledger, 1, Integer::sum) > ledger.allowed()) {
          beyond.add(pod);
        }
      }
    }
    return beyond;
  }

  private List<Ledger> ledgersOf(Replica pod) {
    List<Ledger> ledgers =
        byNamespace.computeIfAbsent(pod.namespace(), this::sum).matching(pod.labels());
    ledgers.sort(Comparator.comparing(ledger -> ledger.budget().name()));
    return ledgers;
  }

  private SelectorIndex<Ledger> sum(String namespace) {
    SelectorIndex<Ledger> ledgers = new SelectorIndex<>();
    for (Budget budget : world.baseline().budgetsIn(namespace)) {
      budget
          .selector()
          .ifPresent(
              selector -> {
                Ledger ledger = new Ledger(budget, scales);
                world.matching(namespace, selector).forEach(pod -> ledger.count(pod, +1));
                ledgers.add(selector, ledger);
              });
    }
    return ledgers;
  }

  private void count(Replica pod, int sign) {
    SelectorIndex<Ledger> ledgers = byNamespace.get(pod.namespace());
    if (ledgers != null) {
      ledgers.matching(pod.labels()).forEach(ledger -> ledger.count(pod, sign));
    }
  }
}
