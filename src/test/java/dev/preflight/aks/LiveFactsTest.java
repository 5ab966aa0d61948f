package dev.preflight.aks;

import static dev.preflight.aks.AksCases.CLUSTER;
import static dev.preflight.aks.AksCases.POOL;
import static dev.preflight.aks.AksCases.rolling;
import static dev.preflight.aks.AksCases.steady;
import static dev.preflight.aks.AksCases.without;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.azure.client.MockArm;
import dev.preflight.fact.Facts;
import dev.preflight.model.Model;
import dev.preflight.rules.Severity;
import dev.preflight.snapshot.Snapshot;
import dev.preflight.snapshot.StateFiles;
import dev.preflight.terraform.plan.Secrets;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From a plan's needs, through a mock of Resource Manager, to findings. */
class LiveFactsTest {
  private MockArm arm;

  @BeforeEach
  void start() throws IOException {
    arm = new MockArm();
  }

  @AfterEach
  void stop() {
    arm.close();
  }

  private Case live(Case edited) {
    Facts azure = arm.answer(edited.needs());
    return edited.withFacts(facts -> facts.merge(azure));
  }

  @Test
  void aPlanThatTouchesNoNodeAsksForNothing() {
    assertThat(steady().after(POOL, "/tags", "{\"a\": \"b\"}").needs().isEmpty()).isTrue();
  }

  @Test
  void roomInSubnetAndQuotaIsProved() {
    Checked checked = live(rolling(steady())).check();

    assertThat(checked.alarms()).isEmpty();
    assertThat(checked.unchecked()).doesNotContain("subnet-ips-exhausted", "quota-exceeded");
  }

  @Test
  void otherTenantsFillASubnet() {
    arm.subnetHolds(1000, 1019);

    assertThat(
            live(rolling(steady()))
                .check()
                .only("subnet-ips-exhausted", Severity.BLOCKER)
                .message())
        .contains("62", "19 are free");
  }

  @Test
  void aRollMayFallBackToOneSurgeNode() {
    arm.describeRegion(28, 32);
    assertThat(live(rolling(steady())).check().only("quota-exceeded", Severity.WARNING).severity())
        .isEqualTo(Severity.WARNING);

    arm.describeRegion(28, 30);
    assertThat(live(rolling(steady())).check().only("quota-exceeded", Severity.BLOCKER).severity())
        .isEqualTo(Severity.BLOCKER);
  }

  @Test
  void aRotationIntoAnotherFamilyNeedsThePoolTwiceOverThere() {
    Model model = live(steady().after(POOL, "/vm_size", "\"Standard_E4s_v5\"")).model();

    assertThat(model.quotas())
        .extracting(load -> load.name() + " " + load.demands().get(0).full())
        .containsExactly("standardESv5Family 32", "cores 16");
  }

  @Test
  void azureSuppliesWhatAPlanOfPoolsAloneLacks() {
    arm.subnetHolds(1000, 1019);
    arm.describeRegion(28, 28);
    Case edited = without(steady(), CLUSTER).after(POOL, "/orchestrator_version", "\"1.36\"");

    assertThat(live(edited).check().alarms())
        .containsExactlyInAnyOrder("version-skew", "subnet-ips-exhausted", "quota-exceeded");
  }

  @Test
  void theUpgradeProfileBeatsTheSupportPlan() {
    Case edited =
        steady()
            .standing(CLUSTER, "/support_plan", "\"AKSLongTermSupport\"")
            .after(CLUSTER, "/kubernetes_version", "\"1.37\"");

    assertThat(live(edited).check().alarms()).contains("version-skipped");
  }

  @Test
  void aSnapshotReplaysFactsAndGapsAlike(@TempDir Path folder) {
    arm.subnetHolds(1000, 1019);
    arm.refuse(MockArm.COMPUTE + "/skus", 403, "AuthorizationFailed");
    Case edited = live(rolling(steady()));
    Checked direct = edited.check();
    Path file = folder.resolve("snapshot.json");
    Snapshot.write(edited.analysis().shared().facts(), Secrets.NONE, file);

    Checked replayed =
        rolling(steady()).withFacts(none -> none.merge(StateFiles.read(List.of(file)))).check();

    assertThat(replayed).isEqualTo(direct);
    assertThat(replayed.notChecked().toString()).contains("403 AuthorizationFailed");
    assertThat(replayed.alarms()).containsExactly("subnet-ips-exhausted");
  }
}
