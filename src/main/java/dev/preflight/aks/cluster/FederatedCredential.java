package dev.preflight.aks.cluster;

import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Lets the tokens of one ServiceAccount, from one issuer, stand for an Azure identity. */
public record FederatedCredential(Resource resource, Trust before, Trust after) {

  /** All absent on a side where the credential does not exist. */
  public record Trust(Value identity, Value issuer, Value subject, Value audiences) {}

  public static List<FederatedCredential> in(Plan plan) {
    List<FederatedCredential> all = new ArrayList<>();
    for (Resource it :
        plan.ofType(
            "azurerm_federated_identity_credential",
            "azuread_application_federated_identity_credential")) {
      all.add(
          new FederatedCredential(
              it, trust(it.before(), it.before()), trust(it.after(), it.after())));
    }
    for (Resource it :
        Azapi.resources(
            plan,
            "Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials")) {
      all.add(new FederatedCredential(it, armTrust(it.before()), armTrust(it.after())));
    }
    return all;
  }

  /** As {@code namespace/name}. */
  public String serviceAccount() {
    return before.subject().shown().replace("system:serviceaccount:", "").replace(':', '/');
  }

  /**
   * The first of its attributes that changes; empty if it is deleted, or goes to another identity.
   */
  public Optional<String> changed() {
    return Stream.of("issuer", "subject", "audience", "audiences")
        .filter(it -> resource.existsAfter() && resource.changes(setting(it).path()))
        .findFirst();
  }

  public AttributeRef setting(String attribute) {
    return AttributeRef.of(
        resource, (resource.type().startsWith("azapi") ? "body.properties." : "") + attribute);
  }

  private static Trust armTrust(Value resource) {
    return trust(resource, Azapi.properties(resource.get("body")));
  }

  private static Trust trust(Value resource, Value properties) {
    Value identity =
        Stream.of("user_assigned_identity_id", "parent_id", "application_id")
            .map(resource::get)
            .filter(value -> !value.isUnset())
            .min(Comparator.comparing(Value::isUnknown))
            .orElse(Value.ABSENT);
    Value audiences =
        properties.get(properties.get("audience").isUnset() ? "audiences" : "audience");
    return new Trust(identity, properties.get("issuer"), properties.get("subject"), audiences);
  }
}
