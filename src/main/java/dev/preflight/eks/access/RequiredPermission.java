package dev.preflight.eks.access;

import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.Grants;
import dev.preflight.aws.iam.IamPlan;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.Permissions;
import dev.preflight.aws.iam.Policy;
import dev.preflight.aws.iam.ServiceAccountPattern;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.irsa.Association;
import dev.preflight.eks.irsa.Bindings;
import dev.preflight.fact.Fact;
import dev.preflight.io.Bundled;
import dev.preflight.kube.Controller;
import dev.preflight.model.Phrases;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Something that EKS needs a role to be allowed to do: a row of {@code eks-role-permissions.tsv}.
 *
 * @param account of a controller: its ServiceAccount
 * @param policy the policy of AWS's that usually allows it; any other that does will do
 * @param harm what happens without it
 */
record RequiredPermission(
    List<RoleUse.Kind> users,
    When when,
    String account,
    String policy,
    List<String> actions,
    String harm) {
  static final List<RequiredPermission> ALL =
      Bundled.table("eks-role-permissions.tsv").stream().map(RequiredPermission::of).toList();

  enum When {
    ALWAYS,
    AUTO_MODE,
    VPC_CNI,
    EBS_CSI,
    POD_IDENTITY,
    CONTROLLER
  }

  private static RequiredPermission of(List<String> row) {
    return new RequiredPermission(
        Stream.of(row.get(0).split(" ")).map(RoleUse.Kind::valueOf).toList(),
        When.valueOf(row.get(1).replaceFirst(":.*", "")),
        row.get(1).replaceFirst(".*:", ""),
        row.get(2),
        List.of(row.get(3).split(" ")),
        row.get(4));
  }

  /** What an add-on's own pods need, on whichever role they run. */
  static Optional<RequiredPermission> ofAddon(String name) {
    String account = Bindings.accountOf(name).name();
    return ALL.stream().filter(row -> row.account.equals(account)).findFirst();
  }

  Truth isAllowedBy(Policy granted) {
    return actions.stream()
        .map(action -> Permissions.allow(granted, action))
        .reduce(Truth.YES, Truth::and);
  }

  /** The policies among these that provide it, for a message. */
  String providersAmong(List<Grants.Grant> grants) {
    List<String> names =
        grants.stream()
            .filter(grant -> isAllowedBy(grant.known()) == Truth.YES)
            .map(Grants.Grant::name)
            .toList();
    return names.isEmpty() ? policy : Phrases.list(names);
  }

  /** How certain it is that this use of a role needs it. */
  Truth isNeededBy(RoleUse use, EksAnalysis eks) {
    if (!users.contains(use.kind())) {
      return Truth.NO;
    }
    return switch (when) {
      case ALWAYS -> Truth.YES;
      case AUTO_MODE -> Truth.of(use.cluster().filter(EksCluster::usesAutoMode).isPresent());
      case VPC_CNI -> use.cluster().map(one -> cniRunsOnNodeRole(eks, one)).orElse(Truth.MAYBE);
      case POD_IDENTITY -> Truth.of(use.cluster().filter(Association::anyAfter).isPresent());
      case CONTROLLER ->
          use.cluster()
              .map(
                  one ->
                      runsOnNodeRole(
                          eks, one, account, Fact.unavailable("only its pods tell"), Truth.NO))
              .orElse(Truth.NO);
      case EBS_CSI -> use.cluster().map(one -> ebsRunsOnNodeRole(eks, one)).orElse(Truth.NO);
    };
  }

  private static Truth cniRunsOnNodeRole(EksAnalysis eks, EksCluster cluster) {
    List<PlannedAddon> addons = addons(cluster, PlannedAddon.CNI);
    boolean removed = !addons.isEmpty() && addons.stream().noneMatch(PlannedAddon::stays);
    Fact<Controller> workload = cluster.systemWorkload(Controller.Kind.DAEMON_SET, "aws-node");
    return runsOnNodeRole(
        eks, cluster, "aws-node", workload, removed || cluster.isIpv6() ? Truth.MAYBE : Truth.YES);
  }

  private static Truth ebsRunsOnNodeRole(EksAnalysis eks, EksCluster cluster) {
    boolean installed =
        addons(cluster, "aws-ebs-csi-driver").stream().anyMatch(PlannedAddon::stays);
    Fact<Controller> workload =
        cluster.systemWorkload(Controller.Kind.DEPLOYMENT, "ebs-csi-controller");
    return runsOnNodeRole(eks, cluster, "ebs-csi-controller-sa", workload, Truth.of(installed));
  }

  private static List<PlannedAddon> addons(EksCluster cluster, String name) {
    return cluster.addons().stream().filter(addon -> addon.name().equals(name)).toList();
  }

  /** {@code unlessSeen} is the answer where neither the plan nor the cluster's objects tell. */
  private static Truth runsOnNodeRole(
      EksAnalysis eks,
      EksCluster cluster,
      String name,
      Fact<Controller> workload,
      Truth unlessSeen) {
    ServiceAccountPattern account = new ServiceAccountPattern("kube-system", name);
    if (eks.irsa().bindings().hasRoleAfter(cluster, account)) {
      return Truth.NO;
    }
    Optional<Boolean> seen =
        eks.irsa().states().of(cluster).known().flatMap(pods -> pods.usesNodeRole(account));
    if (seen.isPresent()
        || (cluster.state().known().isPresent() && workload instanceof Fact.Absent)) {
      return Truth.of(seen.orElse(false));
    }
    // A role made for the ServiceAccount suggests an annotation that was set outside this plan.
    return anyRoleIsMeantFor(eks.iam(), cluster, account)
        ? unlessSeen.and(Truth.MAYBE)
        : unlessSeen;
  }

  private static boolean anyRoleIsMeantFor(
      IamPlan iam, EksCluster cluster, ServiceAccountPattern account) {
    String owner = cluster.scope().account();
    String provider = cluster.oidcProviderArn();
    Caller named = new Caller.WebIdentity(provider, account);
    Caller anyone = new Caller.WebIdentity(provider, ServiceAccountPattern.ANY);
    return iam.roles().all().stream()
        .filter(
            role -> role.fate() == IamRole.Fate.CREATED || Arns.account(role.arn()).equals(owner))
        .flatMap(role -> iam.trust(role).known().stream())
        .anyMatch(trust -> trust.admits(named) == Truth.YES && trust.admits(anyone) == Truth.NO);
  }
}
