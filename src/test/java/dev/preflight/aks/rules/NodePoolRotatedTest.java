package dev.preflight.aks.rules;

import static dev.preflight.aks.AksCases.GREEN;
import static dev.preflight.aks.AksCases.POOL;
import static dev.preflight.aks.AksCases.steady;
import static dev.preflight.aks.AksCases.unknown;
import static dev.preflight.aks.AksCases.withPool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import org.junit.jupiter.api.Test;

class NodePoolRotatedTest {
  private static final String RULE = "node-pool-rotated";

  @Test
  void namesTheAttributeAndTheTemporaryPool() {
    Finding finding = Case.of("aks/double-memory").check().only(RULE, Severity.WARNING);
    assertThat(finding.setting().path()).isEqualTo("vm_size");
    assertThat(Checked.text(finding))
        .contains("Standard_D4s_v5 → Standard_E4s_v5", "platformtmp", "twice");
  }

  @Test
  void aTemporaryNameAloneRotatesNothing() {
    assertThat(steady().after(POOL, "/temporary_name_for_rotation", "\"next\"").check().findings())
        .isEmpty();
  }

  @Test
  void anEmptyPoolIsANote() {
    assertThat(
            steady()
                .standing(POOL, "/node_count", "0")
                .after(POOL, "/max_pods", "40")
                .check()
                .only(RULE, Severity.NOTE)
                .severity())
        .isEqualTo(Severity.NOTE);
  }

  @Test
  void aSharedTemporaryNameIsReportedOnceAsARefusal() {
    Case edited =
        withPool(steady(), GREEN, "second", "update")
            .after(GREEN, "/max_pods", "20")
            .after(POOL, "/max_pods", "20");

    assertThat(edited.check().of(RULE, Severity.WARNING))
        .hasSize(2)
        .noneMatch(it -> it.fix().contains("its own"));
    assertThat(edited.check().only("node-change-refused", Severity.BLOCKER).fix())
        .contains("its own");
  }

  @Test
  void aSubnetIdThatIsOnlyReadLateRotatesNothing() {
    Checked checked = unknown(steady(), POOL, "vnet_subnet_id").check();

    assertThat(checked.findings()).isEmpty();
    assertThat(checked.notChecked()).isEmpty();
  }

  @Test
  void anUnknownValueIsNeitherRefusedNorPassed() {
    Checked checked =
        unknown(steady(), POOL, "vm_size")
            .after(POOL, "/temporary_name_for_rotation", "null")
            .check();

    assertThat(checked.alarms()).isEmpty();
    assertThat(checked.unchecked()).contains(RULE, "node-change-refused");
    assertThat(unknown(steady(), POOL, "node_count").check().unchecked())
        .contains("nodes-destroyed");
  }
}
