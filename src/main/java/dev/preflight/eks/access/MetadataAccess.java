package dev.preflight.eks.access;

import dev.preflight.aws.Ec2;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.cluster.AwsLookups;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.fact.Fact;
import dev.preflight.fact.MissingInput;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.KubeVersion;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Optional;

/**
 * Whether pods off the host network reach the instance metadata service (IMDS) on a node group's
 * nodes.
 *
 * @param why names the setting that decides it
 * @param unread the input that would have told, where the plan does not
 */
public record MetadataAccess(
    Truth reachable, String why, AttributeRef setting, Optional<MissingInput> unread) {
  private static final String HOPS = "metadata_options.http_put_response_hop_limit";
  private static final String TOKENS = "metadata_options.http_tokens";
  private static final String ENDPOINT = "metadata_options.http_endpoint";

  /**
   * Whether the node group will launch from other settings than it did: a pinned version does not.
   */
  public static boolean launchesAnew(EksGroup group) {
    Resource own = group.resource();
    String path = EksGroup.templatePath(own.after());
    String version = own.after().path(path + ".version").text().orElse("$Default");
    boolean follows =
        version.equals("$Latest")
            || (version.equals("$Default")
                && group
                    .templateAfter()
                    .filter(template -> template.changes("default_version"))
                    .isPresent());
    return own.action().creates()
        || own.changes(path)
        || own.changes("launch_configuration")
        || (follows && !group.isManaged());
  }

  private MetadataAccess(Truth reachable, String why, AttributeRef setting) {
    this(reachable, why, setting, Optional.empty());
  }

  /** Why it is not known. */
  public MissingInput gap() {
    return unread.map(input -> input.wantedFor(why)).orElse(MissingInput.because(why));
  }

  public static MetadataAccess of(EksGroup nodes, Side when, EksCluster cluster) {
    Resource group = nodes.resource();
    Value side = when.of(group);
    Optional<Resource> template =
        when == Side.BEFORE ? nodes.templateBefore() : nodes.templateAfter();
    Value launch = when == Side.BEFORE ? nodes.launchBefore() : nodes.launchAfter();
    Value named = side.path(EksGroup.templatePath(side));
    String family =
        nodes.amiType(when, KubeVersion.of(side.get("version")).or(cluster::target)).orElse("");
    if (template.isEmpty() && !(named.isUnset() && side.get("launch_configuration").isUnset())) {
      return ofTemplateElsewhere(group, family, named, cluster.lookups());
    }
    Resource source = template.orElse(group);
    // What a new template leaves unset shows as unknown; in an update, unknown may be anything.
    for (String path : List.of(HOPS, TOKENS, ENDPOINT)) {
      if (launch.path(path).isUnknown() && !source.action().creates()) {
        return new MetadataAccess(
            Truth.MAYBE, path + " is unknown until apply", AttributeRef.of(source, path));
      }
    }
    return ofOptions(group, family, source, launch);
  }

  /** The hop limit holds back only the token; a request without one gets through. */
  private static boolean needsNoToken(String tokens, String family) {
    return tokens.equals("optional") || (tokens.isEmpty() && family.startsWith("AL2_"));
  }

  private static MetadataAccess ofOptions(
      Resource group, String family, Resource source, Value launch) {
    String tokens = launch.path(TOKENS).text().orElse("");
    Optional<Integer> hops = launch.path(HOPS).integer().filter(limit -> limit > 0);
    if (launch.path(ENDPOINT).texts().contains("disabled")) {
      return new MetadataAccess(
          Truth.NO, "http_endpoint is disabled", AttributeRef.of(source, ENDPOINT));
    }
    if (needsNoToken(tokens, family)) {
      return new MetadataAccess(Truth.YES, "tokens are optional", AttributeRef.of(source, TOKENS));
    }
    if (hops.isPresent()) {
      String path = source.changes(TOKENS) && !source.changes(HOPS) ? TOKENS : HOPS;
      return new MetadataAccess(
          Truth.of(hops.get() > 1),
          "tokens are required and the hop limit is " + hops.get(),
          AttributeRef.of(source, path));
    }
    if (family.startsWith("AL2023_")) {
      return new MetadataAccess(
          Truth.NO,
          "AL2023 requires tokens, and EKS sets the hop limit to 1 unless a launch template sets it",
          AttributeRef.of(group, "ami_type"));
    }
    return new MetadataAccess(
        tokens.isEmpty() ? Truth.YES : Truth.MAYBE,
        "the AMI or the AWS account decides the hop limit",
        AttributeRef.of(source, HOPS));
  }

  private static MetadataAccess ofTemplateElsewhere(
      Resource group, String family, Value named, AwsLookups aws) {
    Fact<Ec2.LaunchTemplateVersion> read = aws.templateVersion(named);
    AttributeRef setting =
        AttributeRef.of(group, EksGroup.templatePath(group.after()) + ".version");
    Optional<Ec2.LaunchTemplateVersion> used = read.known();
    Optional<Ec2.MetadataOptions> options =
        used.flatMap(Ec2.LaunchTemplateVersion::metadataOptions);
    int hops = used.map(one -> one.metadataHopLimit().orElse(0)).orElse(0);
    String template =
        "version "
            + used.map(Ec2.LaunchTemplateVersion::number).orElse(0L)
            + " of the launch template ";
    if (options.filter(set -> set.httpEndpoint().equals("disabled")).isPresent()) {
      return new MetadataAccess(Truth.NO, template + "disables http_endpoint", setting);
    }
    if (options.filter(set -> needsNoToken(set.httpTokens(), family)).isPresent()) {
      return new MetadataAccess(Truth.YES, template + "leaves tokens optional", setting);
    }
    if (hops == 0 || (hops == 1 && options.isEmpty())) {
      return new MetadataAccess(
          Truth.MAYBE, "its launch template is not in this plan", setting, read.missing());
    }
    return new MetadataAccess(Truth.of(hops > 1), template + "has a hop limit of " + hops, setting);
  }
}
