package dev.preflight.model.objects;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Remedy;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.ServerAddress;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Model;
import dev.preflight.model.NodeConventions;
import dev.preflight.terraform.ProviderHost;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The cluster that some of the plan's Kubernetes objects are in.
 *
 * @param query asks for its objects; its key is that of the model's cluster, where there is one
 * @param cluster empty in a root that holds nothing of the cluster but such objects
 * @param state as it is before the apply
 */
public record Home(ClusterQuery query, Optional<Cluster> cluster, Fact<ClusterState> state) {
  public String key() {
    return query.key();
  }

  /** Asks for more of this cluster, beside what {@link #query} reads. */
  public ClusterQuery asking(ClusterQuery.Extra extra) {
    return ClusterQuery.adding(extra, query.key(), query.name());
  }

  /** Whether it exists both before and after. In any other there is nothing left to break. */
  public boolean survives() {
    return cluster.map(Cluster::survives).orElse(true);
  }

  /** The model's cluster, or one that stands in for it. The state has to be known. */
  public Cluster asCluster() {
    ClusterState known = state.known().orElseThrow();
    return cluster.orElseGet(
        () ->
            new Cluster(
                key(),
                Optional.empty(),
                query.endpoints().isEmpty() ? known.origin() : query.name(),
                "Kubernetes",
                Action.UNPLANNED,
                List.of(),
                ControlPlane.steadyAt(known.identity().serverVersion().flatMap(KubeVersion::parse)),
                List.of(),
                state,
                NodeConventions.NONE));
  }

  static Home of(Cluster cluster) {
    return new Home(
        new ClusterQuery(
            cluster.key(),
            cluster.name(),
            List.of(),
            Optional.empty(),
            Set.of(ClusterQuery.Extra.OBJECTS)),
        Optional.of(cluster),
        cluster.state());
  }

  /**
   * By the provider's host; failing that, the plan's only cluster, or the only one that was read.
   */
  static Home find(Resource resource, Plan plan, Facts facts, Model model) {
    ProviderHost host = new ProviderHost(plan, resource);
    List<Cluster> named =
        model.clusters().stream()
            .filter(
                it ->
                    host.isThatOf(it.name(), it.address())
                        || hasServer(it, host, plan).orElse(false))
            .toList();
    List<Cluster> possible =
        named.isEmpty() && host.lookedUpName().isEmpty() && !model.keepsOtherCluster()
            ? model.clusters().stream()
                .filter(it -> hasServer(it, host, plan).orElse(true))
                .toList()
            : named;
    if (possible.size() == 1) {
      return of(possible.get(0));
    }
    String name =
        host.lookedUpName()
            .or(() -> host.servers().stream().findFirst().map(ServerAddress::hostOf))
            .orElse("kubernetes");
    ClusterQuery query =
        new ClusterQuery(
            "objects/" + name,
            name,
            host.servers(),
            Optional.empty(),
            Set.of(ClusterQuery.Extra.OBJECTS));
    return new Home(
        query,
        Optional.empty(),
        possible.isEmpty()
            ? stateOf(query, facts, model)
            : Fact.unavailable("the plan does not tell which cluster " + resource + " is in"));
  }

  /** Empty when either server is not known. */
  private static Optional<Boolean> hasServer(Cluster cluster, ProviderHost host, Plan plan) {
    List<String> own =
        cluster.address().flatMap(plan::at).stream()
            .flatMap(
                it ->
                    Stream.of("endpoint", "fqdn", "private_fqdn")
                        .flatMap(path -> it.before().get(path).texts().stream()))
            .toList();
    return own.isEmpty() || host.servers().isEmpty()
        ? Optional.empty()
        : Optional.of(own.stream().anyMatch(ServerAddress.of(host.servers().get(0))::isNamedBy));
  }

  private static Fact<ClusterState> stateOf(ClusterQuery query, Facts facts, Model model) {
    List<ClusterState> all = ClusterFacts.states(facts);
    List<ClusterState> own =
        all.stream()
            .filter(
                state ->
                    state.identity().queryKey().equals(Optional.of(query.key()))
                        || serves(state, query).orElse(false))
            .toList();
    List<ClusterState> possible =
        own.isEmpty()
            ? all.stream()
                .filter(state -> !model.uses(state) && serves(state, query).orElse(true))
                .toList()
            : own.subList(0, 1);
    return possible.size() == 1
        ? Fact.of(possible.get(0))
        : Fact.unavailable(
            possible.isEmpty()
                ? ClusterFacts.missing(facts, query.key())
                : MissingInput.because(
                    "several clusters were given, and the provider's host tells none of them"));
  }

  private static Optional<Boolean> serves(ClusterState state, ClusterQuery query) {
    return state
        .identity()
        .server()
        .filter(any -> !query.endpoints().isEmpty())
        .map(server -> query.endpoints().stream().anyMatch(ServerAddress.of(server)::isNamedBy));
  }

  /** Terraform has just seen these Namespaces, so a listing without one is of another cluster. */
  Home holding(List<String> namespaces) {
    Optional<String> lacking =
        state.flatMap(ClusterState::namespaces).known().stream()
            .flatMap(
                listed ->
                    namespaces.stream()
                        .filter(name -> listed.stream().noneMatch(it -> it.name().equals(name))))
            .findFirst();
    return cluster.isPresent() || lacking.isEmpty()
        ? this
        : new Home(
            query,
            cluster,
            Fact.unavailable(
                MissingInput.from(
                    MissingInput.CLUSTER,
                    "%s is of another cluster: it has no Namespace %s"
                        .formatted(state.known().orElseThrow().origin(), lacking.get()),
                    Remedy.READ_LIVE)));
  }
}
