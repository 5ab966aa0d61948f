package dev.preflight.rules.eks.access;

import dev.preflight.live.Needs;
import dev.preflight.model.Phrases;
import dev.preflight.model.Setting;
import dev.preflight.plan.Resource;
import dev.preflight.platform.eks.EksCluster;
import dev.preflight.platform.eks.EksGroup;
import dev.preflight.platform.eks.PlanScan;
import dev.preflight.platform.eks.access.MetadataAccess;
import dev.preflight.platform.eks.access.RoleUse;
import dev.preflight.platform.eks.access.RoleUses;
import dev.preflight.platform.eks.identity.Arns;
import dev.preflight.platform.eks.identity.Grants;
import dev.preflight.platform.eks.identity.IamPlan;
import dev.preflight.platform.eks.identity.IamRole;
import dev.preflight.rehearsal.iam.Caller;
import dev.preflight.rehearsal.iam.Truth;
import dev.preflight.rules.Finding;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Outcome;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import dev.preflight.rules.Severity;
import dev.preflight.rules.eks.identity.Identities;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A role that a cluster or its nodes run on loses what EKS needs, or goes. */
final class NodeRoleBroken implements Rule {

  /** {@code seen} is false when only the role's policies suggest that something runs on it. */
  private record Reliance(RoleUse use, Optional<EksCluster> cluster, boolean seen) {}

  @Override
  public String id() {
    return "node-role-broken";
  }

  @Override
  public Needs needs(Scene planOnly) {
    IamPlan iam = Identities.of(planOnly).iam();
    Set<String> accounts = new HashSet<>();
    for (IamRole role : touched(iam)) {
      if (suggestedUse(iam, role).isPresent()) {
        accounts.add(Arns.account(role.arn()));
      }
    }
    return accounts.isEmpty()
        ? Needs.NONE
        : Sites.needs(
            Sites.of(planOnly).all().stream()
                .filter(
                    site ->
                        site.cluster()
                            .filter(cluster -> accounts.contains(cluster.scope().account()))
                            .isPresent()));
  }

  @Override
  public List<Outcome> check(Scene scene) {
    List<Outcome> outcomes = new ArrayList<>();
    for (IamRole role : touched(Identities.of(scene).iam())) {
      List<Reliance> reliances = reliances(scene, role);
      if (!reliances.isEmpty()) {
        judge(scene, role, reliances).ifPresent(outcomes::add);
      }
    }
    if (PlanScan.destroysAny(scene.plan(), RoleUses.PROFILE)) {
      for (Site site : Sites.of(scene).all()) {
        site.cluster().stream()
            .flatMap(cluster -> cluster.groups().stream())
            .forEach(group -> deletedProfile(scene, group).ifPresent(outcomes::add));
      }
    }
    return outcomes;
  }

  private static Set<IamRole> touched(IamPlan iam) {
    Set<IamRole> touched = new LinkedHashSet<>(iam.destroyed());
    touched.addAll(iam.withEditedTrust());
    touched.addAll(iam.withEditedGrants());
    return touched;
  }

  private static List<Reliance> reliances(Scene scene, IamRole role) {
    Sites sites = Sites.of(scene);
    List<EksCluster> clusters = sites.clustersOn(role);
    if (clusters.isEmpty()) {
      return suggestedUse(Identities.of(scene).iam(), role)
          .map(use -> unplanned(scene, use))
          .orElse(List.of());
    }
    return clusters.stream()
        .flatMap(cluster -> sites.siteOf(cluster).stream())
        .flatMap(
            site -> lastingUses(site, role).map(use -> new Reliance(use, site.cluster(), true)))
        .toList();
  }

  private static Stream<RoleUse> lastingUses(Site site, IamRole role) {
    Stream<RoleUse> coming =
        Stream.of(new RoleUse(role, RoleUse.Kind.MANAGED_NODES, "the new nodes", Optional.empty()))
            .filter(use -> site.getsNewGroupOn(Arns.principal(role.arn())));
    return Stream.concat(
        site.uses().stream()
            .filter(use -> use.role().equals(role) && (use.stays() || use.goesDownWithRole())),
        coming);
  }

  /** Karpenter's nodes, and groups in other states, show only as a role that a cluster lets in. */
  private static List<Reliance> unplanned(Scene scene, RoleUse use) {
    List<Site> sites = Sites.of(scene).all();
    Identities identities = Identities.of(scene);
    List<Reliance> admitted =
        sites.stream()
            .filter(
                site ->
                    site.existsBefore()
                        && site.cluster()
                            .map(cluster -> cluster.scope().account())
                            .orElse(Arns.account(use.role().arn()))
                            .equals(Arns.account(use.role().arn())))
            .filter(
                site ->
                    new Roster(site, identities.iam().roles()).keepsAdmittingNodesOf(use.role()))
            .map(
                site ->
                    new Reliance(
                        use, site.cluster(), !site.strayNodes().known().equals(Optional.of(0L))))
            .toList();
    boolean usersAreInPlan =
        identities.eks().clusters().stream()
            .anyMatch(
                cluster ->
                    cluster.isDestroyed()
                        || (use.kind() == RoleUse.Kind.CONTROL_PLANE
                            ? cluster.resource().isPresent()
                            : !cluster.groups().isEmpty()));
    return admitted.isEmpty() && !usersAreInPlan
        ? List.of(new Reliance(use, Optional.empty(), false))
        : admitted;
  }

  private static Optional<RoleUse> suggestedUse(IamPlan iam, IamRole role) {
    List<String> policies = iam.grants(role).before().stream().map(Grants.Grant::name).toList();
    if (policies.contains(Duty.RUN_CLUSTER.policy())) {
      return Optional.of(
          new RoleUse(
              role, RoleUse.Kind.CONTROL_PLANE, "a cluster outside this plan", Optional.empty()));
    }
    boolean ec2 =
        iam.trust(role)
            .known()
            .map(trust -> trust.admitted(new Caller.Service(RoleUse.Kind.OWN_NODES.service())))
            .orElse(false);
    return policies.contains(Duty.JOIN.policy())
            || (ec2 && policies.contains(Duty.ADDRESS_PODS.policy()))
        ? Optional.of(
            new RoleUse(role, RoleUse.Kind.OWN_NODES, "nodes outside this plan", Optional.empty()))
        : Optional.empty();
  }

  private Optional<Outcome> judge(Scene scene, IamRole role, List<Reliance> reliances) {
    Map<Duty, Truth> duties = new LinkedHashMap<>();
    Set<String> services = new TreeSet<>();
    IamPlan iam = Identities.of(scene).iam();
    for (Reliance reliance : reliances) {
      services.add(reliance.use().kind().service());
      if (iam.withEditedGrants().contains(role)) {
        new Duties(scene)
            .of(reliance.use().kind(), reliance.cluster())
            .forEach((duty, applies) -> duties.merge(duty, applies, Truth::or));
      }
    }
    RoleDamage damage = new RoleDamage(iam, role, services, duties);
    if (damage.harmful() == Truth.NO) {
      return damage.isUndecided()
          ? Optional.of(
              new NotChecked(
                  id(),
                  "a policy of role "
                      + role.name()
                      + " is unknown until apply, or is not in this plan"))
          : Optional.empty();
    }
    boolean seen = reliances.stream().anyMatch(Reliance::seen);
    String users =
        Phrases.list(reliances.stream().map(reliance -> reliance.use().user()).distinct().toList());
    String message =
        "Role %s, which %s %s, %s."
            .formatted(role.name(), seen ? "serves" : "may serve", users, damage.what());
    Finding finding =
        Finding.of(
                this,
                seen && damage.harmful() == Truth.YES ? Severity.BLOCKER : Severity.WARNING,
                role.anchor().address(),
                message)
            .withRelated(damage.causes().stream().map(Setting::address).toList())
            .withRelated(
                reliances.stream()
                    .flatMap(reliance -> reliance.use().resource().stream())
                    .map(Resource::address)
                    .toList())
            .withEvidence(damage.evidence())
            .withFix(
                role.isDestroyed()
                    ? "keep the role (a moved block, if the resource was renamed); to change roles, bring up new nodes on the new one first"
                    : "keep this on the role, or put what replaces it in place in an earlier apply");
    return Optional.of(damage.causes().stream().findFirst().map(finding::at).orElse(finding));
  }

  private Optional<Finding> deletedProfile(Scene scene, EksGroup group) {
    return Sites.of(scene)
        .roleUses()
        .profileOf(group)
        .filter(
            profile ->
                !profile.existsAfter()
                    && group.resource().existsAfter()
                    && !MetadataAccess.launchesAnew(group))
        .map(
            profile ->
                Finding.of(
                        this,
                        Severity.BLOCKER,
                        profile.address(),
                        "The instance profile is deleted while the nodes of "
                            + group.resource()
                            + " get their role through it.")
                    .withRelated(List.of(group.resource().address()))
                    .withFix(
                        "keep the profile until the group launches with another, and its nodes are replaced"));
  }
}
