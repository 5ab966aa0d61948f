package dev.preflight.eks.runbook;

import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.AmazonLinux2;
import dev.preflight.eks.nodegroup.AmiAdvice;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.eks.nodegroup.NodeGroupOperations;
import dev.preflight.io.Shell;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.model.Cluster;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.VersionPin;
import dev.preflight.rules.Finding;
import dev.preflight.runbook.Holds;
import dev.preflight.runbook.Move;
import dev.preflight.runbook.NodeSet;
import dev.preflight.runbook.Repair;
import dev.preflight.runbook.RunbookSteps;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** How EKS's node groups are held, upgraded, copied and found. */
public record EksSteps(EksAnalysis analysis) implements RunbookSteps {
  private static final String RELEASE = "release_version";

  @Override
  public List<ResourceAddress> partsOf(Cluster cluster) {
    EksCluster eks = eks(cluster);
    return Stream.concat(
            eks.parts().stream().map(Resource::address), analysis.irsa().providers().serving(eks))
        .toList();
  }

  @Override
  public Optional<Repair> repair(Cluster cluster, Finding finding) {
    return new EksRepairs(eks(cluster), analysis.model()).of(finding);
  }

  @Override
  public List<Edit> hold(Plan plan, Cluster cluster, NodeGroup model) {
    EksGroup group = resources(cluster, model);
    Resource resource = group.resource();
    String template = group.templateVersionPath();
    List<Edit> holds =
        new ArrayList<>(
            Holds.of(
                resource, "", Set.of("update_config", "force_update_version", "instance_refresh")));
    holds.sort(Comparator.comparing(it -> !it.path().equals("version")));
    holds.removeIf(it -> it.path().equals(template));
    holds.replaceAll(
        it -> it.path().equals(RELEASE) && resource.changes("version") ? it.ifPinned() : it);
    Stream.of("version", RELEASE)
        .filter(
            path ->
                resource.after().get(path).isUnknown()
                    && !plan.configuration().expression(resource.address(), path).isUnset()
                    && group.launchBefore().get("image_id").isUnset())
        .forEach(path -> holds.add(Holds.back(resource, path)));
    boolean ownTemplate =
        group
            .templateAfter()
            .filter(it -> it.address().isWithin(Move.unitOf(analysis.model(), model.address())))
            .isPresent();
    Edit pin = Holds.back(resource, template);
    List<Cause> inTemplate =
        model.operation().causes().stream()
            .filter(it -> !it.setting().address().equals(model.address()))
            .toList();
    if (ownTemplate
        && !inTemplate.isEmpty()
        && inTemplate.stream().allMatch(it -> it.kind() == Cause.Kind.IMAGE)) {
      holds.add(Holds.back(group.templateAfter().orElseThrow(), "image_id").or(pin));
    } else if (resource.changes(template)
        || (!ownTemplate
            && cluster.leavesBehind(model)
            && hasOwnAmi(model)
            && pin.value().integer().isPresent())) {
      holds.add(pin);
    }
    return holds;
  }

  @Override
  public List<Edit> holdParts(Cluster cluster) {
    return eks(cluster).addons().stream()
        .map(PlannedAddon::resource)
        .filter(it -> it.changes("addon_version"))
        .map(it -> Holds.back(it, "addon_version"))
        .toList();
  }

  @Override
  public List<AttributeRef> lateSettings(Cluster cluster, ResourceAddress of) {
    return analysis.plan().at(of).stream()
        .flatMap(
            it ->
                Stream.of("vpc_config.subnet_ids", "upgrade_policy", "update_config")
                    .filter(path -> it.changes(path) && it.action() == Action.UPDATE)
                    .map(path -> AttributeRef.of(it, path)))
        .toList();
  }

  @Override
  public List<Edit> toVersion(Cluster cluster, NodeGroup model, KubeVersion version) {
    EksGroup group = resources(cluster, model);
    ResourceAddress address = group.address();
    NodeShape shape = model.after().or(model::before).orElseThrow();
    AmiAdvice advice = new AmiAdvice(eks(cluster), group, shape, version);
    if (!hasOwnAmi(model)) {
      return List.of(Edit.set(address, "version", version), advice.release().ifPinned());
    }
    Edit pickedUp = Edit.unknown(address, group.templateVersionPath(), "");
    Optional<VersionPin> stale = model.pin().filter(it -> it.setting().address().equals(address));
    return List.of(
        stale.map(it -> Edit.unknown(address, pickedUp.path(), it.fix())).orElseGet(advice::edit),
        pickedUp);
  }

  /** A module may take the update_config only as a whole. */
  @Override
  public List<Repair> lessSurge(Cluster cluster, NodeGroup group) {
    Resource resource = analysis.plan().at(group.address()).orElseThrow();
    if (!NodeGroupOperations.knowsUpdateStrategy(resource)) {
      return List.of();
    }
    Edit minimal = Edit.set(group.address(), "update_config.update_strategy", "MINIMAL");
    Map<String, Value> whole =
        new TreeMap<>(resource.latest("update_config").items().get(0).fields());
    whole.values().removeIf(it -> it.integer().equals(Optional.of(0)));
    whole.put("update_strategy", minimal.value());
    Edit block = Edit.of(Edit.Kind.SET, group.address(), "update_config", new Value.Fields(whole));
    return List.of(new Repair(Repair.When.EARLIER, List.of(minimal.or(block))));
  }

  @Override
  public List<Edit> asSibling(Move move, ResourceAddress copy) {
    EksGroup group = resources(move.cluster(), move.from());
    Value planned = group.resource().after();
    String attribute = group.nameAttribute();
    String name =
        planned
            .get(attribute)
            .text()
            .filter(any -> group.resource().changes(attribute))
            .orElseGet(() -> move.freeName(Move.namesAfter(move.from().name(), '-')));
    List<Edit> edits = new ArrayList<>();
    if (planned.get(attribute + "_prefix").text().isPresent()) {
      edits.add(
          Edit.set(copy, attribute + "_prefix", name + "-").or(Edit.unknown(copy, attribute, "")));
      edits.add(Edit.unknown(copy, attribute, ""));
    } else {
      edits.add(Edit.set(copy, attribute, name));
    }
    Stream.of("version", RELEASE)
        .filter(path -> group.isManaged() && (hasOwnAmi(move.from()) || path.equals(RELEASE)))
        .forEach(path -> edits.add(Edit.unknown(copy, path, "")));
    String size = group.desiredAttribute();
    int running = Math.min(move.from().nodeCount(), move.from().after().orElseThrow().size().max());
    if (!group.resource().changes(size) && planned.path(size).integer().isPresent()) {
      edits.add(Edit.of(Edit.Kind.SET, copy, size, new Value.Num(BigDecimal.valueOf(running))));
    }
    // EKS makes a new group only on the cluster's own version.
    KubeVersion version = move.cluster().controlPlane().after().orElse(null);
    if (version != null && !hasOwnAmi(move.from())) {
      if (!KubeVersion.of(planned.get("version")).equals(Optional.of(version))
          && !move.cluster().leavesBehind(move.from())) {
        edits.addAll(toVersion(move.cluster(), move.from(), version));
      }
      AmazonLinux2.successorOn(version, planned.get("ami_type").text().orElse(""))
          .ifPresent(type -> edits.add(Edit.set(copy, "ami_type", type)));
    }
    return edits;
  }

  @Override
  public List<String> placement() {
    return List.of("labels", "taint");
  }

  @Override
  public Optional<String> subnetsAttribute(NodeGroup group) {
    return Optional.of(EksGroup.isManaged(group) ? "subnet_ids" : "vpc_zone_identifier");
  }

  /**
   * No label names an Auto Scaling group, and a generated name is not known yet, so EC2 is asked.
   */
  @Override
  public Optional<NodeSet> nodes(Cluster cluster, NodeGroup group) {
    if (!EksGroup.isManaged(group)
        && !group.address().block().startsWith(EksGroup.SELF_MANAGED + ".")) {
      return Optional.empty();
    }
    String name =
        group.before().or(group::after).flatMap(NodeShape::name).orElse(group.name() + "*");
    String tag = EksGroup.isManaged(group) ? "eks:nodegroup-name" : "aws:autoscaling:groupName";
    String listing =
        aws(
            cluster,
            "ec2",
            "describe-instances",
            "--filters",
            "Name=tag:" + tag + ",Values=" + name,
            "Name=tag-key,Values=kubernetes.io/cluster/" + cluster.name(),
            "Name=instance-state-name,Values=running",
            "--query=Reservations[].Instances[].PrivateDnsName",
            "--output=text");
    return NodeSet.labelled(group).or(() -> Optional.of(new NodeSet("$(" + listing + ")")));
  }

  /** The provider starts an instance refresh, and does not wait for it. */
  @Override
  public List<String> finishRoll(Move move, NodeGroup group) {
    Optional<String> name = group.before().flatMap(NodeShape::name);
    if (name.isEmpty()
        || EksGroup.isManaged(group)
        || group.operation().kind() != Operation.Kind.ROLL) {
      return List.of();
    }
    String status =
        aws(
            move.cluster(),
            "autoscaling",
            "describe-instance-refreshes",
            "--auto-scaling-group-name=" + name.get(),
            "--query=InstanceRefreshes[0].Status",
            "--output=text");
    return List.of(
        "while " + status + " | grep -E 'Pending|InProgress|Baking'; do sleep 30; done",
        status + " | grep Successful");
  }

  @Override
  public List<String> awaitAddons(Cluster cluster) {
    return eks(cluster).addons().stream()
        .filter(PlannedAddon::stays)
        .map(
            it ->
                aws(
                    cluster,
                    "eks",
                    "wait",
                    "addon-active",
                    "--cluster-name=" + cluster.name(),
                    "--addon-name=" + it.name()))
        .toList();
  }

  private static boolean hasOwnAmi(NodeGroup group) {
    return !EksGroup.isManaged(group) || group.after().flatMap(EksGroup::customAmi).isPresent();
  }

  private EksGroup resources(Cluster cluster, NodeGroup group) {
    return eks(cluster).resourcesOf(group).orElseThrow();
  }

  private EksCluster eks(Cluster cluster) {
    return analysis.resources().cluster(cluster.key()).orElseThrow();
  }

  private String aws(Cluster cluster, String... words) {
    String region = eks(cluster).scope().region();
    return "aws "
        + Shell.command(words)
        + (region.isEmpty() ? "" : " " + Shell.quote("--region=" + region));
  }
}
