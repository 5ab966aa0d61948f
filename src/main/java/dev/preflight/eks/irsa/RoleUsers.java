package dev.preflight.eks.irsa;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.ServiceAccountPattern;
import dev.preflight.aws.iam.Trust;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.terraform.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Who can assume each role before the apply. The pods of a cluster that is destroyed do not count.
 */
public final class RoleUsers {
  private final EksAnalysis eks;
  private final ClusterStates states;
  private final Map<String, List<Associated>> associationsByRole = new HashMap<>();
  private final Map<IamRole, List<RoleUser>> byRole = new HashMap<>();
  private final Map<Map.Entry<EksCluster, Side>, Set<ServiceAccountPattern>> untagged =
      new HashMap<>();

  /** The use of a role for which no association is known: none, if they were all read. */
  private Fact<RoleUser.Usage> unassociated = Fact.of(RoleUser.Usage.NONE);

  private record Associated(EksCluster cluster, ServiceAccountPattern account) {}

  RoleUsers(EksAnalysis eks) {
    this.eks = eks;
    states = eks.irsa().states();
    for (Binding binding : eks.irsa().bindings().all()) {
      binding
          .cluster()
          .filter(cluster -> binding.podIdentity())
          .ifPresent(cluster -> associate(binding.role().arn(), cluster, binding.account()));
    }
    if (eks.clusters().isEmpty()) {
      unassociated =
          Fact.unavailable(
              "the plan holds no cluster whose Pod Identity associations could be read");
    }
    for (EksCluster cluster : eks.clusters()) {
      Fact<List<Eks.PodIdentity>> live = cluster.live(AwsTopic.POD_IDENTITIES);
      if (live.whyUnavailable().isPresent()) {
        unassociated = live.map(unread -> RoleUser.Usage.NONE);
      }
      live.known().ifPresent(all -> all.forEach(one -> associate(one, cluster)));
    }
  }

  private void associate(Eks.PodIdentity live, EksCluster cluster) {
    associate(
        live.roleArn(),
        cluster,
        new ServiceAccountPattern(live.namespace(), live.serviceAccount()));
  }

  private void associate(String roleArn, EksCluster cluster, ServiceAccountPattern account) {
    List<Associated> all =
        associationsByRole.computeIfAbsent(Arns.principal(roleArn), absent -> new ArrayList<>());
    if (all.stream()
        .noneMatch(old -> old.cluster.equals(cluster) && old.account.includes(account))) {
      all.add(new Associated(cluster, account));
    }
  }

  public List<RoleUser> of(IamRole role) {
    return byRole.computeIfAbsent(role, this::find);
  }

  /** Those whose fate hangs on the role's edited trust policy, and who get this answer from it. */
  public List<RoleUser> of(IamRole role, Truth trusted) {
    return of(role).stream()
        .filter(user -> user.trusted() == trusted && !user.cutByProvider())
        .toList();
  }

  private List<RoleUser> find(IamRole role) {
    Optional<Trust> trust = eks.iam().trust(role).known();
    List<RoleUser> users = new ArrayList<>();
    trust.ifPresentOrElse(
        known -> known.providers().forEach(arn -> users.addAll(through(arn, role.arn(), known))),
        () -> users.addAll(withoutTrustPolicy(role)));
    throughAgent(role, trust)
        .filter(user -> trust.isEmpty() || trust.get().admitted(user.caller()))
        .forEach(users::add);
    return List.copyOf(users);
  }

  /** Those that come through one OIDC provider, for a role that only AWS knows too. */
  List<RoleUser> through(String providerArn, String roleArn, Trust trust) {
    String issuer = Caller.WebIdentity.issuerOrArn(providerArn);
    if (states.isDestroyed(issuer)) {
      return List.of();
    }
    // Without the provider, no token was accepted before either.
    boolean missing = eks.facts().get(AwsTopic.OIDC_PROVIDER, providerArn) instanceof Fact.Absent;
    Fact<PodRoles> pods = states.ofIssuer(issuer);
    Fact<RoleUser.Usage> unused =
        missing ? Fact.of(RoleUser.Usage.NONE) : pods.map(PodRoles::unused);
    SortedMap<ServiceAccountPattern, RoleUser> users = new TreeMap<>();
    // Only those that were admitted count, so only an edit can turn one away.
    Optional<Trust> edited = Optional.of(trust).filter(Trust::isEdited);
    for (Caller.WebIdentity token : trust.tokens(providerArn)) {
      users.put(token.account(), user(token, unused, edited));
    }
    pods.known().filter(seen -> !missing).stream()
        .flatMap(seen -> seenIn(seen, providerArn, roleArn, edited))
        .filter(user -> trust.admitted(user.caller()))
        .forEach(user -> users.put(user.account(), user));
    return List.copyOf(users.values());
  }

  /** The ServiceAccounts that name a role, whatever it trusts. */
  Stream<RoleUser> seenIn(
      PodRoles pods, String providerArn, String roleArn, Optional<Trust> trust) {
    return pods.accountsNaming(roleArn).stream()
        .map(account -> new Caller.WebIdentity(providerArn, account, pods.audienceOf(account)))
        .map(token -> user(token, Fact.of(pods.throughToken(token.account(), roleArn)), trust));
  }

  private List<RoleUser> withoutTrustPolicy(IamRole role) {
    List<RoleUser> users = new ArrayList<>();
    states
        .all()
        .forEach(pods -> seenIn(pods, "", role.arn(), Optional.empty()).forEach(users::add));
    if (!users.isEmpty()) {
      return users;
    }
    for (Binding binding : eks.irsa().bindings().to(role.arn())) {
      if (!binding.podIdentity() && !binding.goesWithCluster()) {
        Fact<PodRoles> pods =
            binding
                .cluster()
                .map(states::of)
                .orElse(Fact.unavailable(ClusterFacts.missing(eks.facts(), "")));
        Caller.OfPod token = new Caller.WebIdentity("", binding.account());
        users.add(user(token, pods.map(PodRoles::unused), Optional.empty()));
      }
    }
    return users;
  }

  private Stream<RoleUser> throughAgent(IamRole role, Optional<Trust> trust) {
    List<Associated> associations = associationsByRole.get(Arns.principal(role.arn()));
    if (associations != null) {
      return associations.stream()
          .filter(one -> !one.cluster.isDestroyed())
          .map(one -> onAgent(one.cluster, one.account, trust));
    }
    if (!eks.clusters().isEmpty() && eks.clusters().stream().allMatch(EksCluster::isDestroyed)) {
      return Stream.empty();
    }
    // Its associations, if it has any, were made outside this plan.
    return trust.filter(Trust::trustedPodIdentity).stream()
        .flatMap(known -> known.taggedAccounts().stream())
        .map(
            account ->
                user(new Caller.PodIdentity(Optional.empty(), account), unassociated, trust));
  }

  RoleUser onAgent(EksCluster cluster, ServiceAccountPattern account, Optional<Trust> trust) {
    Caller.PodIdentity before = agent(cluster, account, Side.BEFORE);
    // With the same trust policy, what a change of the tags costs is reported with the association.
    Truth trusted =
        trust
            .map(
                known ->
                    known.admits(known.isEdited() ? agent(cluster, account, Side.AFTER) : before))
            .orElse(Truth.YES);
    return new RoleUser(
        before, states.of(cluster).map(pods -> pods.throughAgent(account)), trusted, false);
  }

  /** How EKS asks for a role on behalf of this ServiceAccount. */
  Caller.PodIdentity agent(EksCluster cluster, ServiceAccountPattern account, Side side) {
    Set<ServiceAccountPattern> noTags =
        untagged.computeIfAbsent(
            Map.entry(cluster, side), key -> Association.untagged(cluster, side));
    return new Caller.PodIdentity(
        cluster.current("arn").text(), account, !noTags.contains(account));
  }

  /** A trust policy that was not read is in another Terraform state, so this plan leaves it be. */
  private RoleUser user(Caller.OfPod caller, Fact<RoleUser.Usage> usage, Optional<Trust> trust) {
    Truth trusted = trust.map(known -> known.admits(caller)).orElse(Truth.YES);
    return new RoleUser(
        caller,
        usage,
        trusted,
        caller instanceof Caller.WebIdentity token
            && eks.irsa().providers().shutOut(token, trusted));
  }
}
