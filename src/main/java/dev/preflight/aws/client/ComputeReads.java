package dev.preflight.aws.client;

import static dev.preflight.aws.client.Calls.all;
import static dev.preflight.aws.client.Calls.orEmpty;
import static dev.preflight.aws.client.Calls.required;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.io.ReadFailure;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.Filter;
import software.amazon.awssdk.services.autoscaling.model.Instance;
import software.amazon.awssdk.services.autoscaling.model.LifecycleHook;
import software.amazon.awssdk.services.ec2.model.InstanceTypeInfo;
import software.amazon.awssdk.services.ec2.model.LaunchTemplateVersion;
import software.amazon.awssdk.services.ec2.model.NetworkInfo;
import software.amazon.awssdk.services.ssm.SsmClient;

/** What nodes are made from: instance types, AMIs, launch templates and Auto Scaling groups. */
record ComputeReads(Reading reading) implements Reads {

  void plan() {
    reading.answerEach(AwsTopic.INSTANCE_TYPE, this::instanceType);
    reading.answerEach(AwsTopic.IMAGE, this::image);
    reading.answerEach(AwsTopic.PARAMETER, this::parameter);
    reading.answerEach(AwsTopic.LAUNCH_TEMPLATE, this::templateVersions);
    reading.answerEach(AwsTopic.SCALING_GROUP, this::scalingGroup);
    reading.answerEach(AwsTopic.TAGGED_SCALING_GROUPS, this::taggedScalingGroups);
    reading.answerEach(AwsTopic.LIFECYCLE_HOOKS, this::hooks);
    reading.answerEach(AwsTopic.INSTANCE_REFRESH, this::refreshes);
  }

  private List<Ec2.InstanceRefresh> refreshes(String group) {
    return scaling()
        .describeInstanceRefreshes(r -> r.autoScalingGroupName(group).maxRecords(1))
        .instanceRefreshes()
        .stream()
        .map(
            it ->
                new Ec2.InstanceRefresh(
                    orEmpty(it.statusAsString()),
                    Objects.requireNonNullElse(it.percentageComplete(), 0),
                    orEmpty(it.statusReason()),
                    Optional.ofNullable(it.startTime())))
        .toList();
  }

  private Ec2.InstanceType instanceType(String name) {
    return Calls.only(
        ec2().describeInstanceTypes(r -> r.instanceTypesWithStrings(name)).instanceTypes(),
        ComputeReads::instanceType);
  }

  private static Ec2.InstanceType instanceType(InstanceTypeInfo type) {
    NetworkInfo network = required(type.networkInfo());
    int interfaces =
        network.networkCards().stream()
            .filter(
                card -> Objects.equals(card.networkCardIndex(), network.defaultNetworkCardIndex()))
            .map(card -> required(card.maximumNetworkInterfaces()))
            .findFirst()
            .orElseGet(() -> required(network.maximumNetworkInterfaces()));
    boolean arm = type.processorInfo().supportedArchitecturesAsStrings().contains("arm64");
    return new Ec2.InstanceType(
        required(type.instanceTypeAsString()),
        required(type.vCpuInfo().defaultVCpus()),
        required(type.memoryInfo().sizeInMiB()),
        arm ? "arm64" : "x86_64",
        interfaces,
        required(network.ipv4AddressesPerInterface()),
        // Bare metal has no hypervisor to report, and is built on Nitro.
        !"xen".equals(type.hypervisorAsString()),
        type.gpuInfo() == null
            ? 0
            : type.gpuInfo().gpus().stream().mapToInt(gpu -> required(gpu.count())).sum());
  }

  private Ec2.Image image(String id) {
    return Calls.only(
        ec2().describeImages(r -> r.imageIds(id).includeDeprecated(true)).images(),
        image ->
            new Ec2.Image(
                id,
                orEmpty(image.name()),
                orEmpty(image.description()),
                Optional.ofNullable(image.architectureAsString())));
  }

  // A plan must not be able to have one of the account's own parameters read into a report.
  private String parameter(String path) {
    if (!path.startsWith("/aws/service/")) {
      throw new ReadFailure("only AWS's public parameters are read, and " + path + " is not one");
    }
    SsmClient ssm = reading.client(SsmClient.class, SsmClient::builder);
    return required(ssm.getParameter(r -> r.name(path)).parameter().value());
  }

  private List<Ec2.LaunchTemplateVersion> templateVersions(String id) {
    return all(ec2()
            .describeLaunchTemplateVersionsPaginator(r -> r.launchTemplateId(id))
            .launchTemplateVersions())
        .map(ComputeReads::templateVersion)
        .sorted(Comparator.comparingLong(Ec2.LaunchTemplateVersion::number))
        .toList();
  }

  private static Ec2.LaunchTemplateVersion templateVersion(LaunchTemplateVersion version) {
    var data = required(version.launchTemplateData());
    var metadata = Optional.ofNullable(data.metadataOptions());
    return new Ec2.LaunchTemplateVersion(
        required(version.versionNumber()),
        Boolean.TRUE.equals(version.defaultVersion()),
        Optional.ofNullable(data.imageId()),
        Optional.ofNullable(data.instanceTypeAsString()),
        metadata
            .map(options -> options.httpPutResponseHopLimit())
            .map(OptionalInt::of)
            .orElse(OptionalInt.empty()),
        Optional.of(
            new Ec2.MetadataOptions(
                metadata.map(options -> options.httpTokensAsString()).orElse(""),
                metadata.map(options -> options.httpEndpointAsString()).orElse(""))),
        Stream.concat(
                data.securityGroupIds().stream(),
                data.networkInterfaces().stream().flatMap(eni -> eni.groups().stream()))
            .sorted()
            .toList(),
        Optional.ofNullable(data.userData()).map(Ec2.LaunchTemplateVersion::digest));
  }

  private Ec2.ScalingGroup scalingGroup(String name) {
    return Calls.only(
        scaling().describeAutoScalingGroups(r -> r.autoScalingGroupNames(name)).autoScalingGroups(),
        ComputeReads::scalingGroup);
  }

  private List<Ec2.ScalingGroup> taggedScalingGroups(String cluster) {
    Filter tagged =
        Filter.builder().name("tag-key").values("kubernetes.io/cluster/" + cluster).build();
    return all(scaling()
            .describeAutoScalingGroupsPaginator(r -> r.filters(tagged))
            .autoScalingGroups())
        .map(ComputeReads::scalingGroup)
        .toList();
  }

  private static Ec2.ScalingGroup scalingGroup(AutoScalingGroup group) {
    return new Ec2.ScalingGroup(
        required(group.autoScalingGroupName()),
        required(group.minSize()),
        required(group.desiredCapacity()),
        required(group.maxSize()),
        Stream.of(orEmpty(group.vpcZoneIdentifier()).split(","))
            .map(String::strip)
            .filter(id -> !id.isEmpty())
            .sorted()
            .toList(),
        group.instances().stream()
            .map(ComputeReads::instance)
            .sorted(Comparator.comparing(Ec2.ScalingInstance::id))
            .toList());
  }

  private static Ec2.ScalingInstance instance(Instance instance) {
    var template = Optional.ofNullable(instance.launchTemplate());
    return new Ec2.ScalingInstance(
        required(instance.instanceId()),
        orEmpty(instance.availabilityZone()),
        orEmpty(instance.instanceType()),
        template.map(used -> used.launchTemplateId()),
        template.map(used -> used.version()));
  }

  private List<Ec2.LifecycleHook> hooks(String group) {
    return scaling()
        .describeLifecycleHooks(r -> r.autoScalingGroupName(group))
        .lifecycleHooks()
        .stream()
        .map(ComputeReads::hook)
        .sorted(Comparator.comparing(Ec2.LifecycleHook::name))
        .toList();
  }

  private static Ec2.LifecycleHook hook(LifecycleHook hook) {
    return new Ec2.LifecycleHook(
        required(hook.lifecycleHookName()),
        required(hook.lifecycleTransition()).endsWith("TERMINATING"),
        required(hook.heartbeatTimeout()));
  }

  private AutoScalingClient scaling() {
    return reading.client(AutoScalingClient.class, AutoScalingClient::builder);
  }
}
