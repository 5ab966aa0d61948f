package dev.preflight.eks.irsa;

import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.IamRoles;
import dev.preflight.aws.iam.ServiceAccountPattern;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads Pod Identity associations, add-ons' roles and annotated ServiceAccounts. */
public final class Bindings {
  private static final String ASSOCIATION = Association.TYPE;
  private static final String ADDON = "aws_eks_addon";
  private static final String ADDON_ROLE = "service_account_role_arn";
  private static final Map<String, String> ADDON_ACCOUNTS =
      Map.of(
          "vpc-cni",
          "aws-node",
          "aws-ebs-csi-driver",
          "ebs-csi-controller-sa",
          "aws-efs-csi-driver",
          "efs-csi-controller-sa");

  private final EksAnalysis eks;
  private final IamRoles roles;
  private final Map<Slot, Claim> planned = new HashMap<>();
  private final Map<Slot, Claim> addedByName = new HashMap<>();
  private final List<Binding> all = new ArrayList<>();
  private final Map<String, List<Binding>> byRole;

  /**
   * One ServiceAccount in one cluster. The key is empty where the plan does not name the cluster.
   */
  private record Slot(String cluster, ServiceAccountPattern account, boolean podIdentity) {
    Slot inAnyNamespace() {
      return new Slot(cluster, new ServiceAccountPattern("*", account.name()), podIdentity);
    }
  }

  private record Claim(Resource resource, String path, Slot slot, Value roleArn) {}

  Bindings(EksAnalysis eks) {
    this.eks = eks;
    roles = eks.iam().roles();
    List<Resource> resources = new ArrayList<>(eks.plan().ofType(ASSOCIATION, ADDON));
    resources.addAll(
        eks.plan().ofType("kubernetes_service_account", "kubernetes_service_account_v1"));
    for (Resource resource : resources) {
      for (Claim claim : claims(resource, resource.after())) {
        planned.put(claim.slot, claim);
        if (claim.slot.podIdentity && isAdded(claim)) {
          addedByName.put(claim.slot.inAnyNamespace(), claim);
        }
      }
    }
    for (Resource resource : resources) {
      // An add-on or a ServiceAccount that is deleted takes its pods along.
      if (resource.existsAfter() || resource.type().equals(ASSOCIATION)) {
        for (Claim claim : claims(resource, resource.before())) {
          claim.roleArn.text().ifPresent(arn -> all.add(bind(claim, roles.atArn(arn, resource))));
        }
      }
    }
    byRole = all.stream().collect(Collectors.groupingBy(one -> Arns.principal(one.role().arn())));
  }

  List<Binding> all() {
    return all;
  }

  public List<Binding> to(String roleArn) {
    return byRole.getOrDefault(Arns.principal(roleArn), List.of());
  }

  /** The ServiceAccount of an add-on's controller; any, for an add-on that is not known. */
  public static ServiceAccountPattern accountOf(String addon) {
    String name = ADDON_ACCOUNTS.get(addon);
    return name == null
        ? ServiceAccountPattern.ANY
        : new ServiceAccountPattern("kube-system", name);
  }

  /** Whether the ServiceAccount has a role of its own after the apply. */
  public boolean hasRoleAfter(EksCluster cluster, ServiceAccountPattern account) {
    return Stream.of(
            new Slot(cluster.key(), account, true),
            new Slot(cluster.key(), new ServiceAccountPattern("*", account.name()), true),
            new Slot(cluster.key(), account, false),
            new Slot("", account, false))
        .anyMatch(planned::containsKey);
  }

  private Binding bind(Claim claim, IamRole role) {
    Resource resource = claim.resource;
    Optional<Binding.Next> next =
        successor(claim)
            .map(later -> new Binding.Next(roleOf(later, role), later.slot.podIdentity));
    boolean podsFollow = claim.slot.podIdentity || resource.type().equals(ADDON);
    return new Binding(
        AttributeRef.of(resource, claim.path),
        eks.clusterOf(resource),
        claim.slot.account,
        role,
        claim.slot.podIdentity,
        next,
        podsFollow && next.isPresent() && resource.action().changes());
  }

  private Optional<Claim> successor(Claim claim) {
    Resource resource = claim.resource;
    List<Claim> own = claims(resource, resource.after());
    // Names that are unknown until apply are taken to come out as they were.
    boolean unnamed =
        Stream.of("namespace", "service_account", "metadata.name", "metadata.namespace")
            .anyMatch(path -> resource.after().path(path).isUnknown());
    return own.stream()
        .filter(next -> next.slot.equals(claim.slot) || unnamed)
        .findFirst()
        .or(() -> Optional.ofNullable(planned.get(claim.slot)))
        .or(
            () ->
                Optional.ofNullable(addedByName.get(claim.slot.inAnyNamespace()))
                    .filter(
                        next ->
                            isAddonsOwn(claim, resource.before(), next)
                                || isAddonsOwn(next, next.resource.after(), claim)))
        .or(() -> own.stream().filter(next -> resource.type().equals(ADDON)).findFirst());
  }

  private boolean isAdded(Claim claim) {
    Resource resource = claim.resource;
    return resource.action().changes()
        && claims(resource, resource.before()).stream()
            .noneMatch(old -> old.slot.equals(claim.slot));
  }

  /** An add-on's block names no namespace, always tags its sessions, and has no target role. */
  private static boolean isAddonsOwn(Claim association, Value values, Claim block) {
    String namespace = accountOf(block.resource.latest("addon_name").text().orElse("")).namespace();
    return association.resource.type().equals(ASSOCIATION)
        && block.resource.type().equals(ADDON)
        && new ServiceAccountPattern(namespace, "*").includes(association.slot.account)
        && !values.get(Association.NO_TAGS).isTrue()
        && values.get("target_role_arn").text().orElse("").isEmpty();
  }

  private Optional<IamRole> roleOf(Claim next, IamRole former) {
    if (!next.roleArn.isUnknown()) {
      return next.roleArn.text().map(arn -> roles.atArn(arn, next.resource));
    }
    return roles
        .awaitedBy(next.resource, next.path)
        .or(() -> Optional.of(former).filter(IamRole::isDestroyed));
  }

  private List<Claim> claims(Resource resource, Value side) {
    String cluster = eks.clusterOf(resource).map(EksCluster::key).orElse("");
    List<Claim> claims = new ArrayList<>();
    if (resource.type().equals(ASSOCIATION)) {
      Slot slot = new Slot(cluster, account(side, "service_account"), true);
      claims.add(new Claim(resource, "role_arn", slot, side.get("role_arn")));
    } else if (resource.type().equals(ADDON)) {
      ServiceAccountPattern account = accountOf(side.get("addon_name").text().orElse(""));
      // Add-ons whose ServiceAccount is not known must not be taken for one another.
      Slot own =
          new Slot(account.isLiteral() ? cluster : resource.address().text(), account, false);
      claims.add(new Claim(resource, ADDON_ROLE, own, side.get(ADDON_ROLE)));
      for (Value block : side.get("pod_identity_association").items()) {
        Optional<String> named = block.get("service_account").text();
        Slot slot =
            new Slot(
                named.isPresent() ? cluster : resource.address().text(),
                new ServiceAccountPattern("*", named.orElse("*")),
                true);
        claims.add(
            new Claim(resource, "pod_identity_association.role_arn", slot, block.get("role_arn")));
      }
    } else {
      Value role = side.path("metadata.annotations").get("eks.amazonaws.com/role-arn");
      Slot slot = new Slot(cluster, account(side.get("metadata"), "name"), false);
      claims.add(new Claim(resource, "metadata.annotations", slot, role));
    }
    claims.removeIf(claim -> claim.roleArn.isUnset());
    return claims;
  }

  private static ServiceAccountPattern account(Value holder, String name) {
    return new ServiceAccountPattern(
        holder.get("namespace").text().orElse("default"), holder.get(name).text().orElse("*"));
  }
}
