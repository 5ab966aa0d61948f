package dev.preflight.eks.irsa;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.IamPlan;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.ServiceAccountPattern;
import dev.preflight.aws.iam.Trust;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Needs;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.Optional;

/**
 * After an apply: running pods get a role, by IRSA or Pod Identity, that does not trust them.
 *
 * @param plan as it was before the apply
 */
public record StandingTrust(Plan plan) implements Rule<EksAnalysis> {
  @Override
  public String id() {
    return "irsa-trust-lost";
  }

  @Override
  public Needs needs(EksAnalysis applied) {
    return Needs.of(
        applied.clusters().stream()
            .flatMap(cluster -> RolesInUse.of(applied, cluster, plan).known().stream())
            .flatMap(RolesInUse::queries)
            .toList());
  }

  @Override
  public void check(EksAnalysis applied, Findings out) {
    IamPlan planned = new IamPlan(plan, applied.facts());
    for (EksCluster cluster : applied.clusters()) {
      out.require(RolesInUse.of(applied, cluster, plan)).stream()
          .flatMap(roles -> roles.uses(out).stream())
          .forEach(use -> check(use, planned, cluster, out));
    }
  }

  private static void check(
      RolesInUse.InUse use, IamPlan planned, EksCluster cluster, Findings out) {
    Caller.OfPod caller = use.caller();
    Optional<IamRole> managed =
        planned.roles().withArn(use.role()).filter(role -> role.resource().isPresent());
    Fact<Trust> trust = cluster.aws().get(AwsTopic.ROLE, use.role()).map(IamPlan::trustOf);
    if (trust.missing().isPresent() && managed.isPresent()) {
      trust = asPlanned(managed.get(), planned, caller).orElse(trust);
    }
    boolean gone = trust instanceof Fact.Absent;
    Optional<Trust> refusing =
        out.require("the trust of the roles that ServiceAccounts name", trust)
            .filter(known -> known.admits(caller) == Truth.NO);
    if (!gone && refusing.isEmpty()) {
      return;
    }
    // AWS's answer does not say whether an association outside the plan tags its sessions.
    if (!use.inPlan()
        && caller instanceof Caller.PodIdentity agent
        && refusing.filter(known -> known.admits(agent.untagged()) != Truth.NO).isPresent()) {
      out.notChecked(
          "role %s trusts %s only if its Pod Identity association has disable_session_tags"
              .formatted(Arns.name(use.role()), caller.account()));
      return;
    }
    boolean already =
        !use.boundByPlan()
            && managed
                .map(role -> Trust.unchanged(planned.plannedTrust(role).before()))
                .filter(before -> before.admits(caller) == Truth.NO)
                .isPresent();
    out.add(
            already ? Severity.NOTE : Severity.BLOCKER,
            managed
                .map(IamRole::address)
                .or(() -> cluster.resource().map(Resource::address))
                .orElse(new ResourceAddress("cluster.this")),
            "ServiceAccount %s cannot assume role %s, which %s%s."
                .formatted(
                    caller.account(),
                    Arns.name(use.role()),
                    gone ? "does not exist" : "does not trust it",
                    already ? ", as before the apply" : ""))
        .workloads(use.workloads())
        .fix(fix(caller, gone));
  }

  /** What the plan made of the role; empty where only AWS can tell. */
  private static Optional<Fact<Trust>> asPlanned(IamRole role, IamPlan planned, Caller caller) {
    return switch (role.fate()) {
      case DELETED -> Optional.of(Fact.absent());
      case RENAMED ->
          role.anchor().after().get("name").isUnknown()
              ? Optional.empty()
              : Optional.of(Fact.absent());
      case CLASHING -> Optional.empty();
      case KEPT, CREATED, RECREATED ->
          Optional.of(Trust.unchanged(planned.plannedTrust(role).after()))
              .filter(trust -> trust.admits(caller) != Truth.MAYBE)
              .map(Fact::of);
    };
  }

  private static String fix(Caller.OfPod caller, boolean gone) {
    ServiceAccountPattern account = caller.account();
    if (caller instanceof Caller.PodIdentity) {
      return gone
          ? "point the Pod Identity association at a role that exists"
          : "let the role allow sts:AssumeRole and sts:TagSession to pods.eks.amazonaws.com for this ServiceAccount";
    }
    return gone
        ? "annotate the ServiceAccount with a role that exists, and restart its pods"
        : "let the role trust system:serviceaccount:%s:%s, or annotate the ServiceAccount with a role that does and restart its pods"
            .formatted(account.namespace(), account.name());
  }
}
