package dev.preflight.eks.rules;

import dev.preflight.aws.iam.IamPlan;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.access.NewRoleUses;
import dev.preflight.eks.access.RoleDamage;
import dev.preflight.eks.access.RoleDependents;
import dev.preflight.eks.access.RoleUse;
import dev.preflight.eks.access.RoleUses;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.fact.Needs;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;

/** A role that a cluster or its nodes run on loses what EKS needs, or goes. */
public final class NodeRoleBroken implements Rule<EksAnalysis> {
  @Override
  public String id() {
    return "node-role-broken";
  }

  @Override
  public Needs needs(EksAnalysis planOnly) {
    IamPlan iam = planOnly.iam();
    List<IamRole> roles =
        iam.touched().stream()
            .filter(role -> RoleDependents.suggestedKind(role, iam).isPresent())
            .toList();
    return roles.isEmpty()
        ? Needs.NONE
        : planOnly.access().needs(access -> roles.stream().anyMatch(access::isInAccountOf));
  }

  @Override
  public void check(EksAnalysis eks, Findings out) {
    eks.iam().touched().forEach(role -> checkRole(eks, role, out));
    eks.clusters().stream()
        .filter(cluster -> !cluster.isDestroyed())
        .flatMap(cluster -> new NewRoleUses(eks, cluster).unfit().stream())
        .forEach(unfit -> report(unfit, out));
    if (eks.plan().destroysAny(RoleUses.PROFILE)) {
      eks.survivingClusters()
          .forEach(cluster -> cluster.groups().forEach(group -> checkProfile(eks, group, out)));
    }
  }

  private static void report(NewRoleUses.Unfit unfit, Findings out) {
    ResourceAddress role = unfit.use().role().address();
    String message =
        "%s, which is to serve %s, %s.".formatted(role, unfit.use().user(), unfit.lacks());
    out.add(unfit.certain() ? Severity.BLOCKER : Severity.WARNING, role, message)
        .related(RoleUse.addresses(List.of(unfit.use())))
        .evidence(unfit.harm())
        .fix(unfit.fix());
  }

  private static void checkRole(EksAnalysis eks, IamRole role, Findings out) {
    RoleDependents dependents = RoleDependents.on(role, eks);
    if (dependents.uses().isEmpty()) {
      RoleDependents.requireNoneUnseen(role, eks, out);
      return;
    }
    RoleDamage damage = new RoleDamage(eks, role, dependents.uses());
    if (damage.harmful() != Truth.NO) {
      boolean proved = dependents.seen() && damage.harmful() == Truth.YES;
      String message =
          "Role %s, which %s %s, %s."
              .formatted(
                  role.name(),
                  dependents.seen() ? "serves" : "may serve",
                  RoleUse.names(dependents.uses()),
                  damage.what());
      damage
          .explain(out.add(proved ? Severity.BLOCKER : Severity.WARNING, role.address(), message))
          .related(RoleUse.addresses(dependents.uses()))
          .fix(
              role.isDestroyed()
                  ? "keep the role (a moved block, if the resource was renamed); to change roles, bring up new nodes on the new one first"
                  : "keep this on the role, or put what replaces it in place in an earlier apply");
    } else if (damage.isUndecided()) {
      out.notChecked(
          "a policy of role " + role.name() + " is unknown until apply, or is not in this plan");
    }
  }

  private static void checkProfile(EksAnalysis eks, EksGroup group, Findings out) {
    ResourceAddress nodes = group.resource().address();
    String message =
        "The instance profile is deleted while the nodes of %s get their role through it.";
    eks.access()
        .roleUses()
        .deletedProfileOf(group)
        .ifPresent(
            profile ->
                out.blocker(profile, message.formatted(nodes))
                    .related(List.of(nodes))
                    .fix(
                        "keep the profile until the node group launches with another, and its nodes are replaced"));
  }
}
