package dev.preflight.report.render;

import static dev.preflight.aks.AksCases.POOL;
import static dev.preflight.testing.Edits.json;

import dev.preflight.aks.AksCases;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.aws.Eks;
import dev.preflight.cli.Catalogue;
import dev.preflight.eks.rules.Archive;
import dev.preflight.eks.rules.Variants;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.platform.Arrival;
import dev.preflight.platform.PlanAnalysis;
import dev.preflight.platform.Readiness;
import dev.preflight.report.Report;
import dev.preflight.snapshot.StateFiles;
import dev.preflight.testing.Case;
import dev.preflight.testing.Edits;
import dev.preflight.testing.Reports;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Runs that set off the rules which no fixture sets off as it stands. */
final class RuleExamples {
  private static final String CLUSTER = "aws_eks_cluster.main";
  private static final String ROLL = "drain/roll-healthy";

  private RuleExamples() {}

  static Stream<Report> all() {
    return Stream.concat(plans().map(it -> it.report(Set.of())), Stream.of(verified(), ready()));
  }

  private static Case shop() {
    return Variants.unchanged("in-use/claim-replaced");
  }

  private static Stream<Case> plans() {
    return Stream.of(
        Variants.unchanged("incidents/auth-mode-api-strands-self-managed-nodes")
            .after(CLUSTER, "/access_config/0/authentication_mode", "\"CONFIG_MAP\""),
        Edits.create(
            shop(),
            "aws_eks_addon.ebs",
            json("{'cluster_name':'shop','addon_name':'aws-ebs-csi-driver'}")),
        shop()
            .add(
                "aws_eks_addon.dns",
                json("{'cluster_name':'shop','addon_name':'coredns'}"),
                "null",
                "delete"),
        Edits.delete(shop(), "aws_launch_template.web"),
        Edits.create(
            shop(), "kubernetes_namespace_v1.payments", json("{'metadata':[{'name':'payments'}]}")),
        shop().after(CLUSTER, "/version", "\"1.35\""),
        shop().after(CLUSTER, "/version", "\"1.31\""),
        shop().after("aws_eks_node_group.web", "/version", "\"1.34\""),
        shop()
            .after(
                "aws_eks_node_group.web",
                "/taint",
                json("[{'key':'team','value':'ml','effect':'NO_EXECUTE'}]")),
        Edits.delete(
            Variants.unchanged("eks/upgrade-thumbprint-churn"),
            "aws_iam_openid_connect_provider.eks"),
        Variants.unchanged("estate/ami-alias-bumped")
            .after("kubernetes_deployment_v1.orders", "/spec/0/replicas", "\"1\""),
        AksCases.rolling(AksCases.steady())
            .after(
                POOL,
                "/upgrade_settings",
                json("[{'max_surge':'1','node_soak_duration_in_minutes':30}]")),
        AksCases.steady().after(AksCases.CLUSTER, "/automatic_upgrade_channel", "\"stable\""),
        AksCases.steady()
            .standing(
                AksCases.CLUSTER,
                AksCases.NETWORK + "load_balancer_profile",
                json("[{'managed_outbound_ip_count':1,'outbound_ports_allocated':8000}]"))
            .after(POOL, "/node_count", "6"),
        credentialMoved(),
        rangeOfServices(),
        Case.of("demo")
            .withFacts(
                any -> StateFiles.read(List.of(Path.of("fixtures", ROLL, "state/cluster.json")))),
        roll(
            "Namespace",
            it ->
                it.withObject("/metadata/labels")
                    .put("pod-security.kubernetes.io/enforce", "restricted")),
        roll(
            "Pod",
            it ->
                it.withArray("/spec/volumes")
                    .addObject()
                    .put("name", "cache")
                    .putObject("emptyDir")),
        roll(
            "Pod",
            it -> {
              it.withObject("/spec").put("terminationGracePeriodSeconds", 1200);
              it.withObject("/spec/containers/0/lifecycle/preStop/sleep").put("seconds", 1000);
            }),
        quotaUsedUp(),
        templateAhead(),
        Archive.with(
            Archive.going("1.31", "1.32"),
            Archive.knowing(
                AwsTopic.INSIGHTS,
                List.of(
                    new Eks.Insight(
                        "Kubelet version skew",
                        "UPGRADE_READINESS",
                        Optional.of("1.32"),
                        "ERROR",
                        "A node is too old.",
                        Optional.of(Instant.parse("2026-12-22T03:00:00Z")),
                        "Upgrade it.",
                        List.of(),
                        List.of())))));
  }

  private static Case roll(String kind, Consumer<ObjectNode> edit) {
    return Case.of(ROLL)
        .editEach(
            kind,
            it -> {
              if (it.toString().contains("\"max-1\"")) {
                edit.accept(it);
              }
            });
  }

  private static Case credentialMoved() {
    Case aks = AksCases.steadyWithState();
    String address = "azurerm_federated_identity_credential.shop";
    return Edits.standing(
            aks,
            address,
            json(
                "{'parent_id':'identity','issuer':%s,'subject':'system:serviceaccount:shop:default'}",
                aks.change(AksCases.CLUSTER).at("/before/oidc_issuer_url")))
        .after(address, "/issuer", "\"https://koreacentral.oic.prod-aks.azure.com/a/b/\"");
  }

  private static Case rangeOfServices() {
    Case shop = shop();
    Edits.create(
        shop,
        "aws_subnet.more",
        json("{'cidr_block':'172.20.16.0/20','vpc_id':'%s'}", Edits.id(shop, "aws_vpc.main")));
    Edits.create(
        shop,
        "aws_eks_node_group.more",
        json(
            "{'cluster_name':'shop','node_group_name':'more','scaling_config':[{'desired_size':1,'min_size':1,'max_size':1}],'subnet_ids':['aws_subnet.more']}"));
    return shop;
  }

  private static Case quotaUsedUp() {
    Case roll = Case.of(ROLL);
    Facts.Builder aws = Facts.builder();
    for (Query query : roll.needs().from(AwsTopic.AWS)) {
      query
          .names(AwsTopic.VCPU_QUOTA)
          .forEach(
              code ->
                  aws.put(
                      AwsTopic.VCPU_QUOTA,
                      query.scope(),
                      code,
                      Fact.of(new Ec2.VcpuQuota(32, 30))));
    }
    return Variants.withAws(roll, aws);
  }

  private static Case templateAhead() {
    String template = "module.node_group[\"custom\"].aws_launch_template.this[0]";
    Case plan = Case.of("eks/user-data-forced-roll").before(template, "/latest_version", "3");
    List<Ec2.LaunchTemplateVersion> versions =
        Stream.of(1, 3)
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
    return Archive.with(
        plan, Facts.builder().put(AwsTopic.LAUNCH_TEMPLATE, Edits.id(plan, template), versions));
  }

  private static Report verified() {
    Case before = Case.of("demo");
    Case stuck =
        Case.of("demo")
            .editEach(
                "Node",
                it ->
                    it.withObject("/spec").put("unschedulable", it.toString().contains("blue-mng")))
            .editEach(
                "Deployment",
                it ->
                    it.withObject("/spec")
                        .put(
                            "replicas",
                            it.at("/spec/replicas").asInt()
                                + (it.at("/metadata/name").asString().equals("ui") ? 1 : 0)));
    return report(
        new Arrival(
                Catalogue.PLATFORMS, before.plan(), Optional.of(before.analysis().shared().facts()))
            .analysis(stuck.analysis().shared().facts()));
  }

  private static Report ready() {
    Facts facts =
        Case.of("estate/ami-alias-bumped")
            .editEach(
                "Deployment",
                it ->
                    it.setAll(
                        (ObjectNode)
                            Case.json(
                                it.toString()
                                    .replace("ingress-nginx:1", "ingress-nginx/controller:v1"))))
            .analysis()
            .shared()
            .facts();
    Readiness readiness = new Readiness(Catalogue.PLATFORMS, ClusterFacts.states(facts).get(0));
    return report(
        readiness
            .steps(facts, Optional.of("1.35"), List.of(), Instant.parse("2026-12-30T00:00:00Z"))
            .get(0)
            .analysis()
            .apply(facts));
  }

  private static Report report(PlanAnalysis analysis) {
    return Reports.of(analysis, Path.of("fixtures"), Set.of()).alone();
  }
}
