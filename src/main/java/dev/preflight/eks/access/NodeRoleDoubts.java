package dev.preflight.eks.access;

import dev.preflight.aws.iam.Grants;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.io.json.Value;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.terraform.Side;
import java.util.List;

/** Changes to the roles of a cluster's nodes that EKS can do without, and pods may not. */
public record NodeRoleDoubts(EksAnalysis eks, EksCluster cluster, UsageGraph graph) {
  public void add() {
    NewRoleUses roles = new NewRoleUses(eks, cluster);
    for (EksGroup group : cluster.groups()) {
      if (group.resource().existsBefore() && group.resource().existsAfter()) {
        if (movesToKnownProfile(group)
            && roles.roleOf(group).flatMap(IamRole::resource).isEmpty()) {
          graph.doubt(
              group.templateAfter().orElseThrow(),
              "The plan does not show the role of the next node, or it has none.");
        }
        if (!eks.iam().withEditedGrants().isEmpty()
            && MetadataAccess.of(group, Side.AFTER, cluster).reachable() != Truth.NO) {
          roles
              .roleOf(group)
              .filter(eks.iam().withEditedGrants()::contains)
              .ifPresent(this::doubtOwnPolicies);
        }
      }
    }
  }

  private static boolean movesToKnownProfile(EksGroup group) {
    if (group.isManaged() || group.templateAfter().isEmpty()) {
      return false;
    }
    Value before = group.launch(Side.BEFORE).get("iam_instance_profile");
    Value after = group.launch(Side.AFTER).get("iam_instance_profile");
    return !before.hasUnknown() && !after.hasUnknown() && before.differsFrom(after);
  }

  /** What AWS's own policies are for is known. One that the team wrote is there for some pod. */
  private void doubtOwnPolicies(IamRole role) {
    Grants grants = eks.iam().grants(role);
    List<String> ofAws =
        grants.before().stream()
            .filter(it -> it.id().contains(":iam::aws:policy/"))
            .map(Grants.Grant::name)
            .toList();
    if (!ofAws.containsAll(grants.loss().policies())) {
      grants.causes().stream()
          .flatMap(cause -> eks.plan().at(cause.address()).stream())
          .forEach(
              it ->
                  graph.doubt(
                      it,
                      "preflight does not know which pods use this through the node role %s."
                          .formatted(role.name())));
    }
  }
}
