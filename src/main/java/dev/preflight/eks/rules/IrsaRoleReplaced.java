package dev.preflight.eks.rules;

import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.irsa.RoleLossImpact;
import dev.preflight.eks.irsa.RoleUser;
import dev.preflight.fact.Needs;
import dev.preflight.model.Cause;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.List;

/** A role that ServiceAccounts can assume is deleted, or comes back as another. */
public final class IrsaRoleReplaced implements Rule<EksAnalysis> {
  @Override
  public String id() {
    return "irsa-role-replaced";
  }

  @Override
  public Needs needs(EksAnalysis planOnly) {
    return planOnly.irsa().needsFor(planOnly.iam().destroyed());
  }

  @Override
  public void check(EksAnalysis eks, Findings out) {
    for (IamRole role : eks.iam().destroyed()) {
      List<RoleUser> users = eks.irsa().users().of(role);
      if (users.isEmpty()) {
        continue;
      }
      boolean sameArn = role.fate() == IamRole.Fate.RECREATED;
      List<String> damage =
          sameArn
              ? lastingDamage(eks, role)
              : List.of("a pod keeps the ARN that it started with: " + role.arn());
      boolean recovers =
          sameArn
              ? damage.isEmpty()
              : users.stream()
                  .allMatch(user -> user.workloads().isEmpty() || follows(eks, role, user));
      RoleLossImpact impact = new RoleLossImpact(users);
      Severity severity = recovers ? impact.severityAtMostWarning() : impact.severity();
      String start = "Role %s %s; it is the role of".formatted(role.name(), role.describeFate());
      List<Cause> causes = Cause.ofDestruction(role.anchor());
      impact
          .report(out, severity, role.address(), impact.sentence(start))
          .evidence(Cause.summary(causes))
          .evidence(damage)
          .fix(impact.isNone() ? "" : fix(role))
          .at(causes.get(0).setting());
    }
  }

  /**
   * The provider detaches a role's policies to delete it, and an unchanged attachment stays undone.
   */
  private static List<String> lastingDamage(EksAnalysis eks, IamRole role) {
    List<String> damage = new ArrayList<>();
    List<String> policies = eks.iam().grants(role).loss().policies();
    if (!policies.isEmpty()) {
      damage.add(
          "it comes back without %s, which this plan does not attach again"
              .formatted(Phrases.list(policies)));
    }
    List<RoleUser> refused =
        eks.irsa().users().of(role).stream().filter(user -> user.trusted() == Truth.NO).toList();
    if (!refused.isEmpty()) {
      damage.add("it comes back without trusting " + new RoleLossImpact(refused).names());
    }
    return damage;
  }

  private static boolean follows(EksAnalysis eks, IamRole role, RoleUser user) {
    return eks.irsa().bindings().to(role.arn()).stream()
        .anyMatch(binding -> binding.followsEdit() && binding.account().includes(user.account()));
  }

  private static String fix(IamRole role) {
    return switch (role.fate()) {
      case CLASHING ->
          "add a moved block if the resource was renamed; otherwise leave the role in place";
      case RECREATED ->
          "leave the role in place, or replace its attachments with it (replace_triggered_by)";
      default ->
          "keep this role until the ServiceAccounts name their new one and their pods have restarted";
    };
  }
}
