package dev.preflight.eks.irsa;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.IamPlan;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.Trust;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.io.Lazy;
import dev.preflight.kube.ClusterQuery;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The plan's IAM joined to its clusters: which pods get which role, by IRSA or Pod Identity. */
public final class Identities {
  private final EksAnalysis eks;
  private final ClusterStates states;
  private final OidcProviders providers;
  private final Bindings bindings;
  private final Lazy<RoleUsers> users;
  private final Lazy<Rebindings> rebindings;

  public Identities(EksAnalysis eks) {
    this.eks = eks;
    states = new ClusterStates(eks);
    providers = new OidcProviders(eks, states);
    bindings = new Bindings(eks);
    users = new Lazy<>(() -> new RoleUsers(eks));
    rebindings = new Lazy<>(() -> new Rebindings(eks));
  }

  public ClusterStates states() {
    return states;
  }

  public OidcProviders providers() {
    return providers;
  }

  public Bindings bindings() {
    return bindings;
  }

  public RoleUsers users() {
    return users.get();
  }

  public Rebindings rebindings() {
    return rebindings.get();
  }

  /** The facts that say who uses these roles. */
  public Needs needsFor(Collection<IamRole> roles) {

    List<ClusterQuery> clusters = new ArrayList<>();
    List<Query> aws = new ArrayList<>();
    Set<String> accounts = new HashSet<>();
    for (IamRole role : roles) {
      aws.addAll(IamPlan.questionsAbout(role));
      Optional<Trust> trust = eks.iam().trust(role).known();
      for (String arn : trust.stream().flatMap(known -> known.providers().stream()).toList()) {
        Caller.WebIdentity.issuerOf(arn)
            .filter(issuer -> !states.isDestroyed(issuer))
            .ifPresent(issuer -> clusters.add(states.query(issuer)));
        aws.add(Query.in(AwsScope.ofArn(arn)).with(AwsTopic.OIDC_PROVIDER, arn));
      }
      if (trust.map(Trust::trustedPodIdentity).orElse(true)) {
        accounts.add(Arns.account(role.arn()));
      }
    }
    for (EksCluster cluster : eks.survivingClusters()) {
      if (accounts.contains(cluster.scope().account()) || accounts.contains("")) {
        clusters.add(cluster.query());
        aws.add(Query.in(cluster.scope()).with(AwsTopic.POD_IDENTITIES, cluster.name()));
      }
    }
    return Needs.of(clusters).merge(Needs.of(aws));
  }
}
