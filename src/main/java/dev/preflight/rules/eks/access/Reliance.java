package dev.preflight.rules.eks.access;

import dev.preflight.platform.eks.EksCluster;
import dev.preflight.platform.eks.EksPlan;
import dev.preflight.platform.eks.access.RoleUse;
import dev.preflight.platform.eks.identity.Arns;
import dev.preflight.platform.eks.identity.Grants;
import dev.preflight.platform.eks.identity.IamPlan;
import dev.preflight.platform.eks.identity.IamRole;
import dev.preflight.platform.eks.identity.IamRoles;
import dev.preflight.rehearsal.iam.Caller;
import dev.preflight.rules.Scene;
import dev.preflight.rules.eks.identity.Identities;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Something that goes on running on a role, or may.
 *
 * @param seen false when only the role's policies suggest it
 */
record Reliance(RoleUse use, Optional<EksCluster> cluster, boolean seen) {
  static List<Reliance> on(IamRole role, Scene scene) {
    Sites sites = Sites.of(scene);
    List<EksCluster> clusters = sites.clustersOn(role);
    if (clusters.isEmpty()) {
      return suggestedUse(role, scene).map(use -> unplanned(use, scene)).orElse(List.of());
    }
    return clusters.stream()
        .flatMap(cluster -> sites.siteOf(cluster).stream())
        .flatMap(
            site -> lastingUses(site, role).map(use -> new Reliance(use, site.cluster(), true)))
        .toList();
  }

  /** What a role's policies suggest that it is for. */
  static Optional<RoleUse> suggestedUse(IamRole role, Scene scene) {
    Identities identities = Identities.of(scene);
    List<String> policies =
        identities.grants(role).before().stream().map(Grants.Grant::name).toList();
    if (policies.contains(Duty.RUN_CLUSTER.policy())) {
      return Optional.of(
          new RoleUse(
              role, RoleUse.Kind.CONTROL_PLANE, "a cluster outside this plan", Optional.empty()));
    }
    Caller ec2 = new Caller.Service(RoleUse.Kind.OWN_NODES.service());
    boolean trustsEc2 =
        identities.trust(role).known().filter(trust -> trust.admitted(ec2)).isPresent();
    return policies.contains(Duty.JOIN.policy())
            || (trustsEc2 && policies.contains(Duty.ADDRESS_PODS.policy()))
        ? Optional.of(
            new RoleUse(role, RoleUse.Kind.OWN_NODES, "nodes outside this plan", Optional.empty()))
        : Optional.empty();
  }

  /**
   * Why it is not known whether a cluster has nodes outside the plan on a role that no group names.
   */
  static Optional<String> whyUnseen(IamRole role, Scene scene) {
    for (Site site : sitesBeside(role, scene)) {
      Optional<String> unread =
          site.liveEntries()
              .whyUnavailable()
              .or(
                  () ->
                      site.liveMap()
                          .whyUnavailable()
                          .filter(
                              why ->
                                  new Roster(site, IamPlan.of(scene.plan()).roles())
                                      .mapIsUnseen()));
      if (unread.isPresent() && site.mayHaveStrayNodes()) {
        return unread;
      }
    }
    return Optional.empty();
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
  private static List<Reliance> unplanned(RoleUse use, Scene scene) {
    IamRoles roles = IamPlan.of(scene.plan()).roles();
    List<Reliance> admitted =
        sitesBeside(use.role(), scene).stream()
            .filter(site -> new Roster(site, roles).keepsAdmittingNodesOf(use.role()))
            .map(site -> new Reliance(use, site.cluster(), site.mayHaveStrayNodes()))
            .toList();
    boolean usersAreInPlan =
        EksPlan.of(scene.plan()).clusters().stream()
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

  /** The running clusters of the role's account. */
  private static List<Site> sitesBeside(IamRole role, Scene scene) {
    String account = Arns.account(role.arn());
    return Sites.of(scene).all().stream()
        .filter(Site::existsBefore)
        .filter(
            site ->
                site.cluster()
                    .map(cluster -> cluster.scope().account().equals(account))
                    .orElse(true))
        .toList();
  }
}
