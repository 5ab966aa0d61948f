package dev.preflight.eks.nodegroup;

import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.capacity.EksAllocatable;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.kube.Node;
import dev.preflight.kube.Taint;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeShape;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Configuration;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a group's nodes, before and after, from its resource and its launch template. */
public final class NodeShapes {
  private static final String DEFAULT_TYPE = "t3.medium";
  private static final Map<String, String> EFFECTS =
      Map.of(
          "NO_SCHEDULE",
          Taint.NO_SCHEDULE,
          "NO_EXECUTE",
          Taint.NO_EXECUTE,
          "PREFER_NO_SCHEDULE",
          Taint.PREFER_NO_SCHEDULE);

  private final EksCluster cluster;
  private final EksGroup group;
  private final Resource resource;
  private final List<Node> liveNodes;

  NodeShapes(EksCluster cluster, EksGroup group, List<Node> liveNodes) {
    this.cluster = cluster;
    this.group = group;
    this.resource = group.resource();
    this.liveNodes = liveNodes;
  }

  NodeShape before() {
    Value side = resource.before();
    Optional<NodeShape.Image> image =
        customAmi(group.templateBefore(), group.launchBefore().get("image_id"))
            .or(this::reportedAmi);
    Optional<KubeVersion> version =
        image
            .flatMap(NodeShape.Image::version)
            .or(() -> image.isPresent() ? oldestKubelet() : Optional.empty())
            .or(() -> KubeVersion.of(side.get("version")))
            .or(this::oldestKubelet);
    return shape(
        side, group.launchBefore(), group.launchBefore(), version, image, group.subnetsBefore());
  }

  /** {@code newNodes} says whether the nodes take up what the launch template has become. */
  NodeShape after(Optional<NodeShape> before, boolean newNodes) {
    Value launch = newNodes ? nextLaunch() : group.launchBefore();
    Optional<NodeShape.Image> oldImage = before.flatMap(NodeShape::image);
    Optional<NodeShape.Image> image =
        newNodes ? customAmi(group.templateAfter(), launch.get("image_id")) : oldImage;
    if (image.isEmpty() && group.templateAfter().isEmpty() && !resource.changes("ami_type")) {
      // The template is in another Terraform state: a new version of it may hold any AMI.
      image = oldImage.map(old -> NodeShape.Image.unknown(old.setting()));
    }
    Optional<KubeVersion> version;
    if (image.isPresent() || !group.isManaged()) {
      boolean kept = image.map(NodeShape.Image::id).equals(oldImage.map(NodeShape.Image::id));
      version = kept ? before.flatMap(NodeShape::version) : image.flatMap(NodeShape.Image::version);
    } else {
      // A new group that is given no version takes the cluster's.
      version =
          KubeVersion.of(resource.after().get("version"))
              .or(() -> cluster.controlPlane().after().filter(any -> resource.action().creates()));
      image = requestedRelease();
    }
    // Auto Scaling adds instances from the changed launch template, though the running ones stay.
    return shape(
        resource.after(),
        launch,
        group.isManaged() ? launch : nextLaunch(),
        version,
        image,
        Subnets.named(cluster.plan(), resource, group.subnetsAttribute()));
  }

  /** {@code next} is what a further node would launch from. */
  private NodeShape shape(
      Value side,
      Value launch,
      Value next,
      Optional<KubeVersion> version,
      Optional<NodeShape.Image> image,
      List<String> subnets) {
    List<String> types = instanceTypes(cluster, resource, side, launch);
    Machines machines = machines(side, launch);
    Machines further = next.equals(launch) ? machines : machines(side, next);
    Optional<String> name = side.get(group.nameAttribute()).text();
    return new NodeShape(
        name,
        version,
        image,
        types,
        size(side),
        zones(side, subnets),
        subnets,
        registration(side, launch, machines.labels(side)),
        further.allocatable().map(live -> lowered(next).map(live::withPods).orElse(live)));
  }

  private Machines machines(Value side, Value launch) {
    List<String> types = instanceTypes(cluster, resource, side, launch);
    boolean sameMachines = types.equals(instanceTypes(resource.before(), group.launchBefore()));
    boolean capped =
        group.isManaged()
            && launch.get("image_id").isUnset()
            && !side.get("ami_type").texts().contains("CUSTOM");
    return new Machines(
        cluster,
        types,
        sameMachines ? liveNodes : List.of(),
        type ->
            SelfManagedNodes.maxPods(launch)
                .orElse(capped ? EksAllocatable.podCap(type) : Integer.MAX_VALUE));
  }

  /** A max-pods below the one that the live nodes were started with. */
  private Optional<Integer> lowered(Value launch) {
    return SelfManagedNodes.maxPods(launch)
        .filter(
            most ->
                !liveNodes.isEmpty()
                    && !SelfManagedNodes.maxPods(group.launchBefore()).equals(Optional.of(most))
                    && liveNodes.stream().allMatch(node -> node.allocatable().pods() > most));
  }

  /**
   * A new managed group that is given no type, here or in a launch template, gets EKS's default.
   */
  public static List<String> instanceTypes(
      EksCluster cluster, Resource group, Value side, Value launch) {
    Configuration code = cluster.plan().configuration();
    boolean defaulted =
        side.get("instance_types").isUnknown()
            && (side.get("launch_template").isUnset()
                || (launch instanceof Value.Fields && launch.get("instance_type").isUnset()))
            && code.expression(group.address(), "instance_types").isUnset();
    return defaulted ? List.of(DEFAULT_TYPE) : instanceTypes(side, launch);
  }

  static List<String> instanceTypes(Value side, Value launch) {
    List<String> listed = new ArrayList<>(side.get("instance_types").texts());
    for (Value override : side.path("mixed_instances_policy.launch_template.override").items()) {
      listed.addAll(override.get("instance_type").texts());
    }
    return listed.isEmpty() ? launch.get("instance_type").texts() : List.copyOf(listed);
  }

  public static NodeShape.Size size(Value side) {
    Value scaling = side.get("scaling_config").isUnset() ? side : side.get("scaling_config");
    Optional<Integer> desired =
        scaling.get("desired_size").integer().or(() -> side.get("desired_capacity").integer());
    int min = scaling.get("min_size").integer().orElse(0);
    int max = scaling.get("max_size").integer().orElse(Math.max(min, desired.orElse(0)));
    // Auto Scaling moves a desired size that it is not sent into the new bounds.
    return new NodeShape.Size(Math.max(min, Math.min(max, desired.orElse(min))), min, max, false);
  }

  private static NodeShape.Registration registration(
      Value side, Value launch, Map<String, String> platformLabels) {
    Map<String, String> labels = SelfManagedNodes.labels(launch);
    labels.putAll(side.get("labels").textMap());
    Set<Taint> taints = new LinkedHashSet<>(SelfManagedNodes.taints(launch));
    taints.addAll(taints(side.get("taint")));
    boolean complete =
        launch.get("user_data").isUnset()
            && !side.get("node_role_arn").isUnset()
            && !side.get("labels").hasUnknown()
            && !side.get("taint").hasUnknown();
    return new NodeShape.Registration(labels, platformLabels, List.copyOf(taints), complete);
  }

  /** From objects with a key, a value and an effect, in EKS's spelling or Kubernetes'. */
  static List<Taint> taints(Value list) {
    List<Taint> taints = new ArrayList<>();
    for (Value taint : list.items()) {
      String effect = taint.get("effect").text().orElse("");
      String value = taint.get("value").text().orElse("");
      for (String key : taint.get("key").texts()) {
        taints.add(new Taint(key, value, EFFECTS.getOrDefault(effect, effect)));
      }
    }
    return taints;
  }

  /** A group that names an earlier version does not take what this apply adds to the template. */
  private Value nextLaunch() {
    Value named = group.launch(Side.AFTER);
    return named.isUnknown() ? group.launchAfter() : named;
  }

  private Optional<NodeShape.Image> customAmi(Optional<Resource> template, Value id) {
    return template
        .filter(any -> !id.isUnset())
        .map(source -> ami(id, AttributeRef.of(source, "image_id")));
  }

  private NodeShape.Image ami(Value id, AttributeRef setting) {
    return id.text()
        .map(text -> new NodeShape.Image(text, cluster.lookups().versionOfAmi(text), setting))
        .orElse(NodeShape.Image.unknown(setting));
  }

  /** EKS reports a custom AMI as the group's release, even if its template is not in the plan. */
  private Optional<NodeShape.Image> reportedAmi() {
    return Optional.of(resource.before().get("release_version"))
        .filter(release -> release.text().orElse("").startsWith("ami-"))
        .map(id -> ami(id, AttributeRef.of(resource, "launch_template")));
  }

  /** The provider sends a release only when it changes. Bottlerocket's is its own OS version. */
  private Optional<NodeShape.Image> requestedRelease() {
    Value planned = resource.after().get("release_version");
    AttributeRef setting = AttributeRef.of(resource, "release_version");
    if (planned.isUnknown() && resource.action() == Action.UPDATE) {
      return Optional.of(NodeShape.Image.unknown(setting));
    }
    boolean namesKubernetes =
        !resource.after().get("ami_type").text().orElse("").startsWith("BOTTLEROCKET");
    return planned
        .text()
        .filter(release -> resource.action().creates() || resource.changes("release_version"))
        .map(
            release ->
                new NodeShape.Image(
                    release, KubeVersion.parse(release).filter(any -> namesKubernetes), setting));
  }

  private Optional<KubeVersion> oldestKubelet() {
    return KubeVersion.oldestKubelet(liveNodes);
  }

  private List<String> zones(Value side, List<String> subnets) {
    List<Optional<String>> zones = subnets.stream().map(cluster.subnets()::zone).toList();
    Stream<String> known;
    if (!zones.isEmpty() && zones.stream().allMatch(Optional::isPresent)) {
      known = zones.stream().map(Optional::orElseThrow);
    } else if (!side.get("availability_zones").texts().isEmpty()) {
      known = side.get("availability_zones").texts().stream();
    } else {
      boolean sameSubnets = Set.copyOf(subnets).equals(Set.copyOf(group.subnetsBefore()));
      known =
          sameSubnets ? liveNodes.stream().flatMap(node -> node.zone().stream()) : Stream.empty();
    }
    return known.distinct().sorted().toList();
  }
}
