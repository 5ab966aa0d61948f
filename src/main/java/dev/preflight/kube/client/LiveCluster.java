package dev.preflight.kube.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.preflight.fact.Fact;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Remedy;
import dev.preflight.io.Parallel;
import dev.preflight.io.ReadFailure;
import dev.preflight.kube.ApiUse;
import dev.preflight.kube.ApiUses;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.parse.ApiUseSigns;
import dev.preflight.kube.parse.Listing;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads one cluster: a paged list for each kind, several at a time, and never a call for a single
 * pod or node.
 */
final class LiveCluster {
  private static final int LISTS_AT_ONCE = 6;
  private static final int FORBIDDEN = 403;

  private static final String HELM_RELEASES =
      "/api/v1/secrets?labelSelector=owner%3Dhelm%2Cstatus%3Ddeployed";

  /** Listed only to see which API versions their writers use. */
  private static final List<String> API_USE_LISTS =
      List.of(
          "/apis/autoscaling/v2/horizontalpodautoscalers",
          "/apis/networking.k8s.io/v1/ingresses",
          "/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas",
          "/apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations");

  private final ApiServer server;
  private final Pages pages;
  private final String origin;
  private final Set<MissingInput> gaps =
      new ConcurrentSkipListSet<>(Comparator.comparing(MissingInput::reason));

  LiveCluster(ApiServer server, String origin) {
    this.server = server;
    this.pages = new Pages(server);
    this.origin = origin;
  }

  /** Throws {@link ReadFailure} when the cluster cannot be reached at all. */
  ClusterState read(Set<ClusterQuery.Extra> extras, boolean helmReleases) {
    Optional<String> version = version();
    Parallel<Optional<String>> issuer = Parallel.start(this::issuer);
    List<Kind<?>> kinds = Kind.all().stream().filter(kind -> kind != Kind.OWNERSHIP).toList();
    List<Fact<Listing>> listings =
        Parallel.map(
            kinds, LISTS_AT_ONCE, kind -> kind.isReadFor(extras) ? read(kind) : notCalledFor(kind));
    Function<Kind<?>, Fact<Listing>> listed = kind -> listings.get(kinds.indexOf(kind));
    Fact<Listing> ownership =
        listed
            .apply(Kind.DEPLOYMENTS)
            .flatMap(
                any ->
                    Kind.PDBS.isReadFor(extras)
                        ? ownership(listings)
                        : notCalledFor(Kind.OWNERSHIP));
    return ClusterState.of(
        origin,
        new ClusterState.Identity(
            Optional.empty(), Optional.of(server.url()), issuer.await(), version),
        Listing.inventory(
            Kind.all(), kind -> kind == Kind.OWNERSHIP ? ownership : listed.apply(kind)),
        apiUses(listings, extras.contains(ClusterQuery.Extra.API_USE), helmReleases),
        List.of());
  }

  private static Fact<Listing> ownership(List<Fact<Listing>> listings) {
    Listing owners = new Listing();
    listings.forEach(fact -> fact.known().ifPresent(owners::addOwnership));
    return Fact.of(owners);
  }

  /** What was wanted and could not be read. A denied optional kind is not among them. */
  List<MissingInput> gaps() {
    return List.copyOf(gaps);
  }

  private Optional<String> version() {
    try {
      return pages.document("/version").get("gitVersion").text();
    } catch (ReadFailure failure) {
      if (failure.status != FORBIDDEN) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  private Optional<String> issuer() {
    return attempt(
            "get /.well-known/openid-configuration",
            false,
            () -> pages.document("/.well-known/openid-configuration"))
        .known()
        .flatMap(discovery -> discovery.get("issuer").text());
  }

  private static Fact<Listing> notCalledFor(Kind<?> kind) {
    return Fact.unavailable(
        MissingInput.from(
            MissingInput.CLUSTER,
            "the plan that the cluster was read for called for no " + kind,
            Remedy.READ_LIVE));
  }

  private Fact<Listing> read(Kind<?> kind) {
    if (kind.isConfigMap()) {
      String path = "/api/v1/namespaces/" + kind.configMap.replace("/", "/configmaps/");
      return attempt("get configmaps " + kind.configMap, false, () -> pages.configMap(path));
    }
    Fact<Listing> listing = list(kind, kind.apiVersion);
    // Karpenter before 1.0 serves only the beta version.
    return listing instanceof Fact.Absent && kind.group.startsWith("karpenter.")
        ? list(kind, kind.group + "/v1beta1")
        : listing;
  }

  private Fact<Listing> list(Kind<?> kind, String apiVersion) {
    String path = (kind.group.isEmpty() ? "/api/" : "/apis/") + apiVersion + "/" + kind.resource;
    return attempt("list " + kind.qualifiedResource(), kind.isEssential(), () -> pages.list(path));
  }

  private <T> Fact<T> attempt(String action, boolean essential, Supplier<T> read) {
    try {
      return Fact.of(read.get());
    } catch (ReadFailure failure) {
      if (failure.status == ReadFailure.NOT_FOUND && !essential) {
        return Fact.absent();
      }
      boolean denied = failure.status == FORBIDDEN;
      String resource = action.split("[ .]", -1)[1];
      MissingInput reason =
          denied
              ? new MissingInput(
                  MissingInput.CLUSTER,
                  resource,
                  origin + ": permission to " + action + " was denied",
                  new Remedy("docs/cluster-access.md has the role to grant"))
              : MissingInput.from(
                  MissingInput.CLUSTER,
                  origin + ": could not " + action + ": " + failure.reason(),
                  Remedy.NONE);
      if (essential || !denied) {
        gaps.add(reason);
      }
      return Fact.unavailable(reason);
    }
  }

  private ApiUses apiUses(List<Fact<Listing>> listings, boolean wanted, boolean helmReleases) {
    List<Fact<Listing>> more =
        wanted ? Parallel.map(API_USE_LISTS, LISTS_AT_ONCE, this::listIfServed) : List.of();
    List<ApiUse> inObjects =
        Stream.concat(listings.stream(), more.stream())
            .flatMap(fact -> fact.known().stream())
            .flatMap(listing -> listing.apiUses(false).stream())
            .toList();
    return new ApiUses(
        Fact.of(inObjects),
        wanted
            ? attempt("get /metrics", false, this::requestedApis)
            : Fact.unavailable("the API server's metrics were not read"),
        wanted && helmReleases
            ? attempt("list secrets", true, () -> pages.list(HELM_RELEASES).apiUses(true))
            : Fact.unavailable("Helm's releases are Secrets, which are read only with --helm"));
  }

  private Fact<Listing> listIfServed(String path) {
    return attempt(
        "list " + path.substring(path.lastIndexOf('/') + 1), false, () -> pages.list(path));
  }

  private List<ApiUse> requestedApis() {
    try (BufferedReader metrics =
        new BufferedReader(new InputStreamReader(server.get("/metrics"), UTF_8))) {
      return metrics
          .lines()
          .flatMap(line -> ApiUseSigns.inMetric(line).stream())
          .distinct()
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new ReadFailure("the API server's answer was garbled");
    }
  }
}
