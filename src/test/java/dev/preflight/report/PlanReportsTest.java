package dev.preflight.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.plan.Secrets;
import dev.preflight.report.render.Format;
import dev.preflight.report.render.Terminal;
import dev.preflight.testing.Case;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PlanReportsTest {
  @Test
  void aControlPlaneShortageDoesNotStopAPoolAtTheSameAddress() {
    Report report =
        withKarpenterPool()
            .editState(
                "subnets.json",
                list ->
                    list.path("Subnets")
                        .forEach(subnet -> subnet.withObject("").put("AvailableIpAddressCount", 1)))
            .report();

    assertThat(report.findings())
        .anyMatch(it -> it.finding().message().startsWith("Upgrading the control plane"));
    assertThat(stuck(report, "NodePool spot")).isEmpty();
    assertThat(stuck(report, "initial")).singleElement().asString().contains("Rolling \"initial\"");
  }

  @ParameterizedTest
  @EnumSource
  void aSecretIsMaskedWhereverItIsCopied(Format format) {
    String secret = "subnet-7a5f1f368f3406653";
    Case demo = Case.of("demo");
    assertThat(format.render(demo.report(), Terminal.PLAIN)).contains(secret);

    demo.add("terraform_data.token", "null", "{\"input\": \"" + secret + "\"}", "create")
        .change("terraform_data.token")
        .putObject("after_sensitive")
        .put("input", true);

    assertThat(format.render(demo.report(), Terminal.PLAIN))
        .doesNotContain(secret)
        .contains(Secrets.MASK);
  }

  private static List<String> stuck(Report report, String name) {
    GroupSummary group =
        report.plans().get(0).clusters().get(0).groups().stream()
            .filter(it -> it.name().equals(name))
            .findFirst()
            .orElseThrow();
    return group.timeline().orElseThrow().steps().stream()
        .flatMap(step -> step.stuck().stream())
        .toList();
  }

  private static Case withKarpenterPool() {
    return Case.of("demo")
        .editEach(
            "Node",
            node -> {
              if (node.at("/metadata/labels/eks.amazonaws.com~1nodegroup")
                  .asString()
                  .equals("custom")) {
                node.withObject("/metadata/labels")
                    .put("karpenter.sh/nodepool", "spot")
                    .remove("eks.amazonaws.com/nodegroup");
              }
            })
        .addObject(
            """
            {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "spot"},
             "spec": {"template": {"spec": {"nodeClassRef":
               {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}}}}}""")
        .addObject(
            """
            {"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": "default"},
             "spec": {"amiSelectorTerms": [{"alias": "al2023@latest"}]}}""");
  }
}
