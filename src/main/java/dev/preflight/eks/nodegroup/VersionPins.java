package dev.preflight.eks.nodegroup;

import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeShape;
import dev.preflight.model.VersionPin;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Configuration;
import dev.preflight.terraform.plan.Resource;
import java.util.Optional;

/** What would have to change for a group to follow its control plane. EKS never moves it along. */
record VersionPins(EksCluster cluster, EksGroup group) {

  Optional<VersionPin> holding(Optional<NodeShape> before, NodeShape after) {
    Resource resource = group.resource();
    Optional<KubeVersion> target = cluster.controlPlane().after();
    if (target.isEmpty()
        || resource.action() == Action.UNPLANNED
        || resource.action() == Action.FORGET) {
      return Optional.empty();
    }
    Optional<NodeShape.Image> custom = EksGroup.customAmi(after);
    if (custom.isEmpty() && group.isManaged()) {
      return after.version().map(version -> byVersion(version, target.get()));
    }
    Optional<String> oldImage = before.flatMap(NodeShape::image).map(NodeShape.Image::id);
    return custom
        .filter(image -> image.version().isPresent() || oldImage.equals(Optional.of(image.id())))
        .map(image -> notPickedUp(image).orElseGet(() -> byAmi(image, after, target.get())));
  }

  private VersionPin byVersion(KubeVersion version, KubeVersion target) {
    Resource resource = group.resource();
    Configuration code = cluster.plan().configuration();
    Optional<VersionPin.Ceiling> ceiling = AmazonLinux2.ceilingOf(group);
    boolean unset =
        !code.block(resource.address()).isUnset()
            && code.expression(resource.address(), "version").isUnset();
    return new VersionPin(
        VersionPin.Kind.VERSION,
        unset
            ? "version is not set, and EKS never moves a group along with its cluster"
            : "its version is pinned to " + version,
        AttributeRef.of(resource, "version"),
        ceiling
            .filter(top -> target.isAbove(top.last()))
            .map(VersionPin.Ceiling::instead)
            .orElse("set its version to \"" + target + "\", or to the cluster's version"),
        ceiling);
  }

  /** The template has a new AMI, but nothing moves the group's nodes to it. */
  private Optional<VersionPin> notPickedUp(NodeShape.Image image) {
    Resource resource = group.resource();
    Value planned = group.launchAfter().get("image_id");
    if (planned.isUnset() || planned.text().equals(Optional.of(image.id()))) {
      return Optional.empty();
    }
    String because =
        "its nodes keep "
            + image.id()
            + " although the launch template moves to "
            + planned.shown();
    if (!group.isManaged() && resource.after().get("instance_refresh").isUnset()) {
      return Optional.of(
          new VersionPin(
              VersionPin.Kind.IMAGE,
              because,
              AttributeRef.block(resource.address()),
              "add an instance_refresh block, or replace the instances after the apply"));
    }
    AttributeRef version = AttributeRef.of(resource, group.templateVersionPath());
    return Optional.of(
        new VersionPin(
            VersionPin.Kind.IMAGE,
            because,
            version,
            "set the group's template version to the template's latest_version attribute"));
  }

  private VersionPin byAmi(NodeShape.Image image, NodeShape shape, KubeVersion target) {
    String fix = new AmiAdvice(cluster, group, shape, target).fix();
    return new VersionPin(
        VersionPin.Kind.IMAGE,
        "its launch template keeps the AMI " + image.id(),
        image.setting(),
        fix);
  }
}
