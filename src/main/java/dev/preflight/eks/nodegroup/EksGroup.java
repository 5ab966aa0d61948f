package dev.preflight.eks.nodegroup;

import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;
import java.util.Optional;

/**
 * A managed node group or a self-managed Auto Scaling group, with what it launches from.
 *
 * @param templateBefore the launch template or launch configuration in use, if the plan has it
 * @param templateAfter likewise after the apply; most often the same resource
 */
public record EksGroup(
    Resource resource, Optional<Resource> templateBefore, Optional<Resource> templateAfter) {
  public static final String MANAGED = "aws_eks_node_group";
  public static final String SELF_MANAGED = "aws_autoscaling_group";
  private static final KubeVersion FIRST_ON_AL2023 = new KubeVersion(1, 30);

  public static boolean isGroup(Resource resource) {
    return resource.type().equals(MANAGED) || resource.type().equals(SELF_MANAGED);
  }

  /** Whether the model's group is a managed node group. */
  public static boolean isManaged(NodeGroup group) {
    return group.address().block().startsWith(MANAGED + ".");
  }

  /** The AMI that a launch template sets, as against a release of the one that EKS chooses. */
  public static Optional<NodeShape.Image> customAmi(NodeShape shape) {
    return shape.image().filter(image -> !image.setting().path().equals("release_version"));
  }

  public String subnetsAttribute() {
    return isManaged() ? "subnet_ids" : "vpc_zone_identifier";
  }

  public ResourceAddress address() {
    return resource.address();
  }

  public String nameAttribute() {
    return isManaged() ? "node_group_name" : "name";
  }

  public String desiredAttribute() {
    return isManaged() ? "scaling_config.desired_size" : "desired_capacity";
  }

  public boolean isManaged() {
    return resource.type().equals(MANAGED);
  }

  /** Its name in AWS now; empty for a new group. */
  public Optional<String> nameBefore() {
    return resource.before().get(nameAttribute()).text();
  }

  public List<String> subnetsBefore() {
    return resource.before().get(subnetsAttribute()).texts();
  }

  /** The block that names its launch template and the version. */
  public Value templateBlock(Side side) {
    return side.of(resource).path(templatePath(side.of(resource)));
  }

  /** The settings that its present nodes were launched with. */
  public Value launchBefore() {
    return templateBefore.map(Resource::before).orElse(Value.ABSENT);
  }

  /** The template's settings after the apply. Nodes take them only if the group moves to them. */
  public Value launchAfter() {
    return templateAfter.map(Resource::after).orElse(Value.ABSENT);
  }

  /**
   * What a node would launch from on one side of the apply: absent with no template, and unknown
   * when the group names a template, or a version of it, that the plan does not show.
   */
  public Value launch(Side side) {
    Value values = side.of(resource);
    Value named = templateBlock(side);
    if ((side == Side.BEFORE ? templateBefore : templateAfter).isEmpty()) {
      return named.isUnset() && values.get("launch_configuration").isUnset()
          ? Value.ABSENT
          : Value.UNKNOWN;
    }
    if (side == Side.BEFORE) {
      Value newest = Side.BEFORE.of(templateBefore.orElseThrow());
      boolean lags =
          named
              .get("version")
              .integer()
              .flatMap(own -> newest.get("latest_version").integer().map(latest -> own < latest))
              .orElse(false);
      return lags && resource.changes(templatePath(values)) ? Value.UNKNOWN : newest;
    }
    Resource template = templateAfter.orElseThrow();
    Value version =
        named.get("version").isUnset() || named.get("version").texts().contains("$Default")
            ? template.after().get("default_version")
            : named.get("version");
    Optional<Integer> wanted = version.integer();
    Optional<Integer> latest = Side.BEFORE.of(template).get("latest_version").integer();
    if (template.action().creates()
        || wanted.isEmpty()
        || latest.isEmpty()
        || wanted.get() > latest.get()) {
      return template.after();
    }
    boolean stays =
        resource.action() == Action.NO_OP
            || (resource.action() == Action.UPDATE && !resource.changes(templatePath(values)));
    return stays || wanted.equals(latest) ? Side.BEFORE.of(template) : Value.UNKNOWN;
  }

  /**
   * A managed group's AMI type. One that is given none, and no image, gets its version's default.
   */
  public Optional<String> amiType(Side side, Optional<KubeVersion> version) {
    Value type = side.of(resource).get("ami_type");
    boolean defaulted =
        side == Side.AFTER
            && type.isUnknown()
            && resource.action().creates()
            && launch(side).get("image_id").isUnset();
    return defaulted
        ? version.map(
            minor -> FIRST_ON_AL2023.isAbove(minor) ? "AL2_x86_64" : "AL2023_x86_64_STANDARD")
        : type.text();
  }

  /** The launch template that this apply deletes or replaces, though the group still names it. */
  public Optional<ResourceAddress> lostTemplate() {
    Value named = templateBlock(Side.AFTER);
    Value id = named.get("id").isUnset() ? named.get("launch_template_id") : named.get("id");
    if (id.isUnknown() && resource.action() == Action.UPDATE) {
      return Optional.empty();
    }
    // A replacement may keep the name, and never keeps the id.
    return templateAfter
        .filter(
            template ->
                template.type().equals("aws_launch_template") && template.action().destroys())
        .filter(template -> !template.existsAfter() || id.text().isPresent())
        .map(Resource::address);
  }

  public String templateVersionPath() {
    return templatePath(resource.after()) + ".version";
  }

  public AttributeRef templateSetting() {
    return AttributeRef.of(resource, templatePath(resource.after()));
  }

  /** The path of the block that names the launch template, on one side of the group. */
  public static String templatePath(Value side) {
    return side.get("mixed_instances_policy").isUnset()
        ? "launch_template"
        : "mixed_instances_policy.launch_template.launch_template_specification";
  }
}
