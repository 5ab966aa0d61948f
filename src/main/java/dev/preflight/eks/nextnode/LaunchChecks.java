package dev.preflight.eks.nextnode;

import dev.preflight.aws.AwsScopes;
import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.KeyAccess;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nextnode.NodeFault.Stage;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.fact.MissingInput;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Whether EC2 starts a group's next instance, and whether its network suits a node. */
record LaunchChecks(
    EksCluster cluster,
    EksGroup group,
    Side side,
    Launch launch,
    NodeShape shape,
    Consumer<MissingInput> unchecked) {
  private static final String KEY = "block_device_mappings.ebs.kms_key_id";
  private static final String METADATA_TAGS = "metadata_options.instance_metadata_tags";
  private static final String OWN_GROUP = "vpc_config.cluster_security_group_id";
  private static final String PUBLIC_IP = "network_interfaces.associate_public_ip_address";
  static final String ROOT_DEVICE = "/dev/xvda";
  private static final int AMAZON_LINUX_ROOT_GIB = 20;

  Stream<NodeFault> all() {
    Optional<NodeFault> architecture =
        launch
            .otherArchitecture()
            .map(why -> Stage.LAUNCH.fault(launch.ami().setting(), why, Launch.SAME_ARCHITECTURE));
    return Stream.of(
            architecture.stream(),
            disks(),
            metadataTags().stream(),
            shape.subnets().stream().flatMap(id -> subnet(id).stream()),
            securityGroups().stream())
        .flatMap(each -> each);
  }

  private Resource template() {
    return group.templateAfter().orElse(group.resource());
  }

  private Stream<NodeFault> disks() {
    List<Value> disks = launch.template().get("block_device_mappings").items();
    AttributeRef size = AttributeRef.of(template(), "block_device_mappings.ebs.volume_size");
    Stream<NodeFault> tooSmall =
        disks.stream()
            .filter(disk -> disk.get("device_name").texts().contains(ROOT_DEVICE))
            .flatMap(disk -> disk.path("ebs.volume_size").integer().stream())
            .flatMap(gib -> rootVolume(launch.ami(), gib, size, "volume_size").stream());
    AttributeRef ownSize = AttributeRef.of(group.resource(), "disk_size");
    Stream<NodeFault> ownTooSmall =
        side.of(group.resource()).get("disk_size").integer().stream()
            .flatMap(gib -> rootVolume(launch.ami(), gib, ownSize, "disk_size").stream());
    Stream<NodeFault> named =
        disks.stream()
            .map(disk -> disk.path("ebs.kms_key_id"))
            .filter(key -> !key.isUnset())
            .distinct()
            .flatMap(key -> diskKey(template(), KEY, key).stream());
    boolean byDefault =
        disks.stream().allMatch(disk -> disk.path("ebs.kms_key_id").isUnset())
            && (disks.stream().anyMatch(disk -> disk.path("ebs.encrypted").isTrue())
                || inRegion("aws_ebs_encryption_by_default")
                    .anyMatch(one -> side.of(one).get("enabled").isTrue()));
    Stream<NodeFault> inherited =
        inRegion("aws_ebs_default_kms_key")
            .filter(any -> byDefault)
            .flatMap(one -> diskKey(one, "key_arn", side.of(one).get("key_arn")).stream());
    return Stream.of(tooSmall, ownTooSmall, named, inherited).flatMap(each -> each);
  }

  /** EBS defaults hold for one region of one account. */
  private Stream<Resource> inRegion(String type) {
    return side.all(cluster.plan(), type).stream()
        .filter(one -> AwsScopes.mayBeSame(AwsScopes.of(cluster.plan(), one), cluster.scope()));
  }

  static Optional<NodeFault> rootVolume(NodeAmi ami, int gib, AttributeRef setting, String field) {
    boolean amazonLinux = ami.os() == NodeAmi.Os.AL2 || ami.os() == NodeAmi.Os.AL2023;
    return amazonLinux && ami.stock() && gib > 0 && gib < AMAZON_LINUX_ROOT_GIB
        ? Optional.of(
            Stage.LAUNCH.fault(
                setting,
                "a root volume of %s GiB is smaller than the AMI's snapshot".formatted(gib),
                "raise %s to %s GiB or more".formatted(field, AMAZON_LINUX_ROOT_GIB)))
        : Optional.empty();
  }

  /** A key that exists already may have a grant that the plan does not show. */
  private Optional<NodeFault> diskKey(Resource holder, String path, Value named) {
    String role = scalingRole();
    Optional<KeyAccess> key = KeyAccess.of(cluster.plan(), side, holder, path, named);
    Truth allowed =
        key.filter(any -> !Arns.account(role).isEmpty())
            .map(access -> access.allows(role, side))
            .orElse(Truth.MAYBE);
    if (allowed == Truth.MAYBE && !named.text().orElse("").endsWith("alias/aws/ebs")) {
      unchecked.accept(
          MissingInput.because(
              "the policy of the KMS key " + named.shown() + " is not shown by the plan"));
    }
    return key.filter(any -> allowed == Truth.NO)
        .map(
            access ->
                Stage.LAUNCH
                    .fault(
                        AttributeRef.of(access.policyHolder(side), "policy"),
                        "neither the policy of %s nor a grant lets %s use that key for their disks"
                            .formatted(access.key(), Arns.name(role)),
                        "in the key's policy, allow that role kms:CreateGrant, kms:Decrypt, kms:DescribeKey, kms:Encrypt, kms:GenerateDataKey* and kms:ReEncrypt*")
                    .certainIf(
                        access.key().action().creates()
                            || access.allows(role, Side.BEFORE) == Truth.YES));
  }

  /** The role in which Auto Scaling starts the group's instances. */
  private String scalingRole() {
    Value arn =
        cluster.current("arn").text().isPresent()
            ? cluster.current("arn")
            : group.resource().latest("node_role_arn");
    String byDefault =
        "arn:%s:iam::%s:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"
            .formatted(Arns.partition(arn.text().orElse("")), cluster.scope().account());
    return side.of(group.resource()).get("service_linked_role_arn").text().orElse(byDefault);
  }

  /** Reports differ on whether the tags that EKS adds to a managed group's nodes count. */
  private Optional<NodeFault> metadataTags() {
    if (!launch.template().path(METADATA_TAGS).texts().contains("enabled")) {
      return Optional.empty();
    }
    List<String> keys =
        Stream.concat(
                launch.template().get("tag_specifications").items().stream()
                    .filter(one -> one.get("resource_type").texts().contains("instance"))
                    .flatMap(one -> one.get("tags").fields().keySet().stream()),
                side.of(group.resource()).get("tag").items().stream()
                    .filter(tag -> tag.get("propagate_at_launch").isTrue())
                    .flatMap(tag -> tag.get("key").text().stream()))
            .filter(key -> !key.matches("[\\w+=,.@:-]+"))
            .distinct()
            .toList();
    String which =
        keys.isEmpty()
            ? "EKS adds k8s.io/cluster-autoscaler/enabled"
            : "they get " + Phrases.list(keys);
    return Optional.of(
            Stage.LAUNCH
                .fault(
                    AttributeRef.of(template(), METADATA_TAGS),
                    "instance_metadata_tags allows no slash or space in a tag key, and " + which,
                    "set instance_metadata_tags = \"disabled\"")
                .certainIf(!keys.isEmpty()))
        .filter(any -> group.isManaged() || !keys.isEmpty());
  }

  private Optional<NodeFault> subnet(String id) {
    return new SubnetChecks(
            cluster,
            side,
            group.isManaged(),
            launch.template().path(PUBLIC_IP),
            AttributeRef.of(template(), PUBLIC_IP),
            "associate_public_ip_address",
            AttributeRef.of(group.resource(), group.subnetsAttribute()))
        .of(id, group.subnetsBefore().contains(id));
  }

  /** EKS tags the cluster's own security group so. */
  private Optional<NodeFault> securityGroups() {
    String tag = "kubernetes.io/cluster/" + cluster.name();

    for (String path : List.of("vpc_security_group_ids", "network_interfaces.security_groups")) {
      Value ids = launch.template().path(path);
      Set<String> keys = new TreeSet<>(ids.texts());
      if (ids.hasUnknown()) {
        for (Resource other :
            cluster.plan().configuration().referencedBy(template().address(), path)) {
          keys.addAll(
              other.type().equals("aws_eks_cluster")
                  ? cluster.current(OWN_GROUP).texts()
                  : List.of(side.key(other)));
        }
      }
      Map<String, Resource> planned =
          keys.size() < 2
              ? Map.of()
              : side.index(cluster.plan(), "aws_security_group", "data.aws_security_group");
      List<String> tagged =
          keys.stream()
              .filter(
                  key ->
                      cluster.current(OWN_GROUP).texts().contains(key)
                          || (planned.containsKey(key)
                              && side.of(planned.get(key)).get("tags").fields().containsKey(tag)))
              .toList();
      if (tagged.size() > 1) {
        return Optional.of(
            Stage.IN_SERVICE.fault(
                tagged.stream()
                    .map(planned::get)
                    .filter(one -> one != null && one.changes("tags"))
                    .findFirst()
                    .map(one -> AttributeRef.of(one, "tags"))
                    .orElse(AttributeRef.of(template(), path)),
                "their security groups %s all carry the tag %s, and the load balancer controller needs exactly one"
                    .formatted(Phrases.list(tagged), tag),
                "keep that tag on one of them"));
      }
    }
    return Optional.empty();
  }
}
