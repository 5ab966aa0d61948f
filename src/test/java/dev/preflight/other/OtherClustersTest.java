package dev.preflight.other;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Edits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OtherClustersTest {
  private static final String RULE = "cluster-destroyed";
  private static final String GKE = "google_container_cluster.main";
  private static final String SHOP = "{\"name\": \"shop\", \"label\": \"shop\"}";

  private static Case empty() {
    return Case.of("eks/upgrade-thumbprint-churn")
        .editPlan(plan -> plan.without("prior_state").putArray("resource_changes"));
  }

  @ParameterizedTest
  @CsvSource({GKE, "linode_lke_cluster.main", "oci_containerengine_cluster.main"})
  void aDeletedClusterIsABlocker(String address) {
    Finding finding =
        empty().add(address, SHOP, "null", "delete").check().only(RULE, Severity.BLOCKER);
    assertThat(finding.address().text()).isEqualTo(address);
    assertThat(finding.message()).contains("\"shop\" is deleted");
  }

  @Test
  void soIsAReplacedOne() {
    assertThat(
            empty()
                .add(GKE, SHOP, SHOP, "delete", "create")
                .check()
                .only(RULE, Severity.BLOCKER)
                .message())
        .contains("replaced by an empty one");
  }

  @Test
  void aRenameIsToldToUseAMovedBlock() {
    Case renamed =
        empty()
            .add(GKE, SHOP, "null", "delete")
            .add("google_container_cluster.shop", "null", SHOP, "create");
    assertThat(renamed.check().only(RULE, Severity.BLOCKER).fix())
        .contains("moved", "google_container_cluster.shop");
  }

  @Test
  void aClusterThatIsNewForgottenOrUpdatedIsNotLost() {
    assertThat(empty().add(GKE, "null", SHOP, "create").check().findings()).isEmpty();
    assertThat(empty().add(GKE, SHOP, "null", "forget").check().findings()).isEmpty();
    assertThat(empty().add(GKE, SHOP, SHOP, "update").check().findings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "helm_release.web, create",
    "helm_release.web, delete",
    "google_container_node_pool.web, create"
  })
  void aChangeMayGoIntoTheClusterThatStays(String address, String otherAction) {
    boolean creates = otherAction.equals("create");
    Case plan =
        empty()
            .add(
                "google_container_cluster.next",
                creates ? "null" : SHOP,
                creates ? SHOP : "null",
                otherAction)
            .add(
                address,
                "null",
                Edits.json("{'name':'web','chart':'web','cluster_name':'old'}"),
                "create");
    assertThat(plan.report().notUnderstood()).isEmpty();

    plan.add(GKE, SHOP, SHOP, "no-op");
    assertThat(plan.report().notUnderstood()).anyMatch(it -> it.address().text().equals(address));
  }

  @ParameterizedTest
  @CsvSource({"shop, 0", "lab, 2"})
  void aClusterThatIsOnlyLookedUpStaysToo(String name, int notUnderstood) {
    String lookup = Edits.json("{'name':'%s'}", name);
    Case plan =
        empty()
            .add(GKE, "null", SHOP, "create")
            .add("data.google_container_cluster.it", lookup, lookup, "read")
            .add("helm_release.web", "null", Edits.json("{'name':'web','chart':'web'}"), "create");
    assertThat(plan.report().notUnderstood()).hasSize(notUnderstood);
  }
}
