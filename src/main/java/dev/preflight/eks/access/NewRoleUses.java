package dev.preflight.eks.access;

import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.Grants;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.Trust;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.access.RoleUse.Kind;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nextnode.Manifest;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.io.json.Value;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.References;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Roles that this apply starts to run nodes or Auto Mode on, and that are not fit for it. */
public record NewRoleUses(EksAnalysis eks, EksCluster cluster) {
  private static final String AUTO_MODE = "compute_config.enabled";
  private static final String PROFILE = "iam_instance_profile";

  /** {@code lacks} completes "Role x, which is to serve y, ". */
  public record Unfit(RoleUse use, String lacks, String harm, String fix, boolean certain) {}

  public List<Unfit> unfit() {
    return uses()
        .flatMap(
            use ->
                Stream.of(trust(use), permissions(use), admission(use)).flatMap(Optional::stream))
        .toList();
  }

  /**
   * Only those whose role the plan holds. A role that other nodes run on already is known to work.
   */
  private Stream<RoleUse> uses() {
    return Stream.of(
            cluster.resource().stream().flatMap(this::ofCluster),
            cluster.groups().stream().flatMap(this::ofGroup),
            Manifest.ofKind(cluster, "EC2NodeClass", Side.AFTER).stream()
                .flatMap(this::ofNodeClass))
        .flatMap(uses -> uses)
        .filter(use -> use.kind() == Kind.CONTROL_PLANE || !isTried(use));
  }

  private boolean isTried(RoleUse use) {
    return eks.access().on(use.role()).stream()
        .flatMap(access -> access.uses().stream())
        .anyMatch(
            other ->
                other.role().equals(use.role())
                    && other.service().name().equals(use.service().name()));
  }

  private Stream<RoleUse> ofCluster(Resource own) {
    if (own.action() != Action.CREATE && !(own.changes(AUTO_MODE) && cluster.usesAutoMode())) {
      return Stream.empty();
    }
    return Stream.concat(
        use(
            own,
            Kind.CONTROL_PLANE,
            "the control plane of " + cluster.name(),
            roleAt(own, "role_arn")),
        use(
            own,
            Kind.AUTO_MODE_NODES,
            "Auto Mode's nodes",
            roleAt(own, "compute_config.node_role_arn")));
  }

  private Stream<RoleUse> ofGroup(EksGroup group) {
    Resource own = group.resource();
    boolean moves =
        own.action().creates()
            || group
                .launch(Side.BEFORE)
                .get(PROFILE)
                .differsFrom(group.launch(Side.AFTER).get(PROFILE));
    Kind kind = group.isManaged() ? Kind.MANAGED_NODES : Kind.OWN_NODES;
    return own.existsAfter() && moves
        ? use(own, kind, own.address().text(), roleOf(group))
        : Stream.empty();
  }

  private Stream<RoleUse> ofNodeClass(Manifest nodeClass) {
    Resource own = nodeClass.resource();
    Optional<IamRole> role =
        nodeClass
            .spec()
            .get("role")
            .text()
            .filter(any -> own.action().changes())
            .map(name -> eks.iam().roles().namedAfter(name, own))
            .filter(one -> one.fate() == IamRole.Fate.CREATED);
    return use(own, Kind.OWN_NODES, "EC2NodeClass " + nodeClass.name(), role);
  }

  private Stream<RoleUse> use(Resource user, Kind kind, String name, Optional<IamRole> role) {
    return role
        .filter(one -> one.resource().isPresent() && !one.isDestroyed())
        .map(one -> new RoleUse(one, kind, name, Optional.of(cluster), Optional.of(user)))
        .stream();
  }

  /** The role of a group's next node. */
  Optional<IamRole> roleOf(EksGroup group) {
    if (group.isManaged()) {
      return roleAt(group.resource(), "node_role_arn");
    }
    Value named = group.launch(Side.AFTER).get(PROFILE);
    List<String> names = RoleUses.profileNames(named);
    List<Resource> profiles = new ArrayList<>(Side.AFTER.all(eks.plan(), RoleUses.PROFILE));
    profiles.removeIf(one -> !names.contains(one.after().get("name").text().orElse("")));
    if (named.hasUnknown() && group.templateAfter().isPresent()) {
      ResourceAddress template = group.templateAfter().get().address();
      for (String path : List.of(PROFILE + ".arn", PROFILE + ".name")) {
        profiles.addAll(eks.plan().configuration().referencedBy(template, path));
      }
      profiles.removeIf(one -> !one.type().equals(RoleUses.PROFILE));
    }
    return References.nearest(group.resource(), profiles, Resource::address)
        .flatMap(
            profile ->
                profile
                    .after()
                    .get("role")
                    .text()
                    .map(name -> eks.iam().roles().namedAfter(name, profile))
                    .or(() -> eks.iam().roles().awaitedBy(profile, "role")));
  }

  private Optional<IamRole> roleAt(Resource user, String path) {
    return eks.iam().roles().after(user, path, user.after().path(path));
  }

  private Optional<Unfit> trust(RoleUse use) {
    Caller.Service service = use.service();
    String actions = service.tagged() ? "sts:AssumeRole and sts:TagSession" : "sts:AssumeRole";
    Trust trust = eks.iam().plannedTrust(use.role());
    // A trust that this apply takes away is reported with the role's other damage.
    return trust.admits(service) == Truth.NO
            && !(trust.admitted(service) && use.kind() == Kind.CONTROL_PLANE)
        ? Optional.of(
            new Unfit(
                use,
                "does not trust " + service.name() + " with " + actions,
                "it cannot be assumed",
                "allow " + actions + " to " + service.name() + " in its trust policy",
                true))
        : Optional.empty();
  }

  /**
   * Whether the role is known to lack it. One with no policy at all gets them where the plan does
   * not see.
   */
  boolean lacks(IamRole role, RequiredPermission needed) {
    Grants grants = eks.iam().grants(role);
    return !grants.after().isEmpty()
        && !grants.presumed()
        && grants.after().stream().noneMatch(Grants.Grant::isUnread)
        && needed.isAllowedBy(Grants.known(grants.after())) == Truth.NO;
  }

  private Optional<Unfit> permissions(RoleUse use) {
    boolean standing = use.kind() == Kind.CONTROL_PLANE && cluster.existsBefore();
    List<RequiredPermission> missing =
        RequiredPermission.ALL.stream()
            .filter(
                needed ->
                    !(standing && needed.when() == RequiredPermission.When.ALWAYS)
                        && lacks(use.role(), needed)
                        && needed.isNeededBy(use, eks) == Truth.YES)
            .toList();
    String policies =
        Phrases.list(missing.stream().map(RequiredPermission::policy).distinct().toList());
    // A controller may run on other nodes, and a role that exists may have policies from elsewhere.
    boolean certain =
        use.role().fate() == IamRole.Fate.CREATED
            && missing.stream()
                .anyMatch(
                    needed ->
                        needed.when() == RequiredPermission.When.ALWAYS
                            || needed.when() == RequiredPermission.When.VPC_CNI);
    return missing.stream()
        .findFirst()
        .map(
            first ->
                new Unfit(
                    use,
                    "lacks what " + policies + " allows",
                    "without " + Phrases.list(first.actions()) + ", " + first.harm(),
                    "attach " + policies + " to it",
                    certain));
  }

  /** EKS lets only managed groups in by itself, and no entry can name a role before it exists. */
  private Optional<Unfit> admission(RoleUse use) {
    IamRole role = use.role();
    boolean mayBeAdmitted =
        use.kind() != Kind.OWN_NODES
            || role.fate() != IamRole.Fate.CREATED
            || AwsAuthResource.changeIn(eks.plan())
            || cluster.groups().stream()
                .anyMatch(other -> other.isManaged() && roleOf(other).equals(Optional.of(role)))
            || cluster.parts(AccessEntry.ENTRY).stream()
                .filter(entry -> entry.action().creates())
                .anyMatch(
                    entry ->
                        roleAt(entry, "principal_arn")
                            .map(named -> named.name().equals(role.name()))
                            .orElse(true));
    return mayBeAdmitted
        ? Optional.empty()
        : Optional.of(
            new Unfit(
                use,
                "gets no access entry and no line in aws-auth",
                "the API server refuses its kubelets, so the nodes never join",
                "add an aws_eks_access_entry of the type EC2_LINUX for it",
                cluster.latest(AuthMode.PATH).texts().contains("API")));
  }
}
