package dev.preflight.model.usage;

import dev.preflight.fact.Fact;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.Pod;
import dev.preflight.model.Cluster;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Image registries that the plan destroys, and the pods whose images they hold. */
public final class RegistryLosses {
  /** By type, the attribute that an image's name starts with. */
  private static final Map<String, String> PREFIXES =
      Map.of("aws_ecr_repository", "repository_url", "azurerm_container_registry", "login_server");

  private RegistryLosses() {}

  public static void add(UsageGraph graph, Plan plan, Cluster cluster) {
    for (Resource registry :
        plan.ofType(PREFIXES.keySet().stream().sorted().toArray(String[]::new))) {
      if (registry.action().destroys()) {
        registry
            .before()
            .get(PREFIXES.getOrDefault(registry.type(), ""))
            .text()
            .ifPresent(prefix -> lose(graph, registry, prefix, cluster));
      }
    }
  }

  private static void lose(UsageGraph graph, Resource registry, String prefix, Cluster cluster) {
    // A repository's name can be the start of another's path; a registry's cannot.
    String rest = prefix.contains("/") ? "([:@].*)?" : "/.*";
    Predicate<String> isIn = Pattern.compile(Pattern.quote(prefix) + rest).asMatchPredicate();
    Predicate<Pod> pulls = pod -> pod.spec().images().stream().anyMatch(isIn);
    Thing thing = CloudLosses.thing(registry);
    if (graph.losses().stream().noneMatch(it -> it.thing().equals(thing))) {
      String fix =
          "copy the images to their new place and roll the workloads first; if only its resource address changed, use a moved block";
      graph.lose(Loss.ofDestroyed(thing, registry, fix));
    }
    String effect = "their images go with it, so no pod of theirs starts on a new node";
    graph.uses(
        thing,
        Dependents.in(
            cluster.state(), live -> Fact.of(live.ofPods(pulls, Use.Stake.BREAKS, effect))));
    graph.need(ClusterQuery.adding(ClusterQuery.Extra.DISRUPTION, cluster.key(), cluster.name()));
  }
}
