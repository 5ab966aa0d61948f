package dev.preflight.aws.client;

import static dev.preflight.aws.client.Readers.SCOPE;
import static dev.preflight.aws.client.Readers.known;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.aws.Iam;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.fact.Topic;
import dev.preflight.snapshot.Snapshot;
import dev.preflight.snapshot.StateFiles;
import dev.preflight.terraform.plan.Secrets;
import dev.preflight.testing.aws.EksShim;
import dev.preflight.testing.aws.MockAws;
import dev.preflight.testing.aws.Moto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.ec2.model.Tag;
import software.amazon.awssdk.services.eks.EksClient;
import software.amazon.awssdk.services.iam.IamClient;

/** Every topic, read once from moto under the documented policy. */
class MotoReadsIT {
  private static final Region REGION = Region.of(SCOPE.region());
  private static final String PROVIDER =
      "arn:aws:iam::123456789012:oidc-provider/oidc.example.com/id/1";
  private static final String ROLE = "arn:aws:iam::123456789012:role/apps/orders";
  private static final String STANDARD_QUOTA = "L-1216C47A";
  private static final String USER_DATA = "Q0FOQVJZLXVzZXItZGF0YQ==";
  private static final String TRUST =
      """
      {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"Federated": "%s"},
        "Action": "sts:AssumeRoleWithWebIdentity", "Condition": {"StringLike": {"sub": "a+b c"}}}]}
      """;

  private static Moto moto;
  private static MockAws aws;
  private static Facts facts;
  private static String vpc;
  private static String subnet;
  private static String sibling;
  private static String image;
  private static String template;

  @BeforeAll
  static void seedAndRead() throws IOException {
    moto = new Moto();
    aws = EksShim.install(new MockAws(moto::forward));
    AwsOptions options = new AwsOptions(Optional.empty(), Optional.empty(), false);
    try (Session admin =
        new Session(
            options, Readers.key(MockAws.ADMIN), Optional.of(aws.endpoint()), Readers.PATIENT)) {
      seedEc2(admin.client(Ec2Client.class, Ec2Client::builder, REGION));
      seedScaling(admin.client(AutoScalingClient.class, AutoScalingClient::builder, REGION));
      seedIam(admin.client(IamClient.class, IamClient::builder, REGION));
      seedEks(admin.client(EksClient.class, EksClient::builder, REGION));
    }
    facts = Readers.read(aws, everything());
  }

  @AfterAll
  static void stop() {
    aws.close();
    moto.close();
  }

  private static void seedEc2(Ec2Client ec2) {
    vpc = ec2.createVpc(r -> r.cidrBlock("10.0.0.0/16")).vpc().vpcId();
    subnet = ec2.createSubnet(r -> r.vpcId(vpc).cidrBlock("10.0.1.0/24")).subnet().subnetId();
    sibling = ec2.createSubnet(r -> r.vpcId(vpc).cidrBlock("10.0.2.0/24")).subnet().subnetId();
    ec2.createTags(
        r ->
            r.resources(subnet)
                .tags(Tag.builder().key("kubernetes.io/role/cni").value("1").build()));
    ec2.createNetworkInterface(r -> r.subnetId(subnet).privateIpAddress("10.0.1.9"));
    ec2.createSubnetCidrReservation(
        r -> r.subnetId(subnet).cidr("10.0.1.32/28").reservationType("prefix"));
    image =
        ec2.registerImage(r -> r.name("amazon-eks-node-al2023-x86_64-standard-1.31-v20251103"))
            .imageId();
    template =
        ec2.createLaunchTemplate(
                r ->
                    r.launchTemplateName("workers")
                        .launchTemplateData(
                            d -> d.imageId(image).instanceType("m5.large").userData(USER_DATA)))
            .launchTemplate()
            .launchTemplateId();
    ec2.createLaunchTemplateVersion(
        r ->
            r.launchTemplateId(template)
                .launchTemplateData(
                    d ->
                        d.imageId(image)
                            .metadataOptions(
                                m ->
                                    m.httpPutResponseHopLimit(2)
                                        .httpTokens("required")
                                        .httpEndpoint("enabled"))));
  }

  private static void seedScaling(AutoScalingClient scaling) {
    scaling.createAutoScalingGroup(
        r ->
            r.autoScalingGroupName("workers")
                .tags(
                    software.amazon.awssdk.services.autoscaling.model.Tag.builder()
                        .key("kubernetes.io/cluster/tagged")
                        .value("owned")
                        .build())
                .minSize(3)
                .maxSize(5)
                .vpcZoneIdentifier(sibling)
                .launchTemplate(t -> t.launchTemplateId(template).version("1")));
    scaling.putLifecycleHook(
        r ->
            r.autoScalingGroupName("workers")
                .lifecycleHookName("drain")
                .lifecycleTransition("autoscaling:EC2_INSTANCE_TERMINATING")
                .heartbeatTimeout(300));
  }

  private static void seedIam(IamClient iam) {
    iam.createOpenIDConnectProvider(
        r ->
            r.url("https://oidc.example.com/id/1")
                .clientIDList("sts.amazonaws.com")
                .thumbprintList("a".repeat(40)));
    iam.createRole(
        r ->
            r.roleName("orders")
                .path("/apps/")
                .assumeRolePolicyDocument(TRUST.formatted(PROVIDER)));
    iam.createRole(
        r -> r.roleName("other").assumeRolePolicyDocument(TRUST.formatted(PROVIDER + "2")));
    String document =
        """
        {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}]}
        """;
    String policy =
        iam.createPolicy(r -> r.policyName("read").policyDocument(document.strip())).policy().arn();
    iam.attachRolePolicy(r -> r.roleName("orders").policyArn(policy));
  }

  private static void seedEks(EksClient eks) {
    eks.createCluster(
        r ->
            r.name("market")
                .version("1.31")
                .roleArn(ROLE)
                .resourcesVpcConfig(v -> v.subnetIds(subnet)));
    eks.createNodegroup(
        r ->
            r.clusterName("market")
                .nodegroupName("web")
                .version("1.30")
                .nodeRole(ROLE)
                .subnets(subnet));
  }

  private static Query everything() {
    Query query = Query.in(SCOPE);
    for (Topic<?> topic :
        List.of(
            AwsTopic.CLUSTER,
            AwsTopic.NODEGROUPS,
            AwsTopic.ADDONS,
            AwsTopic.INSIGHTS,
            AwsTopic.IDENTITY_PROVIDERS,
            AwsTopic.ACCESS_ENTRIES,
            AwsTopic.POD_IDENTITIES)) {
      query = query.with(topic, "market");
    }
    return query
        .with(AwsTopic.CLUSTER, "gone")
        .with(AwsTopic.ADDON_VERSIONS, "coredns@1.32")
        .with(AwsTopic.RELEASES, AwsTopic.ALL)
        .with(AwsTopic.SUBNET, List.of(subnet, "subnet-0000dead"))
        .with(AwsTopic.INTERFACES, subnet)
        .with(AwsTopic.ROUTE_TABLES, vpc)
        .with(AwsTopic.INSTANCE_TYPE, List.of("m5.large", "g5g.xlarge", "zz9.large"))
        .with(AwsTopic.IMAGE, List.of(image, "ami-0000dead"))
        .with(AwsTopic.PARAMETER, "/aws/service/eks/optimized-ami/1.32/image_id")
        .with(AwsTopic.LAUNCH_TEMPLATE, template)
        .with(AwsTopic.SCALING_GROUP, List.of("workers", "gone"))
        .with(AwsTopic.TAGGED_SCALING_GROUPS, List.of("tagged", "other"))
        .with(AwsTopic.LIFECYCLE_HOOKS, "workers")
        .with(AwsTopic.INSTANCE_REFRESH, "workers")
        .with(AwsTopic.CLUSTER_NAMES, AwsTopic.ALL)
        .with(AwsTopic.VCPU_QUOTA, STANDARD_QUOTA)
        .with(AwsTopic.STORAGE_QUOTA, "gp2")
        .with(AwsTopic.ROLE, List.of(ROLE, ROLE + "-gone"))
        .with(AwsTopic.ATTACHED_POLICIES, ROLE)
        .with(AwsTopic.OIDC_PROVIDER, PROVIDER)
        .with(AwsTopic.ROLES_TRUSTING, PROVIDER);
  }

  @Test
  void theDocumentedPolicyIsEnoughAndHoldsNothingMore() throws IOException {
    Set<String> expected = MockAws.documentedActions();
    expected.add("sts:GetCallerIdentity");

    assertThat(facts.failures()).isEmpty();
    assertThat(new TreeSet<>(aws.actions()))
        .isEqualTo(expected)
        .allMatch(it -> it.matches("\\w+:(Describe|Get|List)\\w+"));
  }

  @Test
  void whatDoesNotExistIsAbsent() {
    assertThat(
            List.<Fact<?>>of(
                facts.get(AwsTopic.CLUSTER, SCOPE, "gone"),
                facts.get(AwsTopic.SCALING_GROUP, SCOPE, "gone"),
                facts.get(AwsTopic.SUBNET, "subnet-0000dead"),
                facts.get(AwsTopic.IMAGE, "ami-0000dead"),
                facts.get(AwsTopic.INSTANCE_TYPE, "zz9.large"),
                facts.get(AwsTopic.ROLE, ROLE + "-gone")))
        .containsOnly(Fact.absent());
  }

  @Test
  void aSubnetBringsItsVpcAndWhatOccupiesIt() {
    assertThat(known(facts, AwsTopic.SUBNET, subnet).freeAddresses()).isEqualTo(251 - 1 - 16);
    assertThat(known(facts, AwsTopic.SUBNET, subnet).tags())
        .containsEntry("kubernetes.io/role/cni", "1");
    assertThat(AwsTopic.subnetsOf(facts, vpc))
        .extracting(Ec2.Subnet::id)
        .containsExactlyInAnyOrder(subnet, sibling);
    assertThat(known(facts, AwsTopic.INTERFACES, subnet).get(0).addresses())
        .containsExactly("10.0.1.9");
    assertThat(known(facts, AwsTopic.INTERFACES, sibling)).hasSize(3);
    assertThat(known(facts, AwsTopic.RESERVATIONS, subnet))
        .containsExactly(new Ec2.CidrReservation("10.0.1.32/28", "prefix"));
    assertThat(known(facts, AwsTopic.ROUTE_TABLES, vpc).get(0).routes())
        .containsExactly(new Ec2.Route("10.0.0.0/16", "local", true));
  }

  @Test
  void readsWhatNodesAreMadeFrom() {
    assertThat(known(facts, AwsTopic.INSTANCE_TYPE, "m5.large"))
        .isEqualTo(new Ec2.InstanceType("m5.large", 2, 8192, "x86_64", 3, 10, true, 0));
    assertThat(known(facts, AwsTopic.INSTANCE_TYPE, "g5g.xlarge"))
        .isEqualTo(new Ec2.InstanceType("g5g.xlarge", 4, 8192, "arm64", 4, 15, true, 1));
    assertThat(known(facts, AwsTopic.IMAGE, image).kubernetesVersion()).contains("1.31");
    assertThat(known(facts, AwsTopic.LAUNCH_TEMPLATE, template).get(1).metadataHopLimit())
        .hasValue(2);
    assertThat(known(facts, AwsTopic.LAUNCH_TEMPLATE, template).get(1).metadataOptions())
        .contains(new Ec2.MetadataOptions("required", "enabled"));
    assertThat(known(facts, AwsTopic.SCALING_GROUP, "workers").instances()).hasSize(3);
    assertThat(known(facts, AwsTopic.TAGGED_SCALING_GROUPS, "tagged"))
        .extracting(Ec2.ScalingGroup::name)
        .containsExactly("workers");
    assertThat(known(facts, AwsTopic.TAGGED_SCALING_GROUPS, "other")).isEmpty();
    assertThat(known(facts, AwsTopic.INSTANCE_REFRESH, "workers"))
        .extracting(Ec2.InstanceRefresh::percentComplete)
        .containsExactly(40);
    assertThat(known(facts, AwsTopic.LIFECYCLE_HOOKS, "workers"))
        .containsExactly(new Ec2.LifecycleHook("drain", true, 300));
    assertThat(known(facts, AwsTopic.NODEGROUPS, "market").get(0).version()).isEqualTo("1.30");
  }

  @Test
  void aStorageQuotaIsInGibAndCountsTheInstancesDisks() {
    Ec2.StorageQuota quota = known(facts, AwsTopic.STORAGE_QUOTA, "gp2");
    assertThat(quota.limitGib()).isEqualTo(64 * 1024);
    assertThat(quota.usedGib()).isPositive();
  }

  @Test
  void aQuotaCountsTheVcpusOfRunningInstances() {
    assertThat(known(facts, AwsTopic.VCPU_QUOTA, STANDARD_QUOTA))
        .isEqualTo(new Ec2.VcpuQuota(64, 6));
  }

  @Test
  void rolesAreFoundByTheProviderThatTheyTrust() {
    assertThat(known(facts, AwsTopic.ROLES_TRUSTING, PROVIDER))
        .extracting(Iam.Role::arn)
        .containsExactly(ROLE);
    assertThat(known(facts, AwsTopic.ROLE, ROLE).trustPolicy()).contains("\"a+b c\"");
    assertThat(known(facts, AwsTopic.ATTACHED_POLICIES, ROLE))
        .containsExactly("arn:aws:iam::123456789012:policy/read");
    assertThat(known(facts, AwsTopic.OIDC_PROVIDER, PROVIDER).audiences())
        .containsExactly("sts.amazonaws.com");
  }

  @Test
  void everyTopicSurvivesASnapshotAndNoSecretIsInIt(@TempDir Path saved) throws IOException {
    Path file = saved.resolve("snapshot.json");
    Snapshot.write(facts, Secrets.NONE, file);
    String stored = Files.readString(file);

    Facts replayed = StateFiles.read(List.of(file));

    assertThat(stored).doesNotContain(EksShim.SECRET, USER_DATA);
    for (Query.Question asked : everything().questions()) {
      assertThat(replayed.get(asked.topic(), SCOPE, asked.name()))
          .isEqualTo(facts.get(asked.topic(), SCOPE, asked.name()));
    }
  }
}
