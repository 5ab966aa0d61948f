package dev.preflight.rules.eks.identity;

import dev.preflight.model.Phrases;
import dev.preflight.plan.Address;
import dev.preflight.platform.eks.identity.IamRole;
import dev.preflight.platform.eks.identity.OidcProvider;
import dev.preflight.rehearsal.iam.Trust;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Outcome;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Changes to a provider's thumbprints and to trust policies that are proved to change nothing. */
final class OidcThumbprintChurn implements Rule {

  @Override
  public String id() {
    return "oidc-thumbprint-churn";
  }

  @Override
  public List<Outcome> check(Scene scene) {
    Identities identities = Identities.of(scene);
    Map<String, List<IamRole>> rolesByProvider = new LinkedHashMap<>();
    for (IamRole role : identities.roles()) {
      if (role.trustChanges() && isProvedUnchanged(identities, role)) {
        String provider = identities.providersOf(role).stream().findFirst().orElse("");
        rolesByProvider.computeIfAbsent(provider, absent -> new ArrayList<>()).add(role);
      }
    }
    List<Outcome> outcomes = new ArrayList<>();
    for (OidcProvider provider : identities.providers()) {
      if (onlyChurns(identities, provider)) {
        List<IamRole> roles =
            Objects.requireNonNullElse(rolesByProvider.remove(provider.arn()), List.of());
        outcomes.add(note(Optional.of(provider), roles));
      }
    }
    rolesByProvider.values().forEach(roles -> outcomes.add(note(Optional.empty(), roles)));
    return outcomes;
  }

  private static boolean isProvedUnchanged(Identities identities, IamRole role) {
    Optional<Trust> trust = identities.iam().trust(role).known();
    List<String> providers = identities.providersOf(role);
    return (!providers.isEmpty() || trust.filter(Trust::trustedPodIdentity).isPresent())
        && providers.stream().allMatch(identities::isIntact)
        && !identities.trustIsEdited(role);
  }

  /** Another issuer's certificate may be signed by no authority that IAM knows. */
  private static boolean onlyChurns(Identities identities, OidcProvider provider) {
    return provider.fate() == OidcProvider.Fate.KEPT
        && provider.thumbprintChange().isPresent()
        && provider.lostAudiences().isEmpty()
        && !provider.audiencesAreUnknown()
        && Trust.isEksIssuer(provider.issuer())
        && !identities.states().isDestroyed(provider.issuer());
  }

  private Finding note(Optional<OidcProvider> provider, List<IamRole> roles) {
    List<Address> addresses = new ArrayList<>();
    List<String> subjects = new ArrayList<>();
    List<String> evidence = new ArrayList<>();
    if (provider.isPresent()) {
      addresses.add(provider.get().resource().address());
      subjects.add("the OIDC thumbprints");
      evidence.add(
          "the issuer and its audiences stay, and IAM checks EKS's certificate against its own root authorities");
    }
    if (!roles.isEmpty()) {
      roles.forEach(role -> addresses.addAll(role.addresses()));
      subjects.add(Phrases.count(roles.size(), "trust policy"));
      evidence.add(
          "same principals, actions and conditions as now: "
              + Phrases.list(roles.stream().map(IamRole::name).toList()));
    }
    String message =
        "The change to " + Phrases.list(subjects) + " is harmless: no pod loses a role through it.";
    return Finding.of(this, Severity.NOTE, addresses.get(0), message)
        .withRelated(addresses)
        .withEvidence(evidence);
  }
}
