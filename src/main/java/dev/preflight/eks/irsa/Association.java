package dev.preflight.eks.irsa;

import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.IamRoles;
import dev.preflight.aws.iam.ServiceAccountPattern;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A Pod Identity association of the plan, or of an add-on, on one side of the apply. */
public record Association(
    Resource resource, String prefix, ServiceAccountPattern account, Value values) {
  static final String TYPE = "aws_eks_pod_identity_association";
  static final String NO_TAGS = "disable_session_tags";

  static List<Association> in(EksCluster cluster, Side side) {
    List<Association> all = new ArrayList<>();
    for (Resource part : cluster.parts()) {
      Value values = side.of(part);
      if (part.type().equals(TYPE) && values != Value.ABSENT) {
        all.add(new Association(part, "", account(values.get("namespace"), values), values));
      }
      values
          .get("pod_identity_association")
          .items()
          .forEach(
              block ->
                  all.add(
                      new Association(
                          part, "pod_identity_association.", account(Value.ABSENT, block), block)));
    }
    return all.stream().filter(one -> !one.account.name().equals("*")).toList();
  }

  private static ServiceAccountPattern account(Value namespace, Value values) {
    return new ServiceAccountPattern(
        namespace.text().orElse("*"), values.get("service_account").text().orElse("*"));
  }

  /** Whether the plan leaves the cluster with one, of its own or of an add-on. */
  public static boolean anyAfter(EksCluster cluster) {
    return cluster.parts(TYPE).stream().anyMatch(Resource::existsAfter)
        || !in(cluster, Side.AFTER).isEmpty();
  }

  /** The ServiceAccounts whose sessions EKS does not tag. */
  static Set<ServiceAccountPattern> untagged(EksCluster cluster, Side side) {
    return in(cluster, side).stream()
        .filter(one -> !one.isTagged())
        .map(Association::account)
        .collect(Collectors.toSet());
  }

  boolean isOfAddon() {
    return !prefix.isEmpty();
  }

  /** Whether it is this one, on either side of the apply. */
  boolean isSameAs(Association other) {
    return resource.equals(other.resource) && account.equals(other.account);
  }

  /** An add-on's block leaves the namespace out. */
  boolean mayServeSameAccountAs(Association other) {
    return isOfAddon() != other.isOfAddon()
        ? account.name().equals(other.account.name())
        : account.isLiteral() && account.equals(other.account);
  }

  boolean isTagged() {
    return !values.get(NO_TAGS).isTrue();
  }

  Optional<IamRole> role(IamRoles roles, String attribute) {
    return roles.after(resource, prefix + attribute, values.get(attribute));
  }

  AttributeRef setting(String attribute) {
    return AttributeRef.of(resource, prefix + attribute);
  }
}
