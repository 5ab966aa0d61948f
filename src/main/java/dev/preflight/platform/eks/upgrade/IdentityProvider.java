package dev.preflight.platform.eks.upgrade;

import dev.preflight.plan.Plan;
import dev.preflight.plan.Resource;
import dev.preflight.plan.Value;
import java.util.Optional;

/** An {@code aws_eks_identity_provider_config}: an issuer whose users may sign in to a cluster. */
public record IdentityProvider(Resource resource) {
  public static final String TYPE = "aws_eks_identity_provider_config";
  private static final String ISSUER = "oidc.issuer_url";

  public String name() {
    return resource.latest("oidc.identity_provider_config_name").text().orElse("");
  }

  /** Whether after the apply it names the issuer of the cluster's service account tokens. */
  public boolean usesIssuerOf(ClusterChange change, Optional<String> issuer, Plan plan) {
    Value planned = resource.after().path(ISSUER);
    if (!planned.isUnknown()) {
      return issuer.isPresent() && planned.text().equals(issuer);
    }
    // A module's "this or else the cluster's" is only unknown when it came to the cluster's.
    return change.isNew()
        && plan.configuration().referencedBy(resource.address(), ISSUER).stream()
            .anyMatch(other -> change.eks().resource().equals(Optional.of(other)));
  }

  public boolean hasUnknownIssuer() {
    return resource.after().path(ISSUER).isUnknown();
  }
}
