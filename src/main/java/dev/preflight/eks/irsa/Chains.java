package dev.preflight.eks.irsa;

import dev.preflight.aws.iam.Attachment;
import dev.preflight.aws.iam.Grants;
import dev.preflight.aws.iam.IamPlan;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.OidcProvider;
import dev.preflight.aws.iam.Truth;
import dev.preflight.model.AccessChain;
import dev.preflight.model.AccessChain.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws the ways to a role that the plan touches, each link with what becomes of it. */
public final class Chains {
  private static final String POD_IDENTITY = "EKS Pod Identity";

  private final IamPlan iam;
  private final Identities irsa;
  private final Map<String, Outcome> byIssuer = new HashMap<>();
  private final Set<IamRole> touched = new HashSet<>();
  private final Set<IamRole> rebound = new HashSet<>();
  private final Set<RoleUser> unbound = new HashSet<>();

  public Chains(IamPlan iam, Identities irsa) {
    this.iam = iam;
    this.irsa = irsa;
    irsa.rebindings().candidates().forEach(binding -> rebound.add(binding.role()));
    irsa.rebindings().losses().forEach(loss -> unbound.addAll(loss.users()));
    Stream.of(iam.touched(), iam.withSameTrust(), rebound).forEach(touched::addAll);
    for (OidcProvider provider : irsa.providers().all()) {
      byIssuer.put(provider.issuer(), outcomeOf(provider));
      if (provider.resource().action().changes()) {
        touched.addAll(irsa.providers().rolesTrusting(provider));
      }
    }
  }

  public List<AccessChain> draw() {
    SortedMap<String, List<AccessChain.Role>> bySource = new TreeMap<>();
    for (IamRole role : iam.roles().all().stream().filter(touched::contains).toList()) {
      irsa.users().of(role).stream()
          .collect(Collectors.groupingBy(Chains::sourceOf))
          .forEach(
              (source, users) ->
                  bySource
                      .computeIfAbsent(source, key -> new ArrayList<>())
                      .add(link(role, users)));
    }
    return bySource.entrySet().stream()
        .map(
            it ->
                new AccessChain(
                    it.getKey(), byIssuer.getOrDefault(it.getKey(), Outcome.KEPT), it.getValue()))
        .toList();
  }

  private static String sourceOf(RoleUser user) {
    return user.token()
        .map(token -> token.issuer().isEmpty() ? "IRSA" : token.issuer())
        .orElse(POD_IDENTITY);
  }

  private AccessChain.Role link(IamRole role, List<RoleUser> users) {
    Outcome own = outcomeOf(role);
    List<AccessChain.Account> accounts = new ArrayList<>();
    for (RoleUser user : users) {
      accounts.add(
          new AccessChain.Account(
              user.account().toString(),
              Collections.max(List.of(own, outcomeOf(role, user))),
              user.workloads()));
    }
    // A role that keeps some of its accounts and loses others is reduced.
    List<Outcome> outcomes =
        accounts.stream().map(AccessChain.Account::outcome).distinct().toList();
    Outcome whole =
        outcomes.size() > 1 && outcomes.contains(Outcome.LOST)
            ? Outcome.REDUCED
            : Collections.max(outcomes);
    return new AccessChain.Role(
        role.name(), role.addresses().stream().findFirst(), whole, accounts);
  }

  private static Outcome outcomeOf(OidcProvider provider) {
    if (provider.fate() == OidcProvider.Fate.RECREATED) {
      return Outcome.UNPROVEN;
    }
    if (provider.refusesDefaultTokens()) {
      return Outcome.LOST;
    }
    return provider.audiencesAreUnknown() ? Outcome.UNPROVEN : Outcome.KEPT;
  }

  private Outcome outcomeOf(IamRole role) {
    if (role.isDestroyed()) {
      return Outcome.LOST;
    }
    if (!iam.withEditedGrants().contains(role)) {
      return Outcome.KEPT;
    }
    Grants.Loss loss = iam.grants(role).loss();
    if (!loss.policies().isEmpty()
        || iam.attachments(role).stream().anyMatch(Attachment::undoesItself)) {
      return Outcome.REDUCED;
    }
    return loss.undecided() ? Outcome.UNPROVEN : Outcome.KEPT;
  }

  private Outcome outcomeOf(IamRole role, RoleUser user) {
    if (user.cutByProvider() || (rebound.contains(role) && unbound.contains(user))) {
      return Outcome.LOST;
    }
    return switch (iam.withEditedTrust().contains(role) ? user.trusted() : Truth.YES) {
      case YES -> Outcome.KEPT;
      case MAYBE -> Outcome.UNPROVEN;
      case NO -> Outcome.LOST;
    };
  }
}
