package dev.preflight.eks.nextnode;

import dev.preflight.aws.ec2.InstanceTypes;
import dev.preflight.aws.ec2.UserData;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.eks.nodegroup.NodeShapes;
import dev.preflight.eks.nodegroup.SelfManagedNodes;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a node is started from.
 *
 * @param template its launch template's settings; unknown where they are not in view
 */
public record Launch(
    NodeAmi ami,
    Bootstrap bootstrap,
    UserData userData,
    AttributeRef userDataSetting,
    Value template,
    Map<String, String> architectures) {
  public static final String SAME_ARCHITECTURE =
      "use instance types and an AMI of one architecture; a second architecture needs a node group of its own";

  /** Who tells the node which cluster to join. */
  public enum Bootstrap {
    /** EKS merges its own user data into the template's. */
    EKS,
    /** Karpenter does, and takes more forms than EKS. */
    KARPENTER,
    /** The user data alone. */
    OWN
  }

  public static Launch of(EksCluster cluster, EksGroup group, Side side) {
    Resource resource = group.resource();
    Value own = side.of(resource);
    Value template = cluster.lookups().launch(group, side);
    Resource source = group.templateAfter().filter(one -> !one.data()).orElse(resource);
    Optional<String> type =
        group
            .amiType(side, KubeVersion.of(own.get("version")).or(cluster::target))
            .filter(name -> !name.equals("CUSTOM"));
    boolean byEks =
        group.isManaged()
            && (template.isUnknown() ? type.isPresent() : template.get("image_id").isUnset());
    Optional<Resource> lookup =
        awaited(cluster, source, "image_id", "aws_ssm_parameter", "aws_ami");
    String image =
        template.get("image_id").text().or(() -> lookup.flatMap(Launch::nameLookedUp)).orElse("");
    NodeAmi ami =
        byEks
            ? NodeAmi.ofType(type.orElse(""), AttributeRef.of(resource, "ami_type"))
            : NodeAmi.of(image, cluster.lookups(), AttributeRef.of(source, "image_id"));
    UserData userData =
        template.get("user_data").isUnknown()
            ? awaited(cluster, source, "user_data", "cloudinit_config", "template_cloudinit_config")
                .map(config -> UserData.ofCloudInit(config.after()))
                .orElse(UserData.UNKNOWN)
            : UserData.of(template);
    Map<String, String> architectures = new TreeMap<>();
    for (String instanceType : NodeShapes.instanceTypes(cluster, resource, own, template)) {
      InstanceTypes.architecture(cluster.aws(), instanceType)
          .ifPresent(found -> architectures.put(instanceType, found));
    }
    // An override with a template of its own has another AMI.
    own.path("mixed_instances_policy.launch_template.override").items().stream()
        .filter(one -> !one.get("launch_template_specification").isUnset())
        .forEach(one -> architectures.remove(one.get("instance_type").text().orElse("")));
    return new Launch(
        ami,
        byEks ? Bootstrap.EKS : Bootstrap.OWN,
        userData,
        AttributeRef.of(source, "user_data"),
        template,
        architectures);
  }

  /** The one data source, read during the apply, that an unknown value comes from. */
  private static Optional<Resource> awaited(
      EksCluster cluster, Resource template, String path, String... types) {
    List<Resource> sources =
        template.after().get(path).isUnknown()
            ? cluster.plan().configuration().referencedBy(template.address(), path)
            : List.of();
    return sources.size() == 1 && List.of(types).contains(sources.get(0).type())
        ? Optional.of(sources.get(0))
        : Optional.empty();
  }

  private static Optional<String> nameLookedUp(Resource lookup) {
    Stream<String> filtered =
        lookup.after().get("filter").items().stream()
            .filter(filter -> filter.get("name").texts().contains("name"))
            .flatMap(filter -> filter.get("values").texts().stream());
    return lookup.after().get("name").text().or(filtered::findFirst);
  }

  Stream<NodeFault> bootFaults(EksCluster cluster, Optional<KubeVersion> kubelet) {
    return Stream.of(
            new BootChecks(this, cluster.latest("name").text().orElse("")).userData(),
            BootChecks.labels(
                SelfManagedNodes.labels(userData).keySet(), userData.sensitive(), userDataSetting),
            kubelet.flatMap(version -> KubeletFlags.removed(this, version)))
        .flatMap(Optional::stream);
  }

  /** Says which instance types cannot run the AMI, if any cannot. */
  public Optional<String> otherArchitecture() {
    String own = ami.architecture().orElse("");
    List<String> others =
        architectures.keySet().stream().filter(it -> !own.equals(architectures.get(it))).toList();
    return own.isEmpty() || others.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s cannot run %s, which is for %s".formatted(Phrases.list(others), ami.name(), own));
  }
}
