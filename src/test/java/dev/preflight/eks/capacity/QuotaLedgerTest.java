package dev.preflight.eks.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.rules.capacity.QuotaExceeded;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotaLedgerTest {
  private static final AwsScope SCOPE = new AwsScope("123456789012", "ap-northeast-2");

  /** The demo's surge is 6 nodes of 20 GiB. */
  private static Checked withGibLeft(long left) {
    Facts aws =
        Facts.builder()
            .put(
                AwsTopic.STORAGE_QUOTA,
                SCOPE,
                "gp3",
                Fact.of(new Ec2.StorageQuota(51_200, 51_200 - left)))
            .build();
    return Case.of("demo").withFacts(facts -> facts.merge(aws)).check(new QuotaExceeded());
  }

  @Test
  void theSurgesDisksMayNotFit() {
    Finding finding = withGibLeft(119).only("quota-exceeded", Severity.WARNING);
    assertThat(Checked.text(finding)).contains("120 GiB", "gp3 storage", "6 extra nodes × 20 GiB");
  }

  @Test
  void disksThatJustFitAreSilent() {
    assertThat(withGibLeft(120).findings()).isEmpty();
  }

  /** From 3 nodes to 5 with no instance refresh, as the template goes from 2 vCPUs to 16. */
  @ParameterizedTest
  @CsvSource({"$Latest, 1", "1, 0"})
  void addedInstancesAreOfTheTemplateVersionThatTheGroupNames(String version, int blockers) {
    String group = "aws_autoscaling_group.workers";
    String template = "aws_launch_template.workers";
    Facts aws =
        Facts.builder()
            .put(
                AwsTopic.VCPU_QUOTA,
                new AwsScope("123456789012", "eu-west-1"),
                "L-1216C47A",
                Fact.of(new Ec2.VcpuQuota(37, 6)))
            .build();
    Case plan =
        Edits.keep(Case.of("new-nodes/refresh-onto-al2023"), group)
            .standing(group, "/instance_refresh", "[]")
            .standing(group, "/launch_template/0/version", '"' + version + '"')
            .after(group, "/desired_capacity", "5")
            .after(template, "/instance_type", "\"m5.4xlarge\"")
            .withFacts(facts -> facts.merge(aws));

    assertThat(plan.check(new QuotaExceeded()).of("quota-exceeded", Severity.BLOCKER))
        .hasSize(blockers)
        .allSatisfy(it -> assertThat(Checked.text(it)).contains("2 × 16 vCPUs = 32"));
  }
}
