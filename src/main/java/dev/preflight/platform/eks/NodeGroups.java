package dev.preflight.platform.eks;

import dev.preflight.live.kube.Node;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Pin;
import dev.preflight.plan.Resource;
import dev.preflight.plan.Value;
import java.util.List;
import java.util.Optional;

/** Turns a cluster's managed and self-managed groups into the model's. */
final class NodeGroups {
  private final Site site;
  private final Membership membership;

  NodeGroups(Site site) {
    this.site = site;
    this.membership = new Membership(site.cluster(), site.nodes(), site.aws());
  }

  List<NodeGroup> all() {
    return site.cluster().groups().stream().map(this::model).toList();
  }

  private NodeGroup model(EksGroup group) {
    Resource resource = group.resource();
    List<Node> liveNodes = membership.of(group);
    Shapes shapes = new Shapes(site, group, liveNodes);
    Optional<NodeShape> before =
        resource.existsBefore() ? Optional.of(shapes.before()) : Optional.empty();
    Operation operation = new Operations(site, group, before, liveNodes).planned();
    Refusals refusals = new Refusals(site, group, operation);
    Optional<NodeShape> after = before;
    if (refusals.comeFirst()) {
      operation = new Operation.Untouched();
    } else if (resource.action().changes()) {
      boolean newNodes = resource.action().creates() || operation instanceof Operation.Roll;
      after =
          resource.existsAfter() ? Optional.of(shapes.after(before, newNodes)) : Optional.empty();
    }
    Optional<Pin> pin = after.flatMap(shape -> new Pins(site, group).holding(before, shape));
    return new NodeGroup(
        resource.address(),
        name(group),
        before,
        after,
        operation,
        liveNodes,
        pin,
        refusals.all(),
        refusals.undecided());
  }

  /** A generated name is mostly a time stamp, so people know the group by its prefix. */
  private static String name(EksGroup group) {
    Resource resource = group.resource();
    Value side = resource.existsBefore() ? resource.before() : resource.after();
    String attribute = group.isManaged() ? "node_group_name" : "name";
    return side.get(attribute + "_prefix")
        .text()
        .filter(prefix -> !prefix.equals("terraform-"))
        .map(prefix -> prefix.replaceFirst("[-_]$", ""))
        .or(() -> side.get(attribute).text())
        .orElse(resource.address().text());
  }
}
