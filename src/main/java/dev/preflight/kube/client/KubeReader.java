package dev.preflight.kube.client;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Remedy;
import dev.preflight.fact.Scope;
import dev.preflight.io.InputException;
import dev.preflight.io.Parallel;
import dev.preflight.io.ReadFailure;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.parse.MalformedObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Finds the way to each cluster that a plan touches, and reads it. fabric8 loads only once a way is
 * found.
 */
public final class KubeReader {
  /** What --context calls the pod's own ServiceAccount. */
  public static final String IN_CLUSTER = "in-cluster-service-account";

  public static final Path SERVICE_ACCOUNT =
      Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

  private static final int CLUSTERS_AT_ONCE = 4;

  /**
   * How to reach clusters.
   *
   * @param mayUseCurrentContext for a cluster whose server the plan does not give
   * @param serviceAccount where a pod has its token and its cluster's authority
   * @param patience how long one request, or one credential plug-in, may take
   * @param eksLogin asks the EKS API for a way in
   */
  public record Options(
      Optional<Path> kubeconfig,
      Optional<String> context,
      boolean mayUseCurrentContext,
      boolean helmReleases,
      Map<String, String> environment,
      Path serviceAccount,
      Duration patience,
      Function<ClusterQuery.Eks, Fact<Login>> eksLogin) {}

  /** Queries that lead to the same cluster share a route, so that it is read once. */
  private sealed interface Route {}

  private record ByContext(Kubeconfig.Context context) implements Route {}

  private record ByEks(ClusterQuery.Eks cluster) implements Route {}

  private record ByServiceAccount(InCluster pod, Optional<ClusterQuery.Eks> otherwise)
      implements Route {}

  private record NoWay() implements Route {}

  private final Options options;
  private final Consumer<String> progress;
  private final Kubeconfig kubeconfig;
  private final List<Kubeconfig.Context> contexts;
  private final Optional<InCluster> pod;
  private final Optional<Kubeconfig.Context> chosen;

  public KubeReader(Options options, Consumer<String> progress) {
    this.options = options;
    this.progress = progress;
    this.kubeconfig = Kubeconfig.load(options.kubeconfig(), options.environment());
    this.contexts = kubeconfig.all();
    // A kubeconfig on the command line says where to look.
    this.pod =
        InCluster.find(options.serviceAccount(), options.environment())
            .filter(any -> options.kubeconfig().isEmpty());
    this.chosen =
        options
            .context()
            .map(
                name ->
                    kubeconfig
                        .named(name)
                        .or(() -> pod.map(InCluster::context).filter(it -> it.name().equals(name)))
                        .orElseThrow(() -> noSuchContext(name)));
  }

  private InputException noSuchContext(String name) {
    String others = contexts.isEmpty() ? "" : "; it has " + contextNames();
    return new InputException(
        "the kubeconfig has no context \"" + name + "\"" + others + skippedFiles());
  }

  private String contextNames() {
    return String.join(", ", contexts.stream().map(Kubeconfig.Context::name).sorted().toList());
  }

  private String skippedFiles() {
    return kubeconfig.problems().isEmpty()
        ? ""
        : " (" + String.join("; ", kubeconfig.problems()) + ")";
  }

  /** Each query's cluster, or the reason for none. */
  public Facts read(List<ClusterQuery> queries) {
    boolean chosenMatchesNone =
        chosen.isPresent() && queries.stream().noneMatch(query -> chosen.get().serves(query));
    Map<Route, List<ClusterQuery>> routes = new LinkedHashMap<>();
    for (ClusterQuery query : queries) {
      routes
          .computeIfAbsent(
              route(query, chosenMatchesNone && isOnlyCandidate(query, queries)),
              unused -> new ArrayList<>())
          .add(query);
    }
    return Parallel.map(
            List.copyOf(routes.entrySet()),
            CLUSTERS_AT_ONCE,
            entry -> read(entry.getKey(), entry.getValue()))
        .stream()
        .reduce(Facts.builder().build(), Facts::merge);
  }

  /**
   * A context behind a tunnel has another server. With several clusters, it stands for those that
   * have none.
   */
  private boolean isOnlyCandidate(ClusterQuery query, List<ClusterQuery> queries) {
    return queries.size() == 1 || contexts.stream().noneMatch(context -> context.serves(query));
  }

  private Route route(ClusterQuery query, boolean takesChosen) {
    boolean unaddressed = query.endpoints().isEmpty() && query.eks().isEmpty();
    return chosen
        .filter(context -> takesChosen || context.serves(query))
        .or(() -> contexts.stream().filter(context -> context.serves(query)).findFirst())
        .or(
            () ->
                query.isCurrent() || (unaddressed && options.mayUseCurrentContext())
                    ? kubeconfig.current()
                    : Optional.empty())
        .<Route>map(ByContext::new)
        .or(() -> byServiceAccount(query))
        .or(() -> query.eks().map(ByEks::new))
        .orElseGet(NoWay::new);
  }

  /** As for kubectl, it is the current cluster only where there is no kubeconfig. */
  private Optional<Route> byServiceAccount(ClusterQuery query) {
    return pod.filter(
            it ->
                query.isCurrent()
                    ? contexts.isEmpty() && kubeconfig.problems().isEmpty()
                    : it.isShownToBe(query))
        .map(it -> new ByServiceAccount(it, query.eks()));
  }

  private String choice() {
    return contexts.isEmpty()
        ? "no kubeconfig with a context was found" + skippedFiles()
        : "--context can name " + contextNames();
  }

  private MissingInput noWayTo(ClusterQuery query, String besides) {
    if (query.isCurrent()) {
      return ClusterFacts.SOURCE.missing("there is no current context; " + choice());
    }
    return MissingInput.from(
        MissingInput.CLUSTER,
        "no kubeconfig context has the server of cluster \""
            + query.name()
            + "\""
            + skippedFiles()
            + besides,
        new Remedy(
            "name one with --context"
                + (pod.isPresent() ? " (" + IN_CLUSTER + ", if this pod runs in that cluster)" : "")
                + ", or pass the output of `"
                + ClusterState.LISTING_COMMAND
                + "` to --state"));
  }

  private static Facts failed(
      List<ClusterQuery> queries, Function<ClusterQuery, MissingInput> why) {
    Facts.Builder facts = Facts.builder();
    queries.forEach(
        query ->
            facts.put(
                ClusterFacts.UNREAD, Scope.NONE, query.key(), Fact.unavailable(why.apply(query))));
    return facts.build();
  }

  private Facts read(Route route, List<ClusterQuery> queries) {
    if (route instanceof ByContext by) {
      return read(
          "context " + by.context().name(),
          () -> Connection.of(by.context(), options.environment(), options.patience()),
          queries);
    }
    if (route instanceof ByServiceAccount by) {
      Facts own = read(new ByContext(by.pod().context()), queries);
      // The pod may have its rights through an IAM role, and not through RBAC.
      return by.otherwise()
          .filter(any -> !own.failures().isEmpty())
          .map(eks -> read(new ByEks(eks), queries))
          .filter(
              other ->
                  !ClusterFacts.states(other).isEmpty()
                      && (ClusterFacts.states(own).isEmpty()
                          || other.failures().size() < own.failures().size()))
          .orElse(own);
    }
    if (!(route instanceof ByEks eks)) {
      return failed(queries, query -> noWayTo(query, ""));
    }
    ClusterQuery.Eks cluster = eks.cluster();
    Fact<Login> login = options.eksLogin().apply(cluster);
    if (login instanceof Fact.Known<Login> way) {
      return read(
          "EKS cluster " + cluster.name(),
          () -> Connection.of(way.value(), options.environment()),
          queries);
    }
    String why = login.whyUnavailable().orElse("EKS has no such cluster");
    return failed(queries, query -> noWayTo(query, ", and " + why));
  }

  private Facts read(String origin, Supplier<Connection> connection, List<ClusterQuery> queries) {
    progress.accept("Reading cluster " + queries.get(0).name());
    Set<ClusterQuery.Extra> extras =
        queries.stream().flatMap(query -> query.extras().stream()).collect(Collectors.toSet());
    try (ApiServer server = new ApiServer(connection.get(), options.patience())) {
      LiveCluster cluster = new LiveCluster(server, origin);
      ClusterState state = cluster.read(extras, options.helmReleases());
      return ClusterFacts.with(
          Facts.builder().build(),
          queries.stream().map(query -> state.readFor(query.key())).toList(),
          cluster.gaps());
    } catch (ReadFailure | MalformedObject e) {
      return failed(
          queries,
          query ->
              ClusterFacts.SOURCE.missing(
                  origin
                      + " could not be read: "
                      + e.getMessage()
                      + (query.isCurrent() ? "; " + choice() : "")));
    }
  }
}
