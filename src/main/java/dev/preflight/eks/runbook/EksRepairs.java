package dev.preflight.eks.runbook;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.io.json.Value;
import dev.preflight.model.GroupId;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.rules.Finding;
import dev.preflight.runbook.Move;
import dev.preflight.runbook.Repair;
import dev.preflight.runbook.Repair.When;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The edits that clear findings about one EKS cluster. */
record EksRepairs(EksCluster cluster, Model model) {
  /** A change to one of these replaces a group, whatever its address. */
  private static final List<String> FIXED =
      List.of(
          "instance_types",
          "subnet_ids",
          "ami_type",
          "capacity_type",
          "node_role_arn",
          "disk_size");

  Optional<Repair> of(Finding finding) {
    Resource resource =
        cluster.parts().stream()
            .filter(it -> it.address().equals(finding.address()))
            .findFirst()
            .orElse(null);
    if (resource == null) {
      return Optional.empty();
    }
    return switch (finding.rule()) {
      case "oidc-issuer-conflict" ->
          Repair.of(
              resource.existsBefore() ? When.EARLIER : When.NOW,
              resource.type().equals("aws_eks_identity_provider_config")
                  ? List.of(Edit.remove(resource.address()))
                  : List.of());
      case "addon-incompatible" -> addonVersion(new PlannedAddon(resource), finding);
      case "node-change-refused", "nodes-destroyed" ->
          cluster.model().groups().stream()
              .filter(it -> finding.group().equals(Optional.of(GroupId.of(it))))
              .findFirst()
              .flatMap(group -> cluster.resourcesOf(group).map(it -> keepNodes(group, it, finding)))
              .flatMap(edits -> Repair.of(When.NOW, edits));
      default -> Optional.empty();
    };
  }

  private List<Edit> keepNodes(NodeGroup group, EksGroup resources, Finding finding) {
    boolean orderHelps =
        finding.rule().equals("nodes-destroyed")
            || finding.setting().path().equals(resources.nameAttribute());
    return moved(resources).orElseGet(() -> orderHelps ? createFirst(group, resources) : List.of());
  }

  private Optional<Repair> addonVersion(PlannedAddon addon, Finding finding) {
    return cluster
        .target()
        .filter(any -> finding.setting().equals(addon.versionSetting()))
        .map(target -> AwsTopic.addonFor(addon.name(), target.toString()))
        .flatMap(key -> cluster.aws().get(AwsTopic.ADDON_VERSIONS, cluster.scope(), key).known())
        .flatMap(offered -> offered.stream().filter(Eks.AddonVersion::isDefault).findFirst())
        .flatMap(
            it ->
                Repair.of(
                    cluster.rises() ? When.WITH_NEW_VERSION : When.NOW,
                    List.of(Edit.set(addon.address(), finding.setting().path(), it.version()))));
  }

  /** A group that goes while another of its name comes has only changed its address. */
  private Optional<List<Edit>> moved(EksGroup one) {
    String name = one.nameAttribute();
    for (Resource other : cluster.parts(one.resource().type())) {
      Resource from = one.resource().existsBefore() ? one.resource() : other;
      Resource to = one.resource().existsBefore() ? other : one.resource();
      if (!from.existsAfter()
          && !to.existsBefore()
          && !from.before().get(name).differsFrom(to.after().get(name))
          && FIXED.stream()
              .noneMatch(
                  it ->
                      !to.after().get(it).isUnknown()
                          && from.before().get(it).differsFrom(to.after().get(it)))) {
        ResourceAddress source = Move.unitOf(model, from.address());
        ResourceAddress target = Move.unitOf(model, to.address());
        boolean whole =
            !source.equals(from.address())
                && from.address().rebased(source, target).equals(to.address());
        return Optional.of(
            List.of(
                whole
                    ? Edit.of(Edit.Kind.MOVE, source, target)
                    : Edit.of(Edit.Kind.MOVE, from.address(), to.address())));
      }
    }
    return Optional.empty();
  }

  /** The new group has to come first, and so under another name. */
  private List<Edit> createFirst(NodeGroup group, EksGroup resources) {
    Resource resource = resources.resource();
    List<Edit> edits = new ArrayList<>();
    if (resource.action() == Action.DELETE_THEN_CREATE) {
      String path = "lifecycle.create_before_destroy";
      edits.add(Edit.of(Edit.Kind.SET, resource.address(), path, new Value.Bool(true)));
    }
    if (resource.action().replaces() && !resource.changes(resources.nameAttribute())) {
      Move move = new Move(cluster.model(), group, Optional.empty());
      String name = move.freeName(Move.namesAfter(group.name(), '-'));
      edits.add(Edit.set(resource.address(), resources.nameAttribute(), name));
    }
    // EKS makes a new group only on the cluster's own version.
    Optional<KubeVersion> planned = KubeVersion.of(resource.after().get("version"));
    cluster
        .target()
        .filter(version -> !edits.isEmpty() && planned.filter(version::isAbove).isPresent())
        .ifPresent(version -> edits.add(Edit.set(resource.address(), "version", version)));
    return edits;
  }
}
