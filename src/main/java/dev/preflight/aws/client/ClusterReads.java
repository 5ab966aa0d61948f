package dev.preflight.aws.client;

import static dev.preflight.aws.client.Calls.all;
import static dev.preflight.aws.client.Calls.orEmpty;
import static dev.preflight.aws.client.Calls.required;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.services.eks.model.Cluster;
import software.amazon.awssdk.services.eks.model.Nodegroup;

/** An EKS cluster, its managed node groups and its identity provider configs. */
record ClusterReads(Reading reading) implements Reads {

  void plan() {
    reading.answerEach(AwsTopic.CLUSTER, this::cluster);
    reading.answerEach(
        AwsTopic.CLUSTER_NAMES,
        any -> all(eks().listClustersPaginator().clusters()).sorted().toList());
    reading.answerEach(AwsTopic.NODEGROUPS, this::nodegroups);
    reading.answerEach(AwsTopic.IDENTITY_PROVIDERS, this::identityProviders);
  }

  Eks.Cluster cluster(String name) {
    Cluster cluster = eks().describeCluster(r -> r.name(name)).cluster();
    var vpc = required(cluster.resourcesVpcConfig());
    return new Eks.Cluster(
        required(cluster.arn()),
        required(cluster.version()),
        required(cluster.statusAsString()),
        Optional.ofNullable(cluster.endpoint()),
        Optional.ofNullable(cluster.certificateAuthority()).map(authority -> authority.data()),
        Optional.ofNullable(cluster.identity()).map(id -> id.oidc()).map(oidc -> oidc.issuer()),
        Optional.ofNullable(cluster.accessConfig()).map(it -> it.authenticationModeAsString()),
        vpc.subnetIds(),
        Stream.concat(
                Stream.ofNullable(vpc.clusterSecurityGroupId()), vpc.securityGroupIds().stream())
            .toList(),
        Stream.ofNullable(cluster.health())
            .flatMap(health -> health.issues().stream())
            .map(issue -> issue(issue.codeAsString(), issue.message(), issue.resourceIds()))
            .toList());
  }

  private List<Eks.Nodegroup> nodegroups(String cluster) {
    return reading.each(
        all(eks().listNodegroupsPaginator(r -> r.clusterName(cluster)).nodegroups()).sorted(),
        name -> nodegroup(cluster, name));
  }

  private Eks.Nodegroup nodegroup(String cluster, String name) {
    Nodegroup group =
        eks().describeNodegroup(r -> r.clusterName(cluster).nodegroupName(name)).nodegroup();
    var size = required(group.scalingConfig());
    var template = Optional.ofNullable(group.launchTemplate());
    return new Eks.Nodegroup(
        required(group.nodegroupName()),
        required(group.statusAsString()),
        orEmpty(group.version()),
        orEmpty(group.releaseVersion()),
        orEmpty(group.amiTypeAsString()),
        orEmpty(group.capacityTypeAsString()),
        required(group.nodeRole()),
        group.instanceTypes(),
        group.subnets(),
        required(size.minSize()),
        required(size.desiredSize()),
        required(size.maxSize()),
        template.map(used -> used.id()),
        template.map(used -> used.version()),
        Stream.ofNullable(group.resources())
            .flatMap(resources -> resources.autoScalingGroups().stream())
            .map(scaling -> required(scaling.name()))
            .toList(),
        Stream.ofNullable(group.health())
            .flatMap(health -> health.issues().stream())
            .map(issue -> issue(issue.codeAsString(), issue.message(), issue.resourceIds()))
            .toList(),
        Optional.ofNullable(group.updateConfig())
            .map(
                it ->
                    new Eks.UpdateConfig(
                        Objects.requireNonNullElse(it.maxUnavailable(), 0),
                        Objects.requireNonNullElse(it.maxUnavailablePercentage(), 0),
                        orEmpty(it.updateStrategyAsString()))));
  }

  static Eks.HealthIssue issue(String code, String message, List<String> resourceIds) {
    return new Eks.HealthIssue(orEmpty(code), orEmpty(message), resourceIds);
  }

  private List<Eks.IdentityProviderConfig> identityProviders(String cluster) {
    return reading.each(
        all(eks()
                .listIdentityProviderConfigsPaginator(r -> r.clusterName(cluster))
                .identityProviderConfigs())
            .map(config -> required(config.name()))
            .sorted(),
        name -> identityProvider(cluster, name));
  }

  private Eks.IdentityProviderConfig identityProvider(String cluster, String name) {
    var described =
        eks()
            .describeIdentityProviderConfig(
                r ->
                    r.clusterName(cluster)
                        .identityProviderConfig(config -> config.type("oidc").name(name)));
    return new Eks.IdentityProviderConfig(
        name, required(described.identityProviderConfig().oidc().issuerUrl()));
  }
}
