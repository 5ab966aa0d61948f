package dev.preflight.eks.nodegroup;

import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsScopes;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.eks.rules.Variants;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.kube.Taint;
import dev.preflight.model.Draining;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.ResourceAddress;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeGroupsTest {
  private static final String WEB = "aws_eks_node_group.web";
  private static final String TEMPLATE = "aws_launch_template.web";
  private static final String WORKERS = "aws_autoscaling_group.workers";

  private static final AwsScope WHARF = new AwsScope("123456789012", "eu-west-1");

  private static Case managed() {
    return Case.of("identity/new-association");
  }

  private static Case refresh() {
    return Case.of("new-nodes/refresh-onto-al2023");
  }

  private static NodeGroup group(Case plan) {
    return plan.model().clusters().get(0).groups().get(0);
  }

  @ParameterizedTest
  @CsvSource({
    "m6i.4xlarge,'','',110",
    "m6i.8xlarge,'','',234",
    "m6i.16xlarge,'','',250",
    "m6i.4xlarge,ami-1,'',234",
    "m6i.4xlarge,ami-1,--max-pods=58,58"
  })
  void eksCapsThePodsOfAManagedGroup(String type, String image, String userData, int pods) {
    Case plan =
        Edits.replace(managed(), WEB, "version", "release_version", "ami_type")
            .after(WEB, "/instance_types", json("['%s']", type))
            .standing(TEMPLATE, "/image_id", '"' + image + '"')
            .standing(TEMPLATE, "/user_data", '"' + userData + '"');
    assertThat(group(plan).after().orElseThrow().allocatable().orElseThrow().resources().pods())
        .isEqualTo(pods);
  }

  @Test
  void latestSendsAnUpdateInEveryApply() {
    Supplier<Case> latest = () -> managed().after(WEB, "/launch_template/0/version", "\"$Latest\"");
    assertThat(latest.get().check().only("nodes-rolled", Severity.WARNING).message())
        .contains("$Latest", "every apply");
    assertThat(
            latest
                .get()
                .standing(TEMPLATE, "/image_id", "\"ami-1\"")
                .check()
                .only("launch-template-pending", Severity.NOTE)
                .message())
        .contains("every apply");
  }

  @Test
  void aRefreshSkipsProtectedInstances() {
    Case plan = refresh().standing(WORKERS, "/protect_from_scale_in", "true");
    assertThat(group(plan).operation().kind()).isEqualTo(Operation.Kind.UNTOUCHED);
    assertThat(plan.check().only("launch-template-pending", Severity.NOTE).message())
        .contains("protect_from_scale_in");
    plan.after(
        WORKERS,
        "/instance_refresh/0/preferences",
        json("[{'scale_in_protected_instances':'Refresh'}]"));
    assertThat(group(plan).operation().kind()).isEqualTo(Operation.Kind.ROLL);
  }

  @ParameterizedTest
  @CsvSource({"'',L-1216C47A", "spot,L-34B43A08", "capacity-block,''"})
  void theMarketChoosesTheQuota(String market, String code) {
    Case plan =
        refresh()
            .after(WORKERS, "/desired_capacity", "6")
            .standing(
                "aws_launch_template.workers",
                "/instance_market_options",
                json("[{'market_type':'%s'}]", market));
    assertThat(
            plan.model().quotas().stream()
                .map(quota -> quota.name().replaceAll(".*\\(|\\)", ""))
                .collect(Collectors.joining()))
        .isEqualTo(code);
  }

  @Test
  void aForgottenGroupKeepsItsName() {
    assertThat(
            managed()
                .actions(WEB, "create", "forget")
                .check()
                .only("node-change-refused", Severity.BLOCKER)
                .evidence()
                .get(0))
        .contains("forgotten")
        .doesNotContain("deletes");
  }

  @Test
  void theRegionMayBeARootVariable() {
    Plan plan =
        Edits.create(managed(), "aws_eks_node_group.other", "{}")
            .editPlan(
                root -> {
                  root.set("variables", Case.json(json("{'region':{'value':'ap-south-1'}}")));
                  root.withObject("/configuration/provider_config/aws/expressions")
                      .set("region", Case.json(json("{'references':['var.region']}")));
                  root.withArray("/configuration/root_module/resources")
                      .add(
                          Case.json(
                              json(
                                  "{'address':'aws_eks_node_group.other','provider_config_key':'aws'}")));
                })
            .plan();
    assertThat(
            AwsScopes.of(
                    plan, plan.at(new ResourceAddress("aws_eks_node_group.other")).orElseThrow())
                .region())
        .isEqualTo("ap-south-1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"$LIFE", "${LIFE}", "`cat /run/life`", "$(cut -d, -f1 /run/life)"})
  void aLabelOrTaintThatTheShellComputesIsNotTakenForEmpty(String computed) {
    String script =
        "\"/etc/eks/bootstrap.sh wharf --node-labels=life=%1$s,tier=web --register-with-taints=life=%1$s:NoSchedule\""
            .formatted(computed);
    Case plan =
        refresh()
            .standing("aws_launch_template.workers", "/user_data", script)
            .editState("cluster.json", list -> list.put("kind", "List").put("apiVersion", "v1"))
            .addObject(
                json(
                    "{'apiVersion':'v1','kind':'Node','metadata':{'name':'a','labels':{'life':'spot','tier':'web'}}}"));
    NodeGroup group = group(plan);
    assertThat(group.liveNodes()).hasSize(1);
    assertThat(group.after().orElseThrow().registration().labels())
        .isEqualTo(Map.of("tier", "web"));
    assertThat(group.after().orElseThrow().registration().taints()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0", "3"})
  void aGroupThatGrowsWhileItRollsNeedsQuotaForAllItsNewNodes(int before) {
    Facts quota =
        Facts.builder()
            .put(AwsTopic.VCPU_QUOTA, WHARF, "L-1216C47A", Fact.of(new Ec2.VcpuQuota(20, 6)))
            .build();
    Case plan =
        refresh()
            .standing(WORKERS, "/min_size", "0")
            .before(WORKERS, "/desired_capacity", String.valueOf(before))
            .after(WORKERS, "/desired_capacity", "40")
            .after(WORKERS, "/max_size", "40")
            .withFacts(facts -> facts.merge(quota));
    assertThat(Checked.text(plan.check().only("quota-exceeded", Severity.BLOCKER)))
        .contains("from " + before + " to 40");
  }

  @ParameterizedTest
  @CsvSource({"drain,NOT_DRAINED", "another,UNPROMISED"})
  void aLifecycleHookThatIsDeletedFirstDrainsNothing(String live, Draining.PdbHandling handling) {
    Facts hooks =
        Facts.builder()
            .put(
                AwsTopic.LIFECYCLE_HOOKS,
                WHARF,
                "wharf-workers",
                Fact.of(List.of(new Ec2.LifecycleHook(live, true, 300))))
            .build();
    Case plan =
        Edits.delete(refresh(), WORKERS)
            .add(
                "aws_autoscaling_lifecycle_hook.drain",
                json("{'name':'drain','autoscaling_group_name':'wharf-workers'}"),
                "null",
                "delete")
            .withFacts(facts -> facts.merge(hooks));
    assertThat(((Operation.Remove) group(plan).operation()).draining().pdbs()).isEqualTo(handling);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ubuntu-eks/k8s_1.29/images/hvm-ssd/ubuntu-jammy-22.04-amd64-server-20250626",
        "/aws/service/canonical/ubuntu/eks-pro/22.04/1.29/stable/current/amd64/hvm/ebs-gp2/ami-id"
      })
  void anUbuntuAmiTellsItsVersion(String name) {
    Case plan =
        Edits.standing(
                refresh(),
                name.startsWith("/") ? "data.aws_ssm_parameter.ubuntu" : "data.aws_ami.ubuntu",
                json("{'name':'%s','id':'ami-1','value':'ami-1'}", name))
            .after("aws_launch_template.workers", "/image_id", "\"ami-1\"");
    assertThat(group(plan).versionAfter()).contains(new KubeVersion(1, 29));
  }

  private static String encoded(String userData) {
    return '"'
        + Base64.getEncoder().encodeToString(userData.getBytes(StandardCharsets.UTF_8))
        + '"';
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {cluster: {name: wharf}}",
        "[settings.kubernetes]\ncluster-name = 'wharf'",
        "<powershell>& Start-EKSBootstrap.ps1 -EKSClusterName 'wharf'</powershell>",
        "/etc/eks/bootstrap.sh --use-max-pods false $CLUSTER"
      })
  void userDataAloneMakesAnAutoScalingGroupANodeGroup(String userData) {
    Case plan =
        refresh()
            .standing(WORKERS, "/tag", "[]")
            .standing("aws_launch_template.workers", "/user_data", encoded(userData));
    assertThat(plan.model().clusters())
        .singleElement()
        .satisfies(it -> assertThat(it.groups()).hasSize(1));
  }

  @Test
  void aNodeConfigMayRegisterTaints() {
    String config =
        "kind: NodeConfig\nspec: {kubelet: {config: {registerWithTaints: [{key: gpu, effect: NoSchedule}]}}}";
    Case plan = refresh().after("aws_launch_template.workers", "/user_data", encoded(config));
    assertThat(group(plan).after().orElseThrow().registration().taints())
        .containsExactly(new Taint("gpu", "", Taint.NO_SCHEDULE));
  }

  @ParameterizedTest
  @CsvSource({"1,0", "2,1"})
  void aRollTakesOnlyTheTemplateVersionThatTheGroupNames(String version, int taints) {
    Case plan =
        Edits.unknown(managed(), TEMPLATE, "latest_version")
            .after(TEMPLATE, "/user_data", encoded("--register-with-taints=gpu:NoSchedule"))
            .after(WEB, "/release_version", "\"1.33.5-20251203\"")
            .after(WEB, "/launch_template/0/version", '"' + version + '"');
    assertThat(group(plan).operation().kind()).isEqualTo(Operation.Kind.ROLL);
    assertThat(group(plan).after().orElseThrow().registration().taints()).hasSize(taints);
  }

  @ParameterizedTest
  @CsvSource({"$Latest, true", "1, false"})
  void aFurtherInstanceIsOfTheTemplateThatItsGroupNamesThoughNoneIsRefreshed(
      String version, boolean larger) {
    String group = "aws_autoscaling_group.workers";
    String template = "{'id':'lt-1','instance_type':'%s','latest_version':%s}";
    Case plan =
        Variants.unchanged("in-use/claim-replaced")
            .add(
                "aws_launch_template.workers",
                Edits.json(template, "m5.large", 1),
                Edits.json(template, "m5.4xlarge", 2),
                "update");
    Edits.standing(
        plan,
        group,
        Edits.json(
            "{'name':'workers','max_size':3,'tag':[{'key':'kubernetes.io/cluster/shop','value':'owned'}],'launch_template':[{'id':'lt-1','version':'%s'}]}",
            version));
    NodeShape after =
        plan.model().clusters().get(0).groups().stream()
            .filter(it -> it.address().text().equals(group))
            .findFirst()
            .orElseThrow()
            .after()
            .orElseThrow();
    assertThat(after.instanceTypes()).doesNotContain("m5.4xlarge");
    assertThat(after.allocatable().orElseThrow().resources().cpuMillis() > 15_000)
        .isEqualTo(larger);
  }
}
