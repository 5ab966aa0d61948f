package dev.preflight.platform.eks;

import dev.preflight.live.aws.AwsTopic;
import dev.preflight.live.aws.Ec2;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Pin;
import dev.preflight.model.Setting;
import dev.preflight.plan.Action;
import dev.preflight.plan.Configuration;
import dev.preflight.plan.Resource;
import dev.preflight.plan.Value;
import java.util.Optional;

/** What would have to change for a group to follow its control plane. EKS never moves it along. */
record Pins(Site site, EksGroup group) {

  Optional<Pin> holding(Optional<NodeShape> before, NodeShape after) {
    Resource resource = group.resource();
    Optional<KubeVersion> target = site.controlPlane().after();
    if (target.isEmpty()
        || resource.action() == Action.UNPLANNED
        || resource.action() == Action.FORGET) {
      return Optional.empty();
    }
    Optional<NodeShape.Image> custom =
        after.image().filter(image -> !image.setting().path().equals("release_version"));
    if (custom.isEmpty() && group.isManaged()) {
      return after.version().map(version -> byVersion(version, target.get()));
    }
    Optional<String> oldImage = before.flatMap(NodeShape::image).map(NodeShape.Image::id);
    return custom
        .filter(image -> image.version().isPresent() || oldImage.equals(Optional.of(image.id())))
        .map(image -> notPickedUp(image).orElseGet(() -> byImage(image, after, target.get())));
  }

  private Pin byVersion(KubeVersion version, KubeVersion target) {
    Resource resource = group.resource();
    Configuration code = site.plan().configuration();
    boolean unset =
        !code.block(resource.address()).isUnset()
            && code.expression(resource.address(), "version").isUnset();
    return new Pin(
        Pin.Kind.VERSION,
        unset
            ? "version is not set, and EKS never moves a group along with its cluster"
            : "its version is pinned to " + version,
        Setting.of(resource, "version"),
        "set its version to \"" + target + "\", or to the cluster's version");
  }

  /** The template has a new image, but nothing moves the group's nodes to it. */
  private Optional<Pin> notPickedUp(NodeShape.Image image) {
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
          new Pin(
              Pin.Kind.IMAGE,
              because,
              Setting.block(resource.address()),
              "add an instance_refresh block, or replace the instances after the apply"));
    }
    Setting version = Setting.of(resource, EksGroup.templatePath(resource.after()) + ".version");
    return Optional.of(
        new Pin(
            Pin.Kind.IMAGE,
            because,
            version,
            "set the group's template version to the template's latest_version attribute"));
  }

  private Pin byImage(NodeShape.Image image, NodeShape shape, KubeVersion target) {
    String name = site.surroundings().image(image.id()).map(Ec2.Image::name).orElse("");
    boolean arm = "arm64".equals(shape.registration().platformLabels().get("kubernetes.io/arch"));
    String parameter = ImageParameters.successor(name, arm, target);
    String fix =
        site.aws()
            .get(AwsTopic.PARAMETER, site.cluster().scope(), parameter)
            .known()
            .map(
                id ->
                    "set the image to \""
                        + id
                        + "\" ("
                        + parameter
                        + "), or to your own build for "
                        + target)
            .orElse(
                "set the image to one for "
                    + target
                    + "; AWS's own comes from: aws ssm get-parameter --name "
                    + parameter);
    return new Pin(
        Pin.Kind.IMAGE, "its launch template keeps the image " + image.id(), image.setting(), fix);
  }
}
