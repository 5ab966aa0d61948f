package dev.preflight.aks.rules;

import static dev.preflight.aks.AksCases.CLUSTER;
import static dev.preflight.aks.AksCases.steady;
import static dev.preflight.aks.AksCases.steadyWithState;
import static dev.preflight.aks.AksCases.unknown;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.kube.WorkloadId;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Edits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FederatedCredentialStrandedTest {
  private static final String RULE = "federated-credential-stranded";
  private static final String CREDENTIAL = "azurerm_federated_identity_credential.ledger";
  private static final String OTHER_ISSUER = "\"https://issuer.example/\"";

  private static Case trusting(Case base, String address, String account, String action) {
    String values =
        "{\"parent_id\": \"identity\", \"issuer\": %s, \"subject\": \"system:serviceaccount:shop:%s\"}"
            .formatted(base.change(CLUSTER).at("/before/oidc_issuer_url"), account);
    return base.add(address, action.equals("create") ? "null" : values, values, action);
  }

  private static Case moved(Case base, String account) {
    return trusting(base, CREDENTIAL, account, "update").after(CREDENTIAL, "/issuer", OTHER_ISSUER);
  }

  @Test
  void theSeverityFollowsWhoRunsAsTheAccount() {
    Finding inUse = moved(steadyWithState(), "default").check().only(RULE, Severity.BLOCKER);
    assertThat(inUse.workloads()).extracting(WorkloadId::name).containsExactly("ledger", "search");
    assertThat(moved(steadyWithState(), "idle").check().only(RULE, Severity.NOTE).severity())
        .isEqualTo(Severity.NOTE);
    assertThat(moved(steady(), "default").check().only(RULE, Severity.WARNING).severity())
        .isEqualTo(Severity.WARNING);
  }

  @Test
  void anotherCredentialMayTakeItsPlace() {
    assertThat(
            trusting(moved(steady(), "default"), CREDENTIAL + "2", "default", "create")
                .check()
                .findings())
        .isEmpty();
  }

  @Test
  void anIssuerThatIsOnlyReadLateStrandsNothing() {
    assertThat(
            unknown(trusting(steady(), CREDENTIAL, "default", "update"), CREDENTIAL, "issuer")
                .check()
                .findings())
        .isEmpty();
  }

  @Test
  void aLiteralIssuerIsANoteBesideTheReplacedCluster() {
    Case edited =
        trusting(steady(), CREDENTIAL, "default", "no-op").actions(CLUSTER, "delete", "create");

    assertThat(edited.check().alarms()).containsExactly("cluster-destroyed");
    assertThat(edited.check().only(RULE, Severity.NOTE).evidence().toString())
        .contains("shop/default");
    assertThat(unknown(edited, CREDENTIAL, "issuer").check().of(RULE)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "/subject | \"system:serviceaccount:shop:other\" | another subject",
        "/audience | [\"other\"] | another audience",
        "/parent_id | \"other\" | another identity"
      })
  void anEditShutsItsServiceAccountOutToo(String attribute, String value, String told) {
    Case edited =
        trusting(steadyWithState(), CREDENTIAL, "default", "update")
            .standing(CREDENTIAL, "/audience", "[\"api://AzureADTokenExchange\"]");
    assertThat(
            edited
                .after(CREDENTIAL, attribute, value)
                .check()
                .only(RULE, Severity.BLOCKER)
                .message())
        .contains(told);
  }

  @Test
  void soDoesADeleteWithNoSuccessor() {
    Case deleted =
        Edits.delete(trusting(steadyWithState(), CREDENTIAL, "default", "no-op"), CREDENTIAL);
    assertThat(deleted.check().only(RULE, Severity.BLOCKER).message()).endsWith("is deleted.");
    assertThat(trusting(deleted, CREDENTIAL + "2", "default", "create").check().of(RULE)).isEmpty();
  }

  @Test
  void whoSignsInFromAClusterOutsideThePlanIsNotKnown() {
    Case other =
        trusting(steady(), CREDENTIAL, "default", "no-op")
            .standing(CREDENTIAL, "/issuer", OTHER_ISSUER);
    assertThat(Edits.delete(other, CREDENTIAL).report().notUnderstood())
        .singleElement()
        .matches(it -> it.address().text().equals(CREDENTIAL));
  }
}
