package dev.preflight.rehearsal.scheduling;

import dev.preflight.rehearsal.eviction.Budgets;
import dev.preflight.rehearsal.world.Host;
import dev.preflight.rehearsal.world.Replica;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Makes room for a pod as the scheduler does: it spares budgets where it can, and no further. */
final class Preemption {
  private record Option(Berth berth, long violations) {
    IntStream priorities() {
      return berth.victims().stream().mapToInt(Replica::priority);
    }
  }

  private static final Comparator<Option> LEAST_HARM =
      Comparator.comparingLong(Option::violations)
          .thenComparingInt(option -> option.priorities().max().orElse(Integer.MIN_VALUE))
          .thenComparingLong(option -> option.priorities().count())
          .thenComparingLong(option -> option.priorities().asLongStream().sum());

  private final Budgets budgets;
  private final Random chance;

  Preemption(Budgets budgets, Random chance) {
    this.budgets = budgets;
    this.chance = chance;
  }

  Optional<Berth> find(Replica pod, List<Host> hosts, Function<Set<Replica>, Filters> without) {
    List<Host> shuffled = new ArrayList<>(hosts);
    Collections.shuffle(shuffled, chance);
    return shuffled.stream()
        .flatMap(host -> option(pod, host, without).stream())
        .limit(Scheduler.NODES_COMPARED)
        .min(LEAST_HARM)
        .map(Option::berth);
  }

  private Optional<Option> option(Replica pod, Host host, Function<Set<Replica>, Filters> without) {
    List<Replica> lower = new ArrayList<>(host.pods());
    lower.removeIf(other -> other.finished() || other.priority() >= pod.priority());
    Set<Replica> victims = new LinkedHashSet<>(lower);
    if (lower.isEmpty() || without.apply(victims).obstacleAmongPods(host) != null) {
      return Optional.empty();
    }
    // Among equals the scheduler spares the oldest, and a listing's ages are not kept.
    Collections.shuffle(lower, chance);
    lower.sort(
        Comparator.comparingInt(Replica::priority)
            .reversed()
            .thenComparing(other -> !other.original()));
    Set<Replica> protectedPods = budgets.beyondBudget(lower);
    lower.sort(Comparator.comparing(other -> !protectedPods.contains(other)));
    for (Replica spared : lower) {
      victims.remove(spared);
      if (without.apply(victims).obstacleAmongPods(host) != null) {
        victims.add(spared);
      }
    }
    long violations = victims.stream().filter(protectedPods::contains).count();
    return Optional.of(new Option(new Berth(host, List.copyOf(victims)), violations));
  }
}
