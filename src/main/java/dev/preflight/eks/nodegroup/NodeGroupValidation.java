package dev.preflight.eks.nodegroup;

import dev.preflight.aws.AwsTopic;
import dev.preflight.eks.cluster.ClusterValidation;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nextnode.Launch;
import dev.preflight.io.Shell;
import dev.preflight.io.json.Value;
import dev.preflight.model.ApiConstraints;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.model.RejectedChange;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Changes to a group that plan cleanly and that AWS then turns down. */
final class NodeGroupValidation {
  private static final Pattern RELEASE = Pattern.compile("\\d{1,9}(\\.\\d{1,9}){1,2}(-20\\d{6}$)?");

  private final EksCluster cluster;
  private final EksGroup group;
  private final Resource resource;
  private final List<RejectedChange> found = new ArrayList<>();
  private boolean comeFirst;

  NodeGroupValidation(EksCluster cluster, EksGroup group, Operation operation) {
    this.cluster = cluster;
    this.group = group;
    this.resource = group.resource();
    if (!resource.action().changes() || !resource.existsAfter()) {
      return;
    }
    boolean oldNodesGoFirst = resource.action() == Action.DELETE_THEN_CREATE;
    nameInUse().ifPresent(refusal -> add(refusal, !oldNodesGoFirst));
    Map<String, ApiConstraints.Part> tied = new HashMap<>();
    tied.put(
        "template",
        new ApiConstraints.Part(
            group.templateAfter().filter(template -> !template.data()),
            launch(Side.BEFORE),
            launch(Side.AFTER)));
    cluster
        .resourceOrDataSource()
        .ifPresent(own -> tied.put("cluster", ApiConstraints.Part.of(own)));
    ClusterValidation.CONSTRAINTS
        .refusals(resource, tied)
        .forEach(refusal -> add(refusal, !oldNodesGoFirst));
    Stream.of(otherArchitecture(), versionBehindCluster(), goesBack())
        .flatMap(Optional::stream)
        .forEach(refusal -> add(refusal, !oldNodesGoFirst));
    // An update sends its sizes after the roll.
    sizeOutOfBounds()
        .ifPresent(
            refusal -> add(refusal, !oldNodesGoFirst && operation.kind() != Operation.Kind.ROLL));
  }

  List<RejectedChange> all() {
    boolean anyCertain = found.stream().anyMatch(RejectedChange::certain);
    return found.stream().filter(one -> one.certain() || !anyCertain).toList();
  }

  List<String> undecided() {
    return Stream.of(
            "scaling_config.min_size", "scaling_config.desired_size", "scaling_config.max_size")
        .filter(path -> resource.after().path(path).isUnknown())
        .toList();
  }

  /** Whether the apply fails before it touches any of the group's nodes. */
  boolean comeFirst() {
    return comeFirst;
  }

  private void add(RejectedChange refusal, boolean beforeAnyNode) {
    boolean afterRoll = !beforeAnyNode && resource.action() == Action.UPDATE;
    found.add(
        refusal.costing(
            afterRoll
                ? "The nodes are replaced first, and then the apply stops."
                : RejectedChange.costOf(resource.action())));
    comeFirst |= beforeAnyNode && refusal.certain();
  }

  private Optional<RejectedChange> nameInUse() {
    String attribute = group.nameAttribute();
    Optional<String> wanted =
        resource.after().get(attribute).text().filter(any -> resource.action().creates());
    if (wanted.isEmpty()) {
      return Optional.empty();
    }
    String name = wanted.get();
    Resource holder =
        cluster.parts(resource.type()).stream()
            .filter(other -> other.before().get(attribute).text().equals(wanted))
            .findFirst()
            .orElse(null);
    if (holder == null) {
      String listed = "EKS lists it, and this Terraform state does not hold it";
      return taken(name, listed, "import the group, or choose another name", List.of())
          .filter(any -> existsOutsideThePlan(name));
    }
    if (holder.equals(resource)) {
      String why = Cause.summary(Cause.ofDestruction(resource));
      String fix = "give this group another name in the same edit; see: preflight fix";
      return taken(
              name,
              (resource.action() == Action.CREATE_AND_FORGET
                      ? "the old group is forgotten and goes on existing: "
                      : "the group is replaced, new one first: ")
                  + why,
              fix,
              List.of())
          .filter(any -> resource.action() != Action.DELETE_THEN_CREATE);
    }
    boolean goes = holder.action().destroys();
    String unordered = goes ? ", and nothing makes the create wait for its delete" : "";
    String fix =
        goes
            ? "if it is the same group, keep it with a moved block from %s to %s"
                .formatted(holder, resource)
            : "choose another name";
    return taken(name, holder + " holds the name" + unordered, fix, List.of(holder.address()));
  }

  private Optional<RejectedChange> taken(
      String name, String evidence, String fix, List<ResourceAddress> related) {
    String reason =
        "a group named " + Phrases.quoted(name) + " still exists when the new one is created";
    AttributeRef setting = AttributeRef.of(resource, group.nameAttribute());
    return Optional.of(new RejectedChange(reason, List.of(evidence), fix, setting, related));
  }

  private boolean existsOutsideThePlan(String name) {
    return group.isManaged()
        && cluster
            .live(AwsTopic.NODEGROUPS)
            .known()
            .filter(all -> all.stream().anyMatch(live -> live.name().equals(name)))
            .isPresent();
  }

  private Value launch(Side side) {
    return cluster.lookups().launch(group, side);
  }

  /** Auto Scaling tries the template whenever it is given one, and EKS compares the AMI type. */
  private Optional<RejectedChange> otherArchitecture() {
    boolean sent =
        resource.action().creates()
            || resource.changes(EksGroup.templatePath(resource.after()))
            || resource.changes("mixed_instances_policy");
    if (!sent) {
      return Optional.empty();
    }
    Optional<String> before =
        resource.existsBefore()
            ? Launch.of(cluster, group, Side.BEFORE).otherArchitecture()
            : Optional.empty();
    Launch after = Launch.of(cluster, group, Side.AFTER);
    AttributeRef setting = after.ami().setting();
    return after
        .otherArchitecture()
        .filter(reason -> !before.equals(Optional.of(reason)))
        .map(
            why ->
                new RejectedChange(why, List.of(), Launch.SAME_ARCHITECTURE, setting, List.of()));
  }

  /**
   * The API's text accepts only the cluster's version, though groups a minor behind have been made.
   */
  private Optional<RejectedChange> versionBehindCluster() {
    KubeVersion version = KubeVersion.of(resource.after().get("version")).orElse(null);
    KubeVersion target = cluster.target().orElse(null);
    if (!resource.action().creates()
        || version == null
        || target == null
        || !target.isAbove(version)) {
      return Optional.empty();
    }
    String reason =
        "EKS documents that a new node group takes only the cluster's version, which is %s and not %s"
            .formatted(target, version);
    String fix = "set version = \"%s\"".formatted(target);
    return Optional.of(RejectedChange.of(resource, "version", reason, fix).uncertain());
  }

  /** The API's text forbids it, and the guide to rolling a cluster back does it. */
  private Optional<RejectedChange> goesBack() {
    if (resource.action() != Action.UPDATE || cluster.controlPlane().minorsGained() < 0) {
      return Optional.empty();
    }
    return Stream.of("version", "release_version")
        .filter(path -> isEarlier(resource.after().get(path), resource.before().get(path)))
        .findFirst()
        .map(
            path ->
                RejectedChange.of(
                        resource,
                        path,
                        "EKS documents that a node group cannot go back to an earlier " + path,
                        "add a new node group on it, and drain this one into it",
                        resource.describeChange(path))
                    .uncertain());
  }

  private static boolean isEarlier(Value version, Value other) {
    long[] numbers = numbers(version);
    return numbers.length > 1 && Arrays.compare(numbers, numbers(other)) < 0;
  }

  /** Of {@code 1.31.7-20250620}, or Bottlerocket's {@code 1.42.0} before its commit. */
  private static long[] numbers(Value version) {
    Matcher found = RELEASE.matcher(version.text().orElse(""));
    return found.lookingAt()
        ? Stream.of(found.group().replace('-', '.').split("\\."))
            .mapToLong(Long::parseLong)
            .toArray()
        : new long[0];
  }

  private Optional<RejectedChange> sizeOutOfBounds() {
    boolean sent =
        resource.action().creates()
            || resource.changes("scaling_config")
            || resource.changes("update_config");
    if (!group.isManaged() || !sent) {
      return Optional.empty();
    }
    Value scaling = resource.after().get("scaling_config");
    int desired = NodeShapes.size(resource.after()).desired();
    String moveDesired =
        "change desired_size too; if ignore_changes hides it, first run `aws eks update-nodegroup-config --cluster-name %s --nodegroup-name %s --scaling-config minSize=%s,maxSize=%s,desiredSize=%s%s`"
            .formatted(
                Shell.quote(cluster.name()),
                Shell.quote(resource.latest("node_group_name").text().orElse("NAME")),
                scaling.get("min_size").integer().orElse(desired),
                scaling.get("max_size").integer().orElse(desired),
                desired,
                cluster.scope().region().isEmpty()
                    ? ""
                    : " --region " + Shell.quote(cluster.scope().region()));
    return exceeds(
            "scaling_config.min_size",
            "scaling_config.max_size",
            "put min_size at or below max_size")
        .or(() -> exceeds("scaling_config.min_size", "scaling_config.desired_size", moveDesired))
        .or(() -> exceeds("scaling_config.desired_size", "scaling_config.max_size", moveDesired))
        .or(
            () ->
                exceeds(
                    "update_config.max_unavailable",
                    "scaling_config.max_size",
                    "put max_unavailable at or below max_size"));
  }

  private Optional<RejectedChange> exceeds(String lower, String upper, String fix) {
    Optional<Integer> low = resource.after().path(lower).integer();
    Optional<Integer> high = resource.after().path(upper).integer();
    if (low.isEmpty() || high.isEmpty() || low.get() <= high.get()) {
      return Optional.empty();
    }
    return Optional.of(
        new RejectedChange(
            leaf(lower) + " " + low.get() + " is above " + leaf(upper) + " " + high.get(),
            Stream.of(lower, upper)
                .filter(resource::changes)
                .map(resource::describeChange)
                .toList(),
            fix,
            AttributeRef.of(
                resource, resource.changes(upper) && !resource.changes(lower) ? upper : lower),
            List.of()));
  }

  private static String leaf(String path) {
    return path.substring(path.indexOf('.') + 1);
  }
}
