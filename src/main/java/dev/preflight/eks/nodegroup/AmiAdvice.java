package dev.preflight.eks.nodegroup;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.ec2.AmiFamily;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.Shell;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.Edit;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Which AMI takes a node group that sets its own to a version, within its family and architecture.
 */
public record AmiAdvice(EksCluster cluster, EksGroup group, NodeShape shape, KubeVersion target) {
  private static final Pattern PUBLISHED_NAME =
      Pattern.compile("^(amazon-eks-|bottlerocket-aws-|Windows_Server-|ubuntu-eks)|/aws/service/");
  private static final Pattern NVIDIA_INSTANCE = Pattern.compile("^(p|gr?)\\d(?!ad)");

  /** What to do, as a finding's fix. */
  public String fix() {
    Optional<AmiFamily> named = AmiFamily.ofAmi(amiName());
    AmiFamily family =
        named
            .or(() -> AmiFamily.ofUserData(SelfManagedNodes.userData(group.launchBefore())))
            .orElse(null);
    if (family == null) {
      return "set an AMI for %s of the same family as the present one; the inputs do not tell which family that is"
          .formatted(target);
    }
    String advice =
        family.reaches(target)
            ? choose(family, family)
            : "%s has no AMI after %s, so %s; and in the same edit, %s"
                .formatted(
                    family.name(),
                    family.last().orElseThrow(),
                    choose(family.successor(), family),
                    family.migration());
    // Ubuntu, for one, has a bootstrap.sh too.
    return named.isPresent() ? advice : advice + " (the family is judged from the user data)";
  }

  /**
   * A published AMI gives way to the published one of its own family; any other is the user's to
   * build.
   */
  public Edit edit() {
    AttributeRef at =
        shape.image().map(NodeShape.Image::setting).orElse(AttributeRef.block(group.address()));
    return AmiFamily.ofAmi(amiName())
        .filter(family -> family.reaches(target) && PUBLISHED_NAME.matcher(amiName()).find())
        .flatMap(family -> parameter(family, family))
        .flatMap(this::read)
        .map(id -> Edit.set(at.address(), at.path(), id))
        .orElseGet(() -> Edit.unknown(at.address(), at.path(), fix()));
  }

  /** For a managed group that pins a release of the AMI which EKS chooses. */
  public Edit release() {
    Optional<String> parameter = releaseParameter(group, target);
    String byHand =
        "set release_version of %s to one for %s".formatted(group.address(), target)
            + parameter.map(AmiAdvice::howToRead).orElse("");
    return parameter
        .flatMap(this::read)
        .map(release -> Edit.set(group.address(), "release_version", release))
        .orElse(Edit.unknown(group.address(), "release_version", byHand));
  }

  /** It stands beside the AMI's id, under a name that depends on the family. */
  static Optional<String> releaseParameter(EksGroup group, KubeVersion target) {
    String type = group.resource().latest("ami_type").text().orElse("");
    AmiFamily.Variant variant =
        Stream.of(AmiFamily.Variant.values())
            .filter(it -> type.replace("GPU", "NVIDIA").endsWith(it.name()))
            .findFirst()
            .orElse(AmiFamily.Variant.STANDARD);
    return AmiFamily.ofAmi(type.replace('_', '-'))
        .filter(family -> family.reaches(target) && !type.contains("NVIDIA_FIPS"))
        .flatMap(family -> family.parameter(target, variant, type.contains("ARM"), ""))
        .map(
            it ->
                it.replace("recommended/image_id", "recommended/release_version")
                    .replace("latest/image_id", "latest/image_version"));
  }

  private Optional<String> read(String parameter) {
    return cluster.aws().get(AwsTopic.PARAMETER, cluster.scope(), parameter).known();
  }

  private String choose(AmiFamily family, AmiFamily present) {
    String set = "set the AMI to one of %s for %s".formatted(family.name(), target);
    return parameter(family, present)
        .map(parameter -> set + ": your own build, or " + published(parameter))
        .orElse(set + ", of the same edition and with the same drivers");
  }

  private Optional<String> parameter(AmiFamily family, AmiFamily present) {
    return variant()
        .flatMap(variant -> family.parameter(target, variant, isArm(), present.edition(amiName())));
  }

  private String published(String parameter) {
    return read(parameter)
        .map(id -> Phrases.quoted(id) + " (" + parameter + ")")
        .orElse("the published one" + howToRead(parameter));
  }

  private static String howToRead(String parameter) {
    return ", from `aws ssm get-parameter --name " + Shell.quote(parameter) + "`";
  }

  /**
   * A published AMI's name tells its variant. Any other must have the drivers for its instances.
   */
  private Optional<AmiFamily.Variant> variant() {
    String name = amiName();
    boolean byInstances = !PUBLISHED_NAME.matcher(name).find() || name.contains("-gpu");
    List<String> types = byInstances ? shape.instanceTypes() : List.of();
    boolean neuron =
        name.contains("neuron")
            || types.stream().anyMatch(type -> type.startsWith("inf") || type.startsWith("trn"));
    boolean nvidia =
        name.contains("nvidia")
            || name.contains("-gpu")
            || types.stream().anyMatch(NVIDIA_INSTANCE.asPredicate());
    if (name.contains("fips")) {
      return neuron || nvidia ? Optional.empty() : Optional.of(AmiFamily.Variant.FIPS);
    }
    if (neuron) {
      return Optional.of(AmiFamily.Variant.NEURON);
    }
    return Optional.of(nvidia ? AmiFamily.Variant.NVIDIA : AmiFamily.Variant.STANDARD);
  }

  private boolean isArm() {
    return amiName().contains("arm64") || amiName().contains("aarch64") || isArm(shape);
  }

  static boolean isArm(NodeShape shape) {
    return "arm64".equals(shape.registration().platformLabels().get("kubernetes.io/arch"));
  }

  private String amiName() {
    return shape.image().map(ami -> cluster.lookups().nameOfAmi(ami.id())).orElse("");
  }
}
