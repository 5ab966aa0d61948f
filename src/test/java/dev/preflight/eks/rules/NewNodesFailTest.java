package dev.preflight.eks.rules;

import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.model.change.Change;
import dev.preflight.report.GroupSummary;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class NewNodesFailTest {
  private static final String RULE = "new-nodes-fail";
  private static final String WEB = "aws_eks_node_group.web";
  private static final String TEMPLATE = "aws_launch_template.web";
  private static final String KEY = "aws_kms_key.root_volumes";
  private static final String WORKERS = "aws_autoscaling_group.workers";
  private static final String WORKERS_TEMPLATE = "aws_launch_template.workers";
  private static final String ROLE =
      "arn:aws:iam::123456789012:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling";
  private static final String SUBNET_A = "subnet-7a93765d2167a42af";
  private static final String CONFIG =
      "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster:\n    name: wharf\n    apiServerEndpoint: https://x\n    certificateAuthority: eA==\n    cidr: 10.100.0.0/16\n";
  private static final String TOML =
      "[settings.kubernetes]\ncluster-name = \"wharf\"\napi-server = \"https://x\"\ncluster-certificate = \"eA==\"\n";
  private static final String SCRIPT = "#!/bin/bash\n/etc/eks/bootstrap.sh wharf --token CANARY\n";

  /** A managed group that rolls onto a sound template. */
  private static Case managed() {
    Case plan = Case.of("new-nodes/disk-key-closed");
    plan.change(TEMPLATE).withObjectProperty("after_unknown").remove("block_device_mappings");
    return plan.after(TEMPLATE, "/block_device_mappings", "[]");
  }

  private static Case refresh(String ami, String userData) {
    return Edits.standing(
            Case.of("new-nodes/refresh-onto-al2023"),
            "data.aws_ami.next",
            json("{'id':'ami-1','name':'%s'}", ami))
        .after(WORKERS_TEMPLATE, "/image_id", "\"ami-1\"")
        .after(WORKERS_TEMPLATE, "/user_data", encoded(userData.getBytes(StandardCharsets.UTF_8)));
  }

  private static String encoded(byte[] bytes) {
    return '"' + Base64.getEncoder().encodeToString(bytes) + '"';
  }

  private static String mime(String type, String body) {
    return "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n\n--B\nContent-Type: "
        + type
        + "\n\n"
        + body
        + "\n--B--\n";
  }

  private static String says(Case plan, Severity severity) {
    return Checked.text(plan.check().only(RULE, severity));
  }

  private static void isSound(Case plan) {
    Checked checked = plan.check();
    assertThat(checked.of(RULE)).isEmpty();
    assertThat(checked.unchecked()).doesNotContain(RULE);
  }

  private static Case withKubelet(String settings) {
    Case plan =
        Variants.unchanged("in-use/claim-replaced")
            .after(TEMPLATE, "/latest_version", "2")
            .actions(WEB, "update");
    plan.change(WEB).withObject("/after/launch_template/0").put("version", "2");
    return plan.after(
        TEMPLATE,
        "/user_data",
        encoded(
            mime("application/node.eks.aws", "kind: NodeConfig\nspec:\n  kubelet: " + settings)
                .getBytes(StandardCharsets.UTF_8)));
  }

  @Test
  void aKubeletExitsOnAFlagThatItsVersionHasDropped() {
    assertThat(
            says(withKubelet("{flags: [--keep-terminated-pod-volumes=false]}"), Severity.BLOCKER))
        .contains("--keep-terminated-pod-volumes");
    isSound(
        withKubelet(
            "{flags: [--pod-infra-container-image=pause, --container-runtime-endpoint=x]}"));
  }

  @Test
  void bootstrapsOwnFlagsAreNotTheKubelets() {
    String al2 = "amazon-eks-node-1.32-v20251103";
    String call = "#!/bin/bash\n/etc/eks/bootstrap.sh wharf ";
    isSound(refresh(al2, call + "--container-runtime containerd --kubelet-extra-args '--v=2'"));
    assertThat(
            says(
                refresh(al2, call + "--kubelet-extra-args '--container-runtime=remote'"),
                Severity.BLOCKER))
        .contains("exits on --container-runtime");
  }

  @Test
  void maxPodsHasToFitTheCni() {
    isSound(withKubelet("{config: {maxPods: 29}}"));
    assertThat(says(withKubelet("{config: {maxPods: 30}}"), Severity.WARNING)).contains("29 pods");
  }

  @Test
  void theRehearsalTakesALowerMaxPods() {
    assertThat(withKubelet("{config: {maxPods: 20}}").check().of("pod-unschedulable")).isEmpty();
    assertThat(
            Checked.text(
                withKubelet("{config: {maxPods: 2}}")
                    .check()
                    .only("pod-unschedulable", Severity.BLOCKER)))
        .contains("Too many pods");
  }

  private static Case adding(String fields) {
    Case plan = Variants.unchanged("in-use/claim-replaced");
    String group =
        "{'cluster_name':'shop','node_group_name':'more','ami_type':'AL2023_x86_64_STANDARD','scaling_config':[{'desired_size':1,'min_size':1,'max_size':1}],%s}";
    return Variants.create(plan, "aws_eks_node_group.more", group.formatted(fields));
  }

  @Test
  void aNewGroupNeedsADiskForItsAmiAndTheClustersVpc() {
    isSound(adding("'disk_size':20"));
    assertThat(says(adding("'disk_size':19"), Severity.BLOCKER)).contains("raise disk_size");
    assertThat(
            says(
                Variants.existing(
                    adding("'subnet_ids':['subnet-0e']"),
                    "aws_subnet.other",
                    "{'id':'subnet-0e','vpc_id':'vpc-0e'}"),
                Severity.BLOCKER))
        .contains("another VPC");
  }

  @Test
  void theClustersRoleDoesNotServeNodes() {
    Case plan = adding("'disk_size':20");
    plan.after(
        "aws_eks_node_group.more",
        "/node_role_arn",
        plan.change("aws_iam_role.cluster").at("/before/arn").toString());
    assertThat(plan.check().of("node-role-broken"))
        .anyMatch(
            it -> it.severity() == Severity.BLOCKER && it.message().contains("ec2.amazonaws.com"));
  }

  @Test
  void aNewGroupsOwnSecurityGroupHasToLetItJoin() {
    Case plan = adding("'launch_template':[{'id':'lt-0e','version':'1'}]");
    Variants.existing(plan, "aws_security_group.more", "{'id':'sg-0e','ingress':[],'egress':[]}");
    Variants.existing(
        plan,
        "aws_launch_template.more",
        "{'id':'lt-0e','latest_version':1,'vpc_security_group_ids':['sg-0e']}");
    assertThat(plan.check().onlyAlarm("network-path-cut", Severity.BLOCKER).message())
        .contains("new nodes of \"more\"", "API server");
    JsonNode own =
        plan.change("aws_eks_cluster.main").at("/before/vpc_config/0/cluster_security_group_id");
    assertThat(
            plan.standing(
                    "aws_launch_template.more",
                    "/vpc_security_group_ids",
                    "[\"sg-0e\"," + own + "]")
                .check()
                .alarms())
        .isEmpty();
  }

  static Stream<Arguments> ownUserData() {
    String al2023 = "amazon-eks-node-al2023-x86_64-standard-1.32-v20251103";
    String al2 = "amazon-eks-node-1.32-v20251103";
    String bottlerocket = "bottlerocket-aws-k8s-1.32-x86_64-v1.50.0-abc";
    String type = "application/node.eks.aws";
    return Stream.of(
        Arguments.of(al2023, CONFIG, null, ""),
        Arguments.of(
            al2023,
            mime(type, "# was /etc/eks/bootstrap.sh\n" + CONFIG).replace("\n", "\r\n"),
            null,
            ""),
        Arguments.of(al2023, "#!/bin/bash\nnodeadm init -c file:///etc/node.yaml", null, ""),
        Arguments.of(al2023, SCRIPT, Severity.BLOCKER, "bootstrap.sh"),
        Arguments.of("acme-al2023-7", SCRIPT, Severity.WARNING, "bootstrap.sh"),
        Arguments.of(
            al2023,
            mime("text/x-shellscript", CONFIG),
            Severity.BLOCKER,
            "none that nodeadm reads"),
        Arguments.of(
            al2023, mime(type, CONFIG.replace("cidr", "range")), Severity.BLOCKER, "lacks cidr"),
        Arguments.of(al2023, mime(type, "spec: [CANARY"), Severity.BLOCKER, "not valid YAML"),
        Arguments.of(
            al2023, CONFIG.replace("wharf", "CANARY"), Severity.BLOCKER, "another cluster"),
        Arguments.of(
            al2023,
            CONFIG + "  kubelet:\n    flags: [\"--node-labels=node-role.kubernetes.io/web=\"]",
            Severity.BLOCKER,
            "node-role.kubernetes.io/web"),
        Arguments.of(al2023, "", Severity.BLOCKER, "no user_data"),
        Arguments.of("acme-7", "", Severity.WARNING, "no user_data"),
        Arguments.of(
            al2,
            SCRIPT
                + "--node-labels=node.kubernetes.io/lifecycle=spot,topology.kubernetes.io/zone=a",
            null,
            ""),
        Arguments.of(al2, CONFIG, Severity.BLOCKER, "does not call"),
        Arguments.of(al2, "#!/bin/bash\ncurl https://x | bash", Severity.WARNING, "does not call"),
        Arguments.of(bottlerocket, TOML, null, ""),
        Arguments.of(bottlerocket, SCRIPT, Severity.BLOCKER, "not TOML"),
        Arguments.of(
            bottlerocket,
            TOML.replace("api-server", "server"),
            Severity.BLOCKER,
            "lacks api-server"),
        Arguments.of(
            bottlerocket,
            TOML + "[settings.kubernetes.node-labels]\n\"k8s.io/team\" = \"a\"",
            Severity.BLOCKER,
            "k8s.io/team"));
  }

  @ParameterizedTest
  @MethodSource
  void ownUserData(String ami, String userData, @Nullable Severity severity, String mention) {
    if (severity == null) {
      isSound(refresh(ami, userData));
    } else {
      assertThat(says(refresh(ami, userData), severity))
          .contains(mention, "outage of the whole group")
          .doesNotContain("CANARY");
    }
  }

  @Test
  void aGroupWhoseNodesFailIsNotShownRolling() {
    GroupSummary group =
        Case.of("new-nodes/refresh-onto-al2023")
            .report()
            .plans()
            .get(0)
            .clusters()
            .get(0)
            .groups()
            .get(0);
    assertThat(group.kind()).isEqualTo(GroupSummary.Kind.REFUSED);
  }

  @Test
  void withoutARefreshOnlyTheNextNodeFails() {
    Case plan =
        Case.of("new-nodes/refresh-onto-al2023").standing(WORKERS, "/instance_refresh", "[]");
    assertThat(says(plan, Severity.WARNING)).contains("next scale-out");
  }

  @Test
  void aGroupThatKeepsItsTemplateVersionIsSpared() {
    isSound(Edits.keep(Case.of("new-nodes/refresh-onto-al2023"), WORKERS));
  }

  @Test
  void eksMergesOnlyPlainMime() throws IOException {
    byte[] document =
        mime("text/x-shellscript", "#!/bin/bash\necho CANARY").getBytes(StandardCharsets.UTF_8);
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(zipped)) {
      out.write(document);
    }
    isSound(managed().after(TEMPLATE, "/user_data", encoded(document)));
    assertThat(
            says(
                managed().after(TEMPLATE, "/user_data", encoded(zipped.toByteArray())),
                Severity.BLOCKER))
        .contains("gzipped", "NodeCreationFailure");
    String plain = encoded("#!/bin/bash\necho".getBytes(StandardCharsets.UTF_8));
    assertThat(says(managed().after(TEMPLATE, "/user_data", plain), Severity.BLOCKER))
        .contains("MIME");
    isSound(managed().standing(TEMPLATE, "/user_data", plain));
  }

  @Test
  void runningNodesProveNothingOfAVersionThatTheyDoNotRun() {
    Case plan =
        managed()
            .standing(TEMPLATE, "/user_data", encoded(SCRIPT.getBytes(StandardCharsets.UTF_8)))
            .before(TEMPLATE, "/latest_version", "2");
    assertThat(says(plan, Severity.BLOCKER)).contains("MIME");
  }

  @Test
  void aGroupThatIsDeletedFirstNamesItsWorkloads() {
    Case plan =
        Edits.replace(Case.of("identity/new-association"), WEB)
            .after(WEB, "/labels", json("{'k8s.io/team':'a'}"));
    assertThat(plan.check().only(RULE, Severity.BLOCKER).workloads())
        .map(Object::toString)
        .contains("store/Deployment/orders");
  }

  @Test
  void unknownUserDataIsNotPassed() {
    assertThat(Edits.unknown(managed(), TEMPLATE, "user_data").check().unchecked()).contains(RULE);
  }

  @Test
  void aReservedLabelIsMetByTheNextRoll() {
    String labels = json("{'node-role.kubernetes.io/web':''}");
    assertThat(says(managed().standing(WEB, "/labels", labels), Severity.BLOCKER))
        .contains("node-role.kubernetes.io/web");
    assertThat(
            says(
                Edits.keep(managed(), WEB, TEMPLATE).after(WEB, "/labels", labels),
                Severity.WARNING))
        .contains("next scale-out");
    isSound(Edits.keep(managed().standing(WEB, "/labels", labels), WEB));
  }

  private static String keyPolicy(String principal, String action) {
    return '"'
        + json(
                "{'Statement':[{'Effect':'Allow','Principal':{'AWS':'%s'},'Action':'%s','Resource':'*'}]}",
                principal, action)
            .replace("\"", "\\\"")
        + '"';
  }

  @Test
  void theDiskKeyMustAdmitAutoScaling() {
    Supplier<Case> closed = () -> Case.of("new-nodes/disk-key-closed");
    assertThat(says(closed.get(), Severity.BLOCKER)).contains("AWSServiceRoleForAutoScaling");
    assertThat(
            says(
                closed
                    .get()
                    .after(KEY, "/policy", keyPolicy("arn:aws:iam::123456789012:root", "kms:*")),
                Severity.BLOCKER))
        .contains(KEY);
    assertThat(
            says(
                closed.get().after(KEY, "/policy", keyPolicy(ROLE, "kms:Decrypt")),
                Severity.BLOCKER))
        .contains("kms:CreateGrant");
    isSound(closed.get().after(KEY, "/policy", keyPolicy(ROLE, "kms:*")));
    isSound(
        Edits.create(
            closed.get(),
            "aws_kms_grant.nodes",
            json("{'grantee_principal':'%s'}", ROLE),
            "key_id"));
  }

  @ParameterizedTest
  @CsvSource({"eu-west-1, 1", "us-east-2, 0"})
  void encryptionByDefaultHoldsInItsOwnRegion(String region, int blockers) {
    Case plan = managed();
    Edits.create(
        plan,
        "aws_kms_key.disks",
        json("{'arn':'k-1','policy':%s}", keyPolicy(ROLE, "kms:Describe*")));
    Edits.create(plan, "aws_ebs_default_kms_key.disks", json("{'key_arn':'k-1'}"));
    Edits.create(
        plan, "aws_ebs_encryption_by_default.on", json("{'enabled':true,'region':'%s'}", region));
    assertThat(plan.check().of(RULE, Severity.BLOCKER)).hasSize(blockers);
  }

  @Test
  void aNarrowedKeyPolicyBreaksTheNextNode() {
    String disk = json("[{'ebs':[{'kms_key_id':'k-1'}]}]");
    Case plan =
        Edits.keep(managed().before(TEMPLATE, "/block_device_mappings", disk), WEB, TEMPLATE);
    Edits.standing(
            plan, "aws_kms_key.old", json("{'id':'k-1','policy':%s}", keyPolicy(ROLE, "kms:*")))
        .after("aws_kms_key.old", "/policy", keyPolicy(ROLE, "kms:Describe*"));
    assertThat(says(plan, Severity.WARNING)).contains("aws_kms_key.old", "next scale-out");
    assertThat(plan.check().alarms()).containsExactly(RULE);
    assertThat(managed().after(TEMPLATE, "/block_device_mappings", disk).check().unchecked())
        .contains(RULE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      /block_device_mappings | [{'device_name':'/dev/xvda','ebs':[{'volume_size':10}]}] | BLOCKER | smaller than
      /metadata_options/0/instance_metadata_tags | 'enabled' | WARNING | EKS adds
      /vpc_security_group_ids | ['sg-1','sg-2'] | WARNING | load balancer controller
      """)
  void templateSettings(String pointer, String value, Severity severity, String mention) {
    Case plan =
        managed()
            .after(TEMPLATE, pointer, json(value))
            .standing(
                "aws_eks_cluster.main", "/vpc_config/0/cluster_security_group_id", "\"sg-1\"");
    Edits.standing(
        plan,
        "aws_security_group.nodes",
        json("{'id':'sg-2','tags':{'kubernetes.io/cluster/shop':'owned'}}"));
    assertThat(says(plan, severity)).contains(mention);
  }

  @Test
  void metadataTagsRefuseASlash() {
    Case plan =
        refresh("amazon-eks-node-1.32-v20251103", SCRIPT)
            .after(
                WORKERS_TEMPLATE,
                "/metadata_options",
                json("[{'instance_metadata_tags':'enabled'}]"));
    assertThat(says(plan, Severity.BLOCKER)).contains("kubernetes.io/cluster/wharf");
  }

  @Test
  void aPublicSubnetMustGiveAnAddress() {
    Supplier<Case> routed =
        () -> {
          Case plan = managed().before(WEB, "/subnet_ids", json("['subnet-5d13921699601450d']"));
          Edits.standing(
              plan,
              "aws_route_table.public",
              json("{'id':'rtb-1','route':[{'cidr_block':'0.0.0.0/0','gateway_id':'igw-1'}]}"));
          return Edits.standing(
              plan,
              "aws_route_table_association.a",
              json("{'id':'a','subnet_id':'%s','route_table_id':'rtb-1'}", SUBNET_A));
        };
    assertThat(says(routed.get(), Severity.BLOCKER)).contains("map_public_ip_on_launch");
    isSound(routed.get().standing("aws_subnet.private[\"a\"]", "/map_public_ip_on_launch", "true"));
    isSound(
        routed
            .get()
            .after(
                TEMPLATE, "/network_interfaces", json("[{'associate_public_ip_address':'true'}]")));
  }

  @Test
  void eachZoneNeedsItsEniConfig() {
    Supplier<Case> third = () -> Case.of("new-nodes/zone-without-eniconfig");
    assertThat(says(third.get(), Severity.BLOCKER)).contains("ENIConfig", "eu-west-1c");
    isSound(
        Edits.create(
            third.get(),
            "kubectl_manifest.c",
            json("{'yaml_body':'kind: ENIConfig\\nmetadata:\\n  name: eu-west-1c'}")));
    assertThat(third.get().withoutState().check().unchecked()).contains(RULE);
    Case deleted =
        Edits.delete(
            third.get().after("aws_eks_node_group.third", "/subnet_ids", "[]"),
            "kubernetes_manifest.eni_config[\"a\"]");
    assertThat(deleted.check().alarms()).containsExactly("resource-in-use");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {ENABLE_PREFIX_DELEGATION: true, WARM_PREFIX_TARGET: 0} | WARM_PREFIX_TARGET
      {AWS_VPC_ENI_MTU: 100}                                  | AWS_VPC_ENI_MTU
      {AWS_VPC_K8S_CNI_VETHPREFIX: eth}                       | VETHPREFIX
      {ENABLE_PREFIX_DELEGATION: true}                        |
      {ENABLE_PREFIX_DELEGATION: true, WARM_PREFIX_TARGET: 0, WARM_IP_TARGET: 2} |
      """)
  void cniSettings(String env, @Nullable String mention) {
    Case plan =
        Edits.create(
            managed(),
            "aws_eks_addon.cni",
            json(
                "{'cluster_name':'shop','addon_name':'vpc-cni','configuration_values':'env: %s'}",
                env));
    if (mention == null) {
      isSound(plan);
    } else {
      assertThat(says(plan, Severity.BLOCKER)).contains(mention);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'amiSelectorTerms':[{'alias':'bottlerocket@latest'}],'userData':'#!/bin/bash\\necho hi'} | not TOML
      {'amiFamily':'AL2','amiSelectorTerms':[{'name':'amazon-eks-node-al2023-x86_64-standard-1.33-v*'}]} | amiFamily
      {'amiSelectorTerms':[{'alias':'al2023@latest'}],'blockDeviceMappings':[{'deviceName':'/dev/xvda','ebs':{'volumeSize':'10Gi'}}]} | 10 GiB
      {'amiSelectorTerms':[{'alias':'al2023@latest'}],'blockDeviceMappings':[{'deviceName':'/dev/xvda','ebs':{'volumeSize':'20Gi'}}]} |
      {'amiSelectorTerms':[{'alias':'bottlerocket@latest'}],'blockDeviceMappings':[{'deviceName':'/dev/xvda','ebs':{'volumeSize':'4Gi'}}]} |
      {'amiSelectorTerms':[{'alias':'al2023@latest'}],'userData':'#!/bin/bash\\necho hi'} |
      """)
  void karpenter(String spec, @Nullable String mention) {
    Case plan = withNodeClass(managed(), "{}", spec);
    if (mention == null) {
      isSound(plan);
    } else {
      assertThat(says(plan, Severity.BLOCKER)).contains(mention, "EC2NodeClass default");
    }
  }

  private static Case withNodeClass(Case plan, String before, String after) {
    String object =
        "{'manifest':{'apiVersion':'karpenter.k8s.aws/v1','kind':'EC2NodeClass','metadata':{'name':'default'},'spec':%s}}";
    return plan.add(
        "kubernetes_manifest.nodes",
        json(object, json(before)),
        json(object, json(after)),
        "update");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'role':'elsewhere'}",
        "{'subnetSelectorTerms':[{'tags':{'tier':'typo'}}]}",
        "{'securityGroupSelectorTerms':[{'id':'sg-elsewhere'}]}",
        "{'blockDeviceMappings':[{'ebs':{'kmsKeyID':'alias/disks'}}]}"
      })
  void whatANodeClassNewlyNamesOutsideThePlanIsNotChecked(String spec) {
    assertThat(withNodeClass(managed(), "{}", spec).check().unchecked()).contains(RULE);
    isSound(withNodeClass(managed(), spec, spec.replaceFirst("\\{", "{'tags':{'team':'web'},")));
  }

  @Test
  void aNodeClassThatMovesToAPublicSubnetNeedsAPublicIp() {
    Supplier<Case> routed =
        () ->
            Edits.standing(
                Edits.standing(
                    managed(),
                    "aws_route_table.public",
                    json(
                        "{'id':'rtb-1','route':[{'cidr_block':'0.0.0.0/0','gateway_id':'igw-1'}]}")),
                "aws_route_table_association.a",
                json("{'id':'a','subnet_id':'%s','route_table_id':'rtb-1'}", SUBNET_A));
    String moved = "{'subnetSelectorTerms':[{'id':'" + SUBNET_A + "'}]%s}";

    assertThat(says(withNodeClass(routed.get(), "{}", moved.formatted("")), Severity.WARNING))
        .contains("EC2NodeClass default", "no public IP");
    isSound(withNodeClass(routed.get(), "{}", moved.formatted(",'associatePublicIPAddress':true")));
  }

  @Test
  void aNodeClassNeedsTheEniConfigOfEachZoneThatItSelects() {
    Case plan = Case.of("new-nodes/zone-without-eniconfig");
    String third = plan.change("aws_eks_node_group.third").at("/after/subnet_ids/0").asString();
    withNodeClass(plan, "{}", "{'subnetSelectorTerms':[{'id':'" + third + "'}]}");

    assertThat(plan.check().of(RULE))
        .anySatisfy(
            finding ->
                assertThat(finding.message()).contains("EC2NodeClass default", "eu-west-1c"));
  }

  @Test
  void aKubeletSettingOfANodeClassIsNotUnderstood() {
    assertThat(
            withNodeClass(managed(), "{}", "{'kubelet':{'maxPods':8}}")
                .report()
                .plans()
                .get(0)
                .changes())
        .anySatisfy(
            change -> {
              assertThat(change.address().text()).isEqualTo("kubernetes_manifest.nodes");
              assertThat(change.status()).isEqualTo(Change.Status.NOT_UNDERSTOOD);
            });
  }
}
