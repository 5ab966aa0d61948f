package dev.preflight.eks.irsa;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Iam;
import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.IamPlan;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.OidcProvider;
import dev.preflight.aws.iam.Trust;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.io.Lazy;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The plan's OIDC providers, with the clusters behind them and the roles that trust them. */
public final class OidcProviders {
  private final EksAnalysis eks;
  private final ClusterStates states;
  private final List<OidcProvider> all;
  private final Map<Optional<EksCluster>, List<OidcProvider>> byCluster;
  private final Map<String, OidcProvider> brokenByArn = new HashMap<>();
  private final Lazy<Map<String, List<IamRole>>> rolesByArn = new Lazy<>(this::indexRoles);

  /** A role that a provider's change cuts off. Only one in the plan has a resource address. */
  public record CutRole(String name, List<ResourceAddress> addresses, List<RoleUser> users) {}

  OidcProviders(EksAnalysis eks, ClusterStates states) {
    this.eks = eks;
    this.states = states;
    all = OidcProvider.in(eks.plan());
    byCluster = all.stream().collect(Collectors.groupingBy(one -> states.clusterOf(one.issuer())));
    all.stream().filter(OidcProvider::isBroken).forEach(one -> brokenByArn.put(one.arn(), one));
  }

  public List<OidcProvider> all() {
    return all;
  }

  /** Those that stop accepting the tokens of a cluster that goes on running. */
  public List<OidcProvider> broken() {
    return all.stream()
        .filter(one -> one.isBroken() && servesPods(one) && !isRepaired(one))
        .toList();
  }

  public boolean servesPods(OidcProvider provider) {
    return !states.isDestroyed(provider.issuer())
        && (Trust.isEksIssuer(provider.issuer()) || !rolesTrusting(provider).isEmpty());
  }

  /**
   * It moves from another spelling of a cluster's issuer, which no token carries, to the real one.
   */
  private boolean isRepaired(OidcProvider provider) {
    return states.clusterOf(provider.issuer()).isEmpty()
        && states.clusterOf(provider.nextIssuer()).isPresent()
        && Arns.name(provider.issuer()).equals(Arns.name(provider.nextIssuer()));
  }

  /** Whether the provider with this ARN, and the cluster behind it, go on as they are. */
  public boolean isIntact(String arn) {
    return !brokenByArn.containsKey(arn)
        && !states.isDestroyed(Caller.WebIdentity.issuerOrArn(arn));
  }

  boolean shutOut(Caller.WebIdentity token, Truth stillTrusted) {
    OidcProvider broken = brokenByArn.get(token.providerArn());
    return broken != null && broken.shutsOut(token, stillTrusted);
  }

  /** A cluster's providers, and the roles that trust them. */
  public Stream<ResourceAddress> serving(EksCluster cluster) {
    return byCluster.getOrDefault(Optional.of(cluster), List.of()).stream()
        .flatMap(
            provider ->
                Stream.concat(
                    Stream.of(provider.address()),
                    rolesTrusting(provider).stream().flatMap(role -> role.addresses().stream())));
  }

  List<IamRole> rolesTrusting(OidcProvider provider) {
    return rolesByArn.get().getOrDefault(provider.arn(), List.of());
  }

  private Map<String, List<IamRole>> indexRoles() {
    Map<String, List<IamRole>> index = new HashMap<>();
    for (IamRole role : eks.iam().roles().all()) {
      eks.iam().trust(role).known().stream()
          .flatMap(trust -> trust.providers().stream())
          .forEach(arn -> index.computeIfAbsent(arn, absent -> new ArrayList<>()).add(role));
    }
    return index;
  }

  /** Whether it is a known cluster's, and neither the plan nor the pods show who relies on it. */
  public boolean hasOnlyUnseenUsers(OidcProvider provider) {
    return states.clusterOf(provider.issuer()).isPresent()
        && rolesTrusting(provider).isEmpty()
        && states.ofIssuer(provider.issuer()).known().isEmpty();
  }

  public Fact<List<Iam.Role>> rolesInAccount(OidcProvider provider) {
    return eks.facts().get(AwsTopic.ROLES_TRUSTING, provider.arn());
  }

  /** The roles that lose users to its change: in the plan, in the AWS account, or named by pods. */
  public List<CutRole> cutOffBy(OidcProvider provider) {
    RoleUsers users = eks.irsa().users();
    List<CutRole> cut = new ArrayList<>();
    for (IamRole role : rolesTrusting(provider)) {
      if (!role.isDestroyed()) {
        cut(provider, role.arn(), role.addresses(), users.of(role)).ifPresent(cut::add);
      }
    }
    Map<String, List<RoleUser>> elsewhere = new LinkedHashMap<>();
    Optional<List<Iam.Role>> inAccount = rolesInAccount(provider).known();
    Optional<PodRoles> pods = states.ofIssuer(provider.issuer()).known();
    if (inAccount.isPresent()) {
      for (Iam.Role role : inAccount.get()) {
        elsewhere.put(role.arn(), users.through(provider.arn(), role.arn(), IamPlan.trustOf(role)));
      }
    } else if (pods.isPresent()) {
      // An AWS account has one provider for an issuer, so a pod's role there trusts this one.
      for (String arn : pods.get().roleArns()) {
        if (Arns.account(arn).equals(Arns.account(provider.arn()))) {
          Stream<RoleUser> seen = users.seenIn(pods.get(), provider.arn(), arn, Optional.empty());
          elsewhere.put(arn, seen.filter(user -> !user.workloads().isEmpty()).toList());
        }
      }
    }
    elsewhere.forEach(
        (arn, its) -> {
          if (eks.iam().roles().withArn(arn).isEmpty()
              && cut.stream().noneMatch(role -> role.name.equals(Arns.name(arn)))) {
            cut(provider, arn, List.of(), its).ifPresent(cut::add);
          }
        });
    return cut;
  }

  private static Optional<CutRole> cut(
      OidcProvider provider, String arn, List<ResourceAddress> addresses, List<RoleUser> users) {
    List<RoleUser> cut =
        users.stream()
            .filter(RoleUser::cutByProvider)
            .filter(user -> user.token().orElseThrow().providerArn().equals(provider.arn()))
            .toList();
    return cut.isEmpty()
        ? Optional.empty()
        : Optional.of(new CutRole(Arns.name(arn), addresses, cut));
  }
}
