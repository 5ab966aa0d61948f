package dev.preflight.eks.nodegroup;

import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The attributes of an in-place update that make a group replace its nodes. */
final class RollCauses {
  /** Attributes of a template that describe it, and reach no instance. */
  private static final Set<String> BOOKKEEPING =
      Set.of(
          "arn",
          "default_version",
          "id",
          "latest_version",
          "name",
          "name_prefix",
          "region",
          "tags",
          "tags_all",
          "update_default_version");

  /** Not shown: they are long, or may hold a secret in an encoding that masking cannot see. */
  private static final Set<String> OPAQUE =
      Set.of("user_data", "user_data_base64", "tag_specifications");

  private RollCauses() {}

  /** None if the nodes stay. */
  static List<Cause> of(EksGroup group) {
    if (group.isManaged()) {
      return ofManaged(group);
    }
    return isHeldByProtection(group) ? List.of() : ofRefresh(group);
  }

  private static List<Cause> ofManaged(EksGroup group) {
    Resource resource = group.resource();
    List<Cause> causes = new ArrayList<>();
    if (resource.changes("version")) {
      causes.add(Cause.change(Cause.Kind.VERSION, resource, "version"));
    }
    if (resource.changes("release_version")) {
      causes.add(Cause.change(Cause.Kind.IMAGE, resource, "release_version"));
    }
    if (movesToAnotherTemplateVersion(group)) {
      causes.addAll(ofTemplate(group, "launch_template.version"));
    } else if (causes.isEmpty()
        && resendsVersion(group)
        && group.launchAfter().get("image_id").isUnset()
        && !resource.after().get("ami_type").texts().contains("CUSTOM")) {
      causes.add(
          new Cause(
              Cause.Kind.OTHER,
              "launch_template.version "
                  + resource.after().path("launch_template.version").shown()
                  + " reads back as a number, so every apply sends an update, which takes any newer AMI",
              AttributeRef.of(resource, "launch_template.version")));
    }
    return List.copyOf(causes);
  }

  /** {@code $Latest} and {@code $Default} read back as numbers, so every plan shows them change. */
  private static boolean movesToAnotherTemplateVersion(EksGroup group) {
    Resource resource = group.resource();
    Value target =
        switch (resource.after().path("launch_template.version").text().orElse("")) {
          case "$Latest" -> group.launchAfter().get("latest_version");
          case "$Default" -> group.launchAfter().get("default_version");
          default -> resource.after().path("launch_template.version");
        };
    return resource.before().path("launch_template.version").differsFrom(target)
        && !staysOnLatest(group);
  }

  /** A template's own tags make no new version, though the plan shows its number as unknown. */
  private static boolean staysOnLatest(EksGroup group) {
    Resource resource = group.resource();
    String version = EksGroup.templatePath(resource.before()) + ".version";
    Value before = group.launchBefore();
    Value after = group.launchAfter();
    return group.templateBefore().isPresent()
        && group
            .templateAfter()
            .filter(it -> it.action() == Action.UPDATE)
            .equals(group.templateBefore())
        && before.get("tags_all").differsFrom(after.get("tags_all"))
        && after.get("latest_version").isUnknown()
        && BOOKKEEPING.containsAll(before.changedFields(after))
        && resource.after().path(version).text().filter(it -> !it.startsWith("$")).isEmpty()
        && !resource.before().path(version).differsFrom(before.get("latest_version"));
  }

  /** Whether the provider sends an update to the template version that a managed group is on. */
  static boolean resendsVersion(EksGroup group) {
    Resource resource = group.resource();
    return group.isManaged()
        && resource.action() == Action.UPDATE
        && resource.after().path("launch_template.version").text().orElse("").startsWith("$")
        && resource.changes("launch_template.version")
        && !movesToAnotherTemplateVersion(group);
  }

  /** A refresh replaces instances that are protected from scale-in only when it is told to. */
  static boolean isHeldByProtection(EksGroup group) {
    Value preferences = group.resource().after().path("instance_refresh.preferences");
    return group.resource().before().get("protect_from_scale_in").isTrue()
        && !preferences.get("scale_in_protected_instances").texts().contains("Refresh")
        && !ofRefresh(group).isEmpty();
  }

  private static List<Cause> ofRefresh(EksGroup group) {
    Resource resource = group.resource();
    Value refresh = resource.after().get("instance_refresh");
    if (refresh.isUnset()) {
      return List.of();
    }
    List<Cause> causes = new ArrayList<>();
    Stream.of("launch_template", "mixed_instances_policy", "launch_configuration")
        .filter(resource::changes)
        .filter(path -> !staysOnLatest(group) || !path.equals("launch_template"))
        .findFirst()
        .ifPresent(path -> causes.addAll(ofTemplate(group, path)));
    for (String trigger : refresh.get("triggers").texts()) {
      if (resource.changes(trigger) && (causes.isEmpty() || !trigger.startsWith("launch_"))) {
        String why = trigger + " changes, and is a trigger of instance_refresh";
        causes.add(new Cause(Cause.Kind.OTHER, why, AttributeRef.of(resource, trigger)));
      }
    }
    return List.copyOf(causes);
  }

  /** The group shows only a new version number; what is new in it stands on the template. */
  private static List<Cause> ofTemplate(EksGroup group, String groupPath) {
    List<Cause> causes = new ArrayList<>();
    Value before = group.launchBefore();
    Value after = group.launchAfter();
    boolean bothInPlan = group.templateBefore().isPresent() && group.templateAfter().isPresent();
    for (String path : bothInPlan ? before.changedFields(after) : List.<String>of()) {
      if (!BOOKKEEPING.contains(path)) {
        causes.add(
            new Cause(
                path.equals("image_id") ? Cause.Kind.IMAGE : Cause.Kind.OTHER,
                "launch template " + describe(path, before.get(path), after.get(path)),
                AttributeRef.of(group.templateAfter().orElseThrow(), path)));
      }
    }
    return causes.isEmpty()
        ? List.of(Cause.change(Cause.Kind.OTHER, group.resource(), groupPath))
        : causes;
  }

  private static String describe(String path, Value before, Value after) {
    if (OPAQUE.contains(path)) {
      return path + " changes";
    }
    if (before.items().size() == 1 && after.items().size() == 1) {
      List<String> inner = before.items().get(0).changedFields(after.items().get(0));
      if (inner.size() == 1) {
        return describe(
            path + "." + inner.get(0), before.get(inner.get(0)), after.get(inner.get(0)));
      }
    }
    boolean scalar = before.items().isEmpty() && after.items().isEmpty();
    return scalar ? path + " " + before.shown() + " → " + after.shown() : path + " changes";
  }
}
