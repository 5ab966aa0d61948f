package dev.preflight.platform;

import dev.preflight.fact.Facts;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedRules;
import dev.preflight.rules.arrival.ForecastOutcome;
import dev.preflight.terraform.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One way to run Kubernetes. It alone knows its resource types, and how it changes nodes. */
public interface Platform<A extends Analysis> {
  /** The resource types that show a plan to be about one of its clusters. */
  default Set<String> clusterTypes() {
    return Set.of();
  }

  /** Whether a node shows that its cluster is one of this platform's. */
  default boolean runs(Node node) {
    return false;
  }

  /** The only place where its resources are joined to one another and to the live facts. */
  A analyze(Plan plan, Facts facts);

  /** For a platform that has no resource types of its own, and takes what the others leave. */
  default A analyze(Plan plan, Facts facts, OtherPlatforms others) {
    return analyze(plan, facts);
  }

  /** For {@code ready}: a running cluster, if it is one of this platform's. */
  default Optional<Survey> survey(ClusterState state) {
    return Optional.empty();
  }

  /** The rules that only this platform needs, in alphabetical order. */
  default List<Rule<A>> rules() {
    return List.of();
  }

  /** The built-in rules of every command. */
  static List<Rule<?>> allRules(List<Platform<?>> platforms) {
    List<Rule<?>> rules = new ArrayList<>(SharedRules.ALL);
    rules.addAll(SharedRules.READINESS);
    rules.addAll(SharedRules.arrival(Optional.empty()));
    rules.add(new ForecastOutcome(List.of(), List::of));
    platforms.forEach(platform -> rules.addAll(platform.rules()));
    return rules;
  }
}
