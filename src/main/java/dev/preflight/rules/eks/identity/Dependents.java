package dev.preflight.rules.eks.identity;

import dev.preflight.live.Fact;
import dev.preflight.live.aws.AwsTopic;
import dev.preflight.live.aws.Iam;
import dev.preflight.plan.Address;
import dev.preflight.platform.eks.identity.Arns;
import dev.preflight.platform.eks.identity.IamPlan;
import dev.preflight.platform.eks.identity.IamRole;
import dev.preflight.platform.eks.identity.OidcProvider;
import dev.preflight.rehearsal.iam.Truth;
import dev.preflight.rules.Scene;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;

/** The roles that a provider's change cuts off: in the plan, in the account, or named by pods. */
final class Dependents {
  private final SortedSet<String> roleNames = new TreeSet<>();
  private final List<Address> addresses = new ArrayList<>();
  private final List<Holder> holders = new ArrayList<>();
  private final Fact<List<Iam.Role>> inAccount;
  private final Optional<PodRoles> pods;

  Dependents(Scene scene, OidcProvider provider) {
    Identities identities = Identities.of(scene);
    for (IamRole role : identities.rolesTrusting(provider)) {
      if (add(
          role.arn(),
          identities.holders().of(role),
          holder -> holder.comesThrough(provider) && identities.isCutByProvider(role, holder))) {
        addresses.addAll(role.addresses());
      }
    }
    Predicate<String> elsewhere =
        arn ->
            identities.iam().roles().withArn(arn).isEmpty() && !roleNames.contains(Arns.name(arn));
    Predicate<Holder> cut = holder -> Identities.cuts(provider, holder, Truth.YES);
    inAccount = scene.facts().aws().get(AwsTopic.ROLES_TRUSTING, provider.arn());
    pods = identities.states().ofIssuer(provider.issuer()).known();
    for (Iam.Role role : inAccount.known().orElse(List.of())) {
      if (elsewhere.test(role.arn())) {
        add(
            role.arn(),
            identities.holders().through(provider.arn(), role.arn(), IamPlan.trustOf(role)),
            cut);
      }
    }
    if (inAccount.known().isEmpty() && pods.isPresent()) {
      // An account has one provider for an issuer, so a pod's role in that account trusts this one.
      for (String arn : pods.get().roleArns()) {
        if (elsewhere.test(arn) && Arns.account(arn).equals(Arns.account(provider.arn()))) {
          add(
              arn,
              Holders.seenIn(pods.get(), provider.arn(), arn),
              cut.and(holder -> !holder.workloads().isEmpty()));
        }
      }
    }
  }

  private boolean add(String roleArn, List<Holder> candidates, Predicate<Holder> cut) {
    boolean any = holders.addAll(candidates.stream().filter(cut).toList());
    if (any) {
      roleNames.add(Arns.name(roleArn));
    }
    return any;
  }

  SortedSet<String> roleNames() {
    return roleNames;
  }

  List<Address> addresses() {
    return addresses;
  }

  List<Holder> holders() {
    return holders;
  }

  boolean podsWereSeen() {
    return pods.isPresent();
  }

  Optional<String> whyIncomplete() {
    return inAccount.whyUnavailable();
  }
}
