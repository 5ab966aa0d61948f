package dev.preflight.eks.irsa;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.OidcProvider;
import dev.preflight.aws.iam.Trust;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.platform.ClusterMatcher;
import dev.preflight.platform.Evidence;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the pods behind an issuer or a cluster. A plan may hold IAM alone; a state is then taken to
 * be an issuer's when it says so, or when it names a role that trusts no other issuer.
 */
public final class ClusterStates {
  private final EksAnalysis eks;
  private final Map<String, EksCluster> clusterByIssuer = new HashMap<>();
  private final IdentityHashMap<ClusterState, PodRoles> indexes = new IdentityHashMap<>();
  private final IdentityHashMap<ClusterState, Set<String>> shownIssuers = new IdentityHashMap<>();

  ClusterStates(EksAnalysis eks) {
    this.eks = eks;
    for (EksCluster cluster : eks.clusters()) {
      cluster
          .issuer()
          .or(() -> cluster.live(AwsTopic.CLUSTER).known().flatMap(Eks.Cluster::issuer))
          .ifPresent(issuer -> clusterByIssuer.put(OidcProvider.withoutScheme(issuer), cluster));
    }
  }

  public Optional<EksCluster> clusterOf(String issuer) {
    return Optional.ofNullable(clusterByIssuer.get(issuer));
  }

  public boolean isDestroyed(String issuer) {
    EksCluster cluster = clusterByIssuer.get(issuer);
    return cluster != null && cluster.isDestroyed();
  }

  public Fact<PodRoles> of(EksCluster cluster) {
    return podsIn(cluster.state());
  }

  Fact<PodRoles> ofIssuer(String issuer) {
    return podsIn(
        clusterOf(issuer)
            .map(EksCluster::state)
            .orElseGet(
                () ->
                    new ClusterMatcher<>(eks.facts(), List.of(issuer), key -> key, this::evidence)
                        .stateOf(issuer, issuer)));
  }

  private Evidence evidence(String issuer, ClusterState state) {
    if (state.pods().known().isEmpty()) {
      return Evidence.NOTHING_AGAINST;
    }
    return shownIssuers.computeIfAbsent(state, this::issuersOf).contains(issuer)
        ? Evidence.SAME_IDENTITY
        : Evidence.otherCluster("nothing in it shows that OIDC issuer");
  }

  /** Every cluster whose pods were read, for a role of which only the ARN is known. */
  List<PodRoles> all() {
    return ClusterFacts.states(eks.facts()).stream()
        .flatMap(state -> podsIn(Fact.of(state)).known().stream())
        .toList();
  }

  /** Asks for the state behind an issuer, whose id is also the start of the cluster's endpoint. */
  public ClusterQuery query(String issuer) {
    return clusterOf(issuer)
        .map(cluster -> cluster.query())
        .orElse(
            new ClusterQuery(
                issuer, issuer, List.of(issuer), Optional.empty(), Set.of(ClusterQuery.Extra.EKS)));
  }

  private Set<String> issuersOf(ClusterState state) {
    Optional<String> stated = state.identity().issuer().map(OidcProvider::withoutScheme);
    if (stated.isPresent()) {
      return Set.of(stated.get());
    }
    Set<String> issuers = new HashSet<>();
    state.identity().queryKey().ifPresent(issuers::add);
    for (String arn : index(state).roleArns()) {
      eks.iam()
          .roles()
          .withArn(arn)
          .flatMap(role -> eks.iam().trust(role).known())
          .map(Trust::providers)
          .filter(providers -> providers.size() == 1)
          .flatMap(providers -> Caller.WebIdentity.issuerOf(providers.get(0)))
          .ifPresent(issuers::add);
    }
    return issuers;
  }

  private Fact<PodRoles> podsIn(Fact<ClusterState> state) {
    return state.flatMap(known -> known.pods().map(pods -> index(known)));
  }

  private PodRoles index(ClusterState state) {
    return indexes.computeIfAbsent(state, PodRoles::new);
  }
}
