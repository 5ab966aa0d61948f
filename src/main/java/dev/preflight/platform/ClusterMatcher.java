package dev.preflight.platform;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Remedy;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterState;
import dev.preflight.model.Model;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Decides which of a plan's clusters each snapshot or listing is of. One in doubt is not used. */
public final class ClusterMatcher<C> {
  private record Pair(String key, ClusterState state, Evidence evidence) {
    boolean wasReadForIt() {
      return state.identity().queryKey().equals(Optional.of(key));
    }
  }

  private static final Comparator<Pair> FIT =
      Comparator.comparing((Pair pair) -> pair.evidence.strength())
          .thenComparing(pair -> pair.evidence.agreeing())
          .thenComparing(Pair::wasReadForIt);

  private final Facts facts;
  private final Function<C, String> keyOf;
  private final List<List<Pair>> byState;

  /** The clusters are those that exist before the apply. */
  public ClusterMatcher(
      Facts facts,
      List<C> clusters,
      Function<C, String> keyOf,
      BiFunction<C, ClusterState, Evidence> evidence) {
    this.facts = facts;
    this.keyOf = keyOf;
    byState =
        ClusterFacts.states(facts).stream()
            .map(
                state ->
                    clusters.stream()
                        .map(it -> new Pair(keyOf.apply(it), state, evidence.apply(it, state)))
                        .toList())
            .toList();
  }

  public Fact<ClusterState> stateOf(C cluster, String name) {
    String key = keyOf.apply(cluster);
    List<List<Pair>> homes =
        byState.stream()
            .map(ClusterMatcher::best)
            .filter(home -> of(key, home).findAny().isPresent())
            .toList();
    List<Pair> own =
        best(homes.stream().filter(home -> home.size() == 1).map(home -> home.get(0)).toList());
    if (!own.isEmpty()) {
      Pair last = own.get(own.size() - 1);
      String rival = own.get(0).state.origin();
      return last.evidence.strength() == Evidence.Strength.SAME_IDENTITY
              || rival.equals(last.state.origin())
          ? Fact.of(last.state)
          : unplaced(
              "%s and %s fit cluster %s equally well".formatted(rival, last.state.origin(), name));
    }
    if (!homes.isEmpty()) {
      return unplaced(homes.get(0).get(0).state.origin() + " fits several of the plan's clusters");
    }
    Optional<Pair> misfit = byState.stream().flatMap(pairs -> of(key, pairs)).findFirst();
    if (misfit.isEmpty() || facts.table(ClusterFacts.UNREAD).containsKey(key)) {
      return Fact.unavailable(ClusterFacts.missing(facts, key));
    }
    Evidence evidence = misfit.get().evidence;
    String why =
        evidence.isAgainst() ? evidence.against() : "it fits another of the plan's clusters better";
    return unplaced(
        "%s is not of cluster %s: %s".formatted(misfit.get().state.origin(), name, why));
  }

  /** With several plans, a cluster that is plainly another plan's is no mismatch for this one. */
  public static Facts factsFor(Model own, List<Model> all, Facts facts) {
    return ClusterFacts.withOnly(
        facts,
        ClusterFacts.states(facts).stream()
            .filter(
                state ->
                    own.clusters().isEmpty()
                        || own.uses(state)
                        || all.stream().noneMatch(model -> model.uses(state)))
            .toList());
  }

  private static Stream<Pair> of(String key, List<Pair> pairs) {
    return pairs.stream().filter(pair -> pair.key.equals(key));
  }

  private static List<Pair> best(List<Pair> pairs) {
    return pairs.stream()
        .filter(
            pair ->
                !pair.evidence.isAgainst()
                    && pairs.stream().allMatch(other -> FIT.compare(pair, other) >= 0))
        .toList();
  }

  private static Fact<ClusterState> unplaced(String cause) {
    return Fact.unavailable(MissingInput.from(MissingInput.CLUSTER, cause, Remedy.READ_LIVE));
  }
}
