package dev.preflight.eks.irsa;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.OidcProvider;
import dev.preflight.aws.iam.ServiceAccountPattern;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Query;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.AttributeRef;
import dev.preflight.rules.Findings;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The roles that a cluster's running pods get once a plan is applied.
 *
 * @param plan as it was before the apply
 */
record RolesInUse(EksAnalysis applied, EksCluster cluster, Plan plan, PodRoles pods) {
  /**
   * One ServiceAccount and its role.
   *
   * @param inPlan the plan holds its association or annotation
   * @param boundByPlan the apply made or changed that
   */
  record InUse(
      Caller.OfPod caller,
      String role,
      List<WorkloadId> workloads,
      boolean inPlan,
      boolean boundByPlan) {}

  static Fact<RolesInUse> of(EksAnalysis applied, EksCluster cluster, Plan plan) {
    return cluster
        .state()
        .flatMap(ClusterState::serviceAccounts)
        .flatMap(read -> applied.irsa().states().of(cluster))
        .map(pods -> new RolesInUse(applied, cluster, plan, pods));
  }

  /** Apart, so that only the last is asked again once AWS has listed the associations. */
  Stream<Query> queries() {
    boolean associated = Association.anyAfter(cluster) || !pods.accountsOnAgent().isEmpty();
    return Stream.of(
        associated ? cluster.asking(AwsTopic.POD_IDENTITIES) : cluster.asking(),
        about(byToken("")),
        about(byAgent(associations())));
  }

  private Query about(Stream<InUse> uses) {
    String account = cluster.scope().account();
    return cluster
        .asking()
        .with(
            AwsTopic.ROLE,
            uses.map(InUse::role).filter(role -> Arns.account(role).equals(account)).toList());
  }

  /** Says so where the role of some pods, or how they ask for it, is not known. */
  List<InUse> uses(Findings out) {
    Map<ServiceAccountPattern, String> associations = associations();
    if (!associations.keySet().containsAll(pods.accountsOnAgent())
        || Association.in(cluster, Side.AFTER).stream()
            .anyMatch(
                one -> roleOf(one).isEmpty() && pods.throughAgent(one.account()).pods() > 0)) {
      out.require("the roles of Pod Identity associations", cluster.live(AwsTopic.POD_IDENTITIES));
    }
    Optional<String> issuer =
        cluster
            .state()
            .known()
            .flatMap(state -> state.identity().issuer())
            .filter(url -> url.contains("eks"))
            .or(cluster::issuer)
            .map(OidcProvider::withoutScheme);
    if (issuer.isEmpty() && byToken("").findAny().isPresent()) {
      out.notChecked("the OIDC issuer of cluster " + cluster.quotedName() + " is not known");
    }
    return Stream.concat(issuer.stream().flatMap(this::byToken), byAgent(associations)).toList();
  }

  private Stream<InUse> byToken(String issuer) {
    List<InUse> uses = new ArrayList<>();
    for (String role : pods.roleArns()) {
      String provider =
          "arn:%s:iam::%s:oidc-provider/%s"
              .formatted(Arns.partition(role), Arns.account(role), issuer);
      for (ServiceAccountPattern account : pods.accountsNaming(role)) {
        Caller.OfPod token = new Caller.WebIdentity(provider, account, pods.audienceOf(account));
        // Without the annotation, a pod may set AWS_ROLE_ARN for some other way to the role.
        if (pods.annotatedRole(account).isPresent()) {
          use(token, role, pods.throughToken(account, role)).ifPresent(uses::add);
        }
      }
    }
    return uses.stream();
  }

  private Stream<InUse> byAgent(Map<ServiceAccountPattern, String> associations) {
    Set<ServiceAccountPattern> untagged = Association.untagged(cluster, Side.AFTER);
    List<InUse> uses = new ArrayList<>();
    associations.forEach(
        (account, role) -> {
          Caller.OfPod agent =
              new Caller.PodIdentity(
                  cluster.current("arn").text(), account, !untagged.contains(account));
          use(agent, role, pods.throughAgent(account)).ifPresent(uses::add);
        });
    return uses.stream();
  }

  /** Each ServiceAccount's role, as AWS lists it or else as the plan set it. */
  private Map<ServiceAccountPattern, String> associations() {
    Map<ServiceAccountPattern, String> roles = new TreeMap<>();
    Optional<List<Eks.PodIdentity>> live = cluster.live(AwsTopic.POD_IDENTITIES).known();
    if (live.isPresent()) {
      for (Eks.PodIdentity one : live.get()) {
        roles.put(new ServiceAccountPattern(one.namespace(), one.serviceAccount()), one.roleArn());
      }
      return roles;
    }
    for (Association one : Association.in(cluster, Side.AFTER)) {
      roleOf(one)
          .ifPresent(role -> pods.matching(one.account()).forEach(seen -> roles.put(seen, role)));
    }
    return roles;
  }

  /** The applied plan keeps the old value of an attribute that was unknown, so it cannot tell. */
  private Optional<String> roleOf(Association association) {
    String attribute = association.prefix().isEmpty() ? "role_arn" : "pod_identity_association";
    return plan.at(association.resource().address())
        .filter(planned -> !planned.after().get(attribute).hasUnknown())
        .flatMap(planned -> association.values().get("role_arn").text());
  }

  private Optional<InUse> use(Caller.OfPod caller, String role, RoleUser.Usage usage) {
    if (usage.pods() == 0) {
      return Optional.empty();
    }
    List<AttributeRef> settings =
        applied.irsa().bindings().to(role).stream()
            .filter(binding -> binding.account().includes(caller.account()))
            .map(Binding::setting)
            .toList();
    return Optional.of(
        new InUse(
            caller,
            role,
            usage.workloads(),
            !settings.isEmpty(),
            settings.stream().anyMatch(this::isEdited)));
  }

  private boolean isEdited(AttributeRef setting) {
    return plan.at(setting.address())
        .filter(
            one ->
                one.action().creates()
                    || one.changes(setting.path())
                    || one.changes(Association.NO_TAGS))
        .isPresent();
  }
}
