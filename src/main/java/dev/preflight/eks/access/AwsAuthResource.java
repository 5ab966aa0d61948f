package dev.preflight.eks.access;

import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.io.json.Yaml;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.ProviderHost;
import dev.preflight.terraform.References;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;
import java.util.Optional;

/** A resource that manages {@code kube-system/aws-auth}, or some of its keys. */
public record AwsAuthResource(Resource resource) {
  private static final String NAME = "aws-auth";
  private static final String KEYS_ONLY = "kubernetes_config_map_v1_data";
  private static final String MANIFEST = "kubernetes_manifest";
  private static final String YAML_MANIFEST = "kubectl_manifest";

  private static final String[] TYPES = {
    "kubernetes_config_map", "kubernetes_config_map_v1", KEYS_ONLY, MANIFEST, YAML_MANIFEST
  };

  static boolean changeIn(Plan plan) {
    return plan.changesAny(TYPES)
        && in(plan).stream().anyMatch(map -> map.resource.action().changes());
  }

  public static List<AwsAuthResource> in(Plan plan) {
    return plan.ofType(TYPES).stream()
        .map(AwsAuthResource::new)
        .filter(map -> map.isAwsAuth(map.resource.before()) || map.isAwsAuth(map.resource.after()))
        .toList();
  }

  /** Whether it owns the object, rather than keys of an object that must exist. */
  public boolean ownsObject() {
    return !resource.type().equals(KEYS_ONLY);
  }

  /**
   * Whether it sets out to create an object that none of these owns yet, and fails if there is one.
   */
  public boolean wantsToBeFirst(List<AwsAuthResource> all) {
    return resource.action() == Action.CREATE
        && ownsObject()
        && !resource.type().equals(YAML_MANIFEST)
        && all.stream().noneMatch(other -> other.ownsObject() && other.before().isPresent());
  }

  public ResourceAddress address() {
    return resource.address();
  }

  /** A finding may not quote a piece of a secret: masking knows only the whole. */
  boolean isSensitive() {
    return resource.before().get("yaml_body").hasSensitive()
        || before().filter(Value::hasSensitive).isPresent();
  }

  /** The ConfigMap's data. */
  Optional<Value> before() {
    return contents(resource.before());
  }

  /** Empty when it is deleted, or comes to manage another object. */
  Optional<Value> after() {
    Value planned = object(resource.after());
    return planned.isUnknown() || planned.path("metadata.name").isUnknown()
        ? Optional.of(Value.UNKNOWN)
        : contents(resource.after());
  }

  public AttributeRef setting() {
    if (!resource.existsAfter()) {
      return AttributeRef.block(resource.address());
    }
    return AttributeRef.of(
        resource,
        switch (resource.type()) {
          case MANIFEST -> "manifest";
          case YAML_MANIFEST -> "yaml_body";
          default -> "data";
        });
  }

  /** The cluster that its provider block refers to, else the nearest one. */
  public Optional<EksCluster> cluster(Plan plan, List<EksCluster> clusters) {
    if (clusters.size() == 1) {
      return Optional.of(clusters.get(0));
    }
    List<EksCluster> described =
        clusters.stream().filter(cluster -> cluster.resourceOrDataSource().isPresent()).toList();
    ProviderHost host = new ProviderHost(plan, resource);
    List<EksCluster> referenced =
        described.stream()
            .filter(
                one -> host.isThatOf(one.name(), one.resourceOrDataSource().map(Resource::address)))
            .toList();
    return References.nearest(
        resource,
        referenced.isEmpty() ? described : referenced,
        cluster -> cluster.resourceOrDataSource().orElseThrow().address());
  }

  private Optional<Value> contents(Value side) {
    return isAwsAuth(side) ? Optional.of(object(side).get("data")) : Optional.empty();
  }

  private boolean isAwsAuth(Value side) {
    Value object = object(side);
    return object.path("metadata.name").texts().contains(NAME)
        && object.path("metadata.namespace").texts().contains("kube-system")
        && object.get("kind").text().orElse("ConfigMap").equals("ConfigMap");
  }

  private Value object(Value side) {
    return switch (resource.type()) {
      case MANIFEST -> side.get("manifest");
      case YAML_MANIFEST ->
          side.get("yaml_body")
              .text()
              .filter(body -> body.contains(NAME))
              .flatMap(Yaml::parse)
              .orElse(side.get("yaml_body"));
      default -> side;
    };
  }
}
