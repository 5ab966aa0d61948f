package dev.preflight.model.usage;

import dev.preflight.fact.Fact;
import dev.preflight.io.Bundled;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Service;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cluster;
import dev.preflight.model.usage.Use.Stake;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Those who rely on an add-on, a controller or a switch of the cluster: a row of {@code
 * controllers.tsv}.
 */
public record ControllerUsers(List<String> names, String serves, Stake stake, String effect) {
  /** AKS runs these drivers unless a storage_profile block says otherwise. */
  private static final Pattern ON_BY_DEFAULT =
      Pattern.compile("storage_profile\\.(disk_driver|file_driver|snapshot_controller)_enabled");

  private static final List<ControllerUsers> ALL =
      Bundled.table("controllers.tsv").stream()
          .map(
              row ->
                  new ControllerUsers(
                      List.of(row.get(0).split(" ")),
                      row.get(1),
                      Stake.valueOf(row.get(2)),
                      row.get(3)))
          .toList();

  /** Helm puts the release's name in front of a workload's own. */
  public static List<ControllerUsers> of(String name) {
    return ALL.stream()
        .filter(
            row -> row.names.stream().anyMatch(own -> name.equals(own) || name.endsWith("-" + own)))
        .toList();
  }

  /** Adds a loss, with the users of the controller of this name. */
  public static void lose(UsageGraph graph, Loss loss, String name, Fact<ClusterState> state) {
    List<ControllerUsers> rows = of(name);
    graph.lose(rows.isEmpty() ? loss : loss.presuming(Stake.AT_RISK, rows.get(0).effect));
    rows.forEach(row -> graph.uses(loss.thing(), row.in(state)));
  }

  /** The features that a plan turns off on a cluster that stays. */
  public static void addSwitches(UsageGraph graph, Cluster cluster, Resource resource) {
    String prefix = resource.type() + ".";
    for (String name :
        ALL.stream()
            .flatMap(row -> row.names.stream())
            .filter(it -> it.startsWith(prefix))
            .toList()) {
      String path = name.substring(prefix.length());
      Predicate<Value> isOn =
          value -> value.isUnset() ? ON_BY_DEFAULT.matcher(path).matches() : !value.isFalse();
      if (isOn.test(resource.before().path(path)) && !isOn.test(resource.after().path(path))) {
        Thing feature =
            new Thing(
                path.replaceFirst("[._]enabled$", "") + " of cluster",
                cluster.name(),
                cluster.key());
        String fix =
            "move what relies on it to a successor first, and turn it off in a later apply";
        lose(
            graph,
            Loss.of(
                feature,
                "turns off",
                AttributeRef.of(resource, path),
                path + " is turned off",
                fix),
            name,
            cluster.state());
        graph.need(ClusterQuery.adding(ClusterQuery.Extra.DRAIN, cluster.key(), cluster.name()));
      }
    }
  }

  public Fact<List<Use>> in(Fact<ClusterState> cluster) {
    String[] what = serves.split(":", 2);
    if (what[0].equals("unseen")) {
      return Fact.of(List.of(Use.by(Thing.NOBODY, stake, effect)));
    }
    return Dependents.in(cluster, all -> among(all, what));
  }

  private Use by(String kind, String namespace, String name) {
    return Use.by(new Thing(kind, namespace + "/" + name, ""), stake, effect);
  }

  private List<Use> ofLoadBalancers(List<Service> services, Dependents all) {
    return services.stream()
        .filter(it -> it.type().orElse(Dependents.BALANCED).equals(Dependents.BALANCED))
        .map(it -> by("Service", it.namespace(), it.name()).running(all.behind(it)))
        .toList();
  }

  private Fact<List<Use>> among(Dependents all, String[] what) {
    return switch (what[0]) {
      case "volumes" ->
          all.ofVolumes(volume -> volume.csiDriver().equals(Optional.of(what[1])), stake, effect);
      case "nodes" -> {
        String[] label = what[1].split("=", 2);
        yield all.ofNodes(
            node ->
                node.label(label[0])
                    .filter(it -> label.length == 1 || it.equals(label[1]))
                    .isPresent(),
            stake,
            effect);
      }
      case "env" -> Fact.of(all.ofPods(pod -> pod.spec().setsEnv(what[1]), stake, effect));
      case "pods" -> Fact.of(List.of(Use.by(new Thing("every pod", "", ""), stake, effect)));
      case "load-balancers" -> all.state().services().map(them -> ofLoadBalancers(them, all));
      case "ingresses" ->
          all.state()
              .get(Kind.INGRESSES)
              .map(
                  them ->
                      them.stream().map(it -> by("Ingress", it.namespace(), it.name())).toList());
      default -> throw new IllegalStateException("controllers.tsv has " + serves);
    };
  }
}
