package dev.preflight.eks.survey;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.cli.Catalogue;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.platform.Readiness;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SelfManagedBacklogTest {
  private static final String RULE = "launch-template-pending";
  private static final String TEMPLATE = "lt-1";

  /** The demo, with the nodes of "custom" started by an Auto Scaling group of the user's own. */
  private static Facts cluster() {
    return Case.of("demo")
        .editEach(
            "Node",
            node -> {
              if (node.at("/metadata/labels/eks.amazonaws.com~1nodegroup")
                  .asString()
                  .equals("custom")) {
                node.withObject("/metadata/labels").remove("eks.amazonaws.com/nodegroup");
                node.withObject("/spec").put("providerID", "aws:///ap-northeast-2a/i-own");
              }
            })
        .analysis()
        .shared()
        .facts();
  }

  private static Checked ready(Facts facts) {
    Readiness readiness = new Readiness(Catalogue.PLATFORMS, ClusterFacts.states(facts).get(0));
    return Checked.by(
        readiness
            .steps(facts, Optional.empty(), List.of(), Instant.EPOCH)
            .get(0)
            .analysis()
            .apply(facts)
            .checks());
  }

  private static Checked running(String version) {
    Ec2.ScalingInstance instance =
        new Ec2.ScalingInstance(
            "i-own", "a", "m5.large", Optional.of(TEMPLATE), Optional.of(version));
    Ec2.ScalingGroup group = new Ec2.ScalingGroup("own", 1, 1, 1, List.of(), List.of(instance));
    List<Ec2.LaunchTemplateVersion> versions =
        Stream.of(1, 2)
            .map(
                it ->
                    new Ec2.LaunchTemplateVersion(
                        it,
                        false,
                        Optional.of("ami-" + it),
                        Optional.empty(),
                        OptionalInt.empty(),
                        Optional.empty(),
                        List.of(),
                        Optional.empty()))
            .toList();
    return ready(
        cluster()
            .merge(
                Facts.builder()
                    .put(
                        AwsTopic.TAGGED_SCALING_GROUPS,
                        new AwsScope("", "ap-northeast-2"),
                        "retail",
                        Fact.of(List.of(group)))
                    .put(AwsTopic.LAUNCH_TEMPLATE, TEMPLATE, versions)
                    .build()));
  }

  @Test
  void aNodeBehindItsTemplateIsANote() {
    assertThat(Checked.text(running("1").only(RULE, Severity.NOTE)))
        .contains("version 1 to 2", "ami-1 → ami-2");
    assertThat(running("2").of(RULE)).isEmpty();
    assertThat(running("2").unchecked()).doesNotContain(RULE);
  }

  @Test
  void withoutAwsItIsNotChecked() {
    assertThat(ready(cluster()).unchecked()).contains(RULE);
  }
}
