package dev.preflight.eks.nodegroup;

import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.kube.CustomResources;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.VersionPin;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a plan asks for an Amazon Linux 2 AMI that does not exist: 1.32 is the last. */
public final class AmazonLinux2 {
  public static final KubeVersion LAST = new KubeVersion(1, 32);

  private static final Pattern PARAMETER =
      Pattern.compile("(/aws/service/eks/optimized-ami/([\\d.]+)/)amazon-linux-2(?:-gpu|-arm64)?/");
  private static final String NODE_CONFIG =
      "user data that calls bootstrap.sh must become a NodeConfig for nodeadm";

  /**
   * A request for such an AMI.
   *
   * @param asked the AMI type or the SSM parameter
   */
  public record Request(AttributeRef setting, KubeVersion version, String asked, String fix) {}

  private AmazonLinux2() {}

  /** The managed groups that this apply makes or moves to another version. */
  public static List<Request> byGroups(EksCluster cluster) {
    List<Request> requests = new ArrayList<>();
    for (Resource group : cluster.parts("aws_eks_node_group")) {
      String type = group.after().get("ami_type").text().orElse("");
      Optional<KubeVersion> version = versionOf(group, cluster).filter(it -> it.isAbove(LAST));
      if (asksForAmi(group) && version.isPresent()) {
        requests.add(
            new Request(AttributeRef.of(group, "ami_type"), version.get(), type, wayOff(type)));
      }
    }
    return requests;
  }

  /**
   * Groups that may ask for one that does not exist: their next AMI type or version is not known.
   */
  public static List<ResourceAddress> undecidedGroups(EksCluster cluster) {
    List<ResourceAddress> undecided = new ArrayList<>();
    for (Resource group : cluster.parts("aws_eks_node_group")) {
      boolean mayStayOnIt = isOnIt(group.before()) && group.after().get("ami_type").isUnknown();
      if (mayStayOnIt
          ? cluster.endsAtOrAbove(LAST.plus(1))
          : asksForAmi(group) && versionOf(group, cluster).isEmpty()) {
        undecided.add(group.address());
      }
    }
    return undecided;
  }

  /** Of a managed node group whose AMI type is one of these. */
  static Optional<VersionPin.Ceiling> ceilingOf(EksGroup group) {
    String type = group.resource().latest("ami_type").text().orElse("");
    String instead = type + " has no AMI after " + LAST + ", so " + wayOff(type);
    return type.startsWith("AL2_")
        ? Optional.of(new VersionPin.Ceiling(LAST, instead))
        : Optional.empty();
  }

  private static String wayOff(String amiType) {
    return "move to %s first; a new ami_type replaces the node group, so add a second one and drain this one into it; %s"
        .formatted(
            successor(amiType) + (amiType.endsWith("GPU") ? " (or AL2023_x86_64_NEURON)" : ""),
            NODE_CONFIG);
  }

  private static boolean asksForAmi(Resource group) {
    return isOnIt(group.after()) && (group.action().creates() || group.changes("version"));
  }

  private static boolean isOnIt(Value group) {
    return group.get("ami_type").text().orElse("").startsWith("AL2_");
  }

  private static Optional<KubeVersion> versionOf(Resource group, EksCluster cluster) {
    return KubeVersion.of(group.after().get("version")).or(cluster::target);
  }

  /** SSM lookups put off until apply, and launch templates that leave the lookup to EC2. */
  public static List<Request> byParameters(Plan plan) {
    List<Request> requests = new ArrayList<>();
    for (Resource lookup : plan.ofType("data.aws_ssm_parameter")) {
      if (lookup.action() == Action.READ) {
        parameterIn(lookup, "name").ifPresent(requests::add);
      }
    }
    for (Resource template : plan.ofType("aws_launch_template")) {
      if (template.action().creates() || template.changes("image_id")) {
        parameterIn(template, "image_id").ifPresent(requests::add);
      }
    }
    return requests;
  }

  public static boolean isUsedBy(CustomResources.Ec2NodeClass nodeClass) {
    return nodeClass.amiSelectorTerms().isEmpty()
        ? nodeClass.amiFamily().equals(Optional.of("AL2"))
        : nodeClass.amiSelectorTerms().stream()
            .anyMatch(term -> term.alias().orElse("").startsWith("al2@"));
  }

  private static Optional<Request> parameterIn(Resource resource, String attribute) {
    Matcher found = PARAMETER.matcher(resource.after().get(attribute).text().orElse(""));
    if (!found.find()) {
      return Optional.empty();
    }
    String fix = "use a parameter under " + found.group(1) + "amazon-linux-2023/; " + NODE_CONFIG;
    return KubeVersion.parse(found.group(2))
        .filter(version -> version.isAbove(LAST))
        .map(
            version ->
                new Request(AttributeRef.of(resource, attribute), version, found.group(), fix));
  }

  /** The ami_type that a new node group on this version must have in place of the one given. */
  public static Optional<String> successorOn(KubeVersion version, String amiType) {
    return amiType.startsWith("AL2_") && version.isAbove(LAST)
        ? Optional.of(successor(amiType))
        : Optional.empty();
  }

  private static String successor(String amiType) {
    return switch (amiType) {
      case "AL2_ARM_64" -> "AL2023_ARM_64_STANDARD";
      case "AL2_x86_64_GPU" -> "AL2023_x86_64_NVIDIA";
      default -> "AL2023_x86_64_STANDARD";
    };
  }
}
