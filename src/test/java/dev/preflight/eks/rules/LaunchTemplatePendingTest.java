package dev.preflight.eks.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.fact.Fact;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class LaunchTemplatePendingTest {
  private static final String TEMPLATE =
      "module.node_group[\"custom\"].aws_launch_template.this[0]";

  private static Case rolled() {
    return Case.of("eks/user-data-forced-roll");
  }

  private static Ec2.LaunchTemplateVersion version(long number, String image) {
    return new Ec2.LaunchTemplateVersion(
        number,
        false,
        Optional.of(image),
        Optional.empty(),
        OptionalInt.empty(),
        Optional.empty(),
        List.of(),
        Optional.of(image));
  }

  @Test
  void aRollFromAnOlderVersionTakesTheOnesBetween() {
    Case plan = rolled().before(TEMPLATE, "/latest_version", "3");
    String id = plan.change(TEMPLATE).at("/before/id").asString();
    Archive.with(
        plan,
        Archive.aws()
            .put(AwsTopic.LAUNCH_TEMPLATE, id, List.of(version(1, "ami-1"), version(3, "ami-3"))));

    Finding finding =
        plan.check(new LaunchTemplatePending()).only("launch-template-pending", Severity.NOTE);

    assertThat(finding.message()).contains("version 1 to 3");
    assertThat(finding.evidence()).containsExactly("AMI ami-1 → ami-3", "user data differs");
  }

  @Test
  void anAutoScalingGroupIsJudgedByWhatItsInstancesRun() {
    String group =
        """
        {"name": "workers", "min_size": 1, "max_size": 2, "desired_capacity": 1,
         "instance_refresh": [{"strategy": "Rolling"}], "launch_template": [{"id": "lt-1", "version": "%d"}],
         "tag": [{"key": "kubernetes.io/cluster/archive", "value": "owned"}]}
        """;
    String template = "{\"id\": \"lt-1\", \"latest_version\": %d}";
    Case plan =
        Archive.going("1.32", "1.32")
            .add("aws_autoscaling_group.workers", group.formatted(4), group.formatted(5), "update")
            .add(
                "aws_launch_template.workers",
                template.formatted(4),
                template.formatted(5),
                "update");
    assertThat(plan.check(new LaunchTemplatePending()).findings()).isEmpty();

    var old =
        new Ec2.ScalingInstance(
            "i-1", "eu-west-1a", "m5.large", Optional.of("lt-1"), Optional.of("2"));
    var live = new Ec2.ScalingGroup("workers", 1, 1, 2, List.of(), List.of(old));
    Archive.with(
        plan, Archive.aws().put(AwsTopic.SCALING_GROUP, Archive.SCOPE, "workers", Fact.of(live)));

    assertThat(
            plan.check(new LaunchTemplatePending())
                .only("launch-template-pending", Severity.NOTE)
                .message())
        .contains("version 2 to 4");
  }

  @Test
  void aRollFromTheLatestVersionHidesNothing() {
    assertThat(rolled().check(new LaunchTemplatePending()).findings()).isEmpty();
  }
}
