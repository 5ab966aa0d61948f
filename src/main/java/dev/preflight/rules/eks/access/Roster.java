package dev.preflight.rules.eks.access;

import dev.preflight.live.aws.Eks;
import dev.preflight.model.Setting;
import dev.preflight.platform.eks.access.AccessEntry;
import dev.preflight.platform.eks.access.AuthMode;
import dev.preflight.platform.eks.access.Rights;
import dev.preflight.platform.eks.access.RoleUse;
import dev.preflight.platform.eks.access.RoleUses;
import dev.preflight.platform.eks.identity.Arns;
import dev.preflight.platform.eks.identity.IamRole;
import dev.preflight.platform.eks.identity.IamRoles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Who may enter one cluster before and after the apply, through access entries and aws-auth. */
final class Roster {
  private final Site site;
  private final IamRoles roles;
  private final AuthMapChange map;
  private final Book entries = new Book();
  private final Book mappings = new Book();
  private final SortedMap<String, String> arns = new TreeMap<>();
  private final Set<String> withUnknownSuccessor = new HashSet<>();

  /** One way in, by principal, with the settings that change it. */
  private static final class Book {
    final Map<String, Rights> before = new HashMap<>();
    final Map<String, Rights> after = new HashMap<>();
    final Map<String, List<Setting>> causes = new HashMap<>();

    void blame(String principal, Setting setting) {
      causes.computeIfAbsent(principal, absent -> new ArrayList<>()).add(setting);
    }

    List<Setting> causesOf(String principal) {
      return causes.getOrDefault(principal, List.of());
    }
  }

  /**
   * One principal.
   *
   * @param unsure an entry that was not read, or a successor unknown until apply, may keep it in
   */
  record Member(
      String arn,
      Optional<Rights> before,
      Optional<Rights> after,
      List<Setting> causes,
      boolean mapped,
      boolean unsure) {
    String principal() {
      return Arns.principal(arn);
    }
  }

  Roster(Site site, IamRoles roles) {
    this.site = site;
    this.roles = roles;
    map = new AuthMapChange(site.maps(), site.liveMap());
    readEntries();
    applyEntries();
    applyAssociations();
    readMappings();
    dropMappingsOfLastGroups();
    arns.forEach(this::followRole);
  }

  AuthMapChange map() {
    return map;
  }

  List<Member> members() {
    return arns.entrySet().stream().map(entry -> member(entry.getKey(), entry.getValue())).toList();
  }

  /**
   * Whether the cluster has nodes on this role now, and nothing but the role's own fate drops them.
   */
  boolean keepsAdmittingNodesOf(IamRole role) {
    Member member = member(Arns.principal(role.arn()), role.arn());
    return member.before().filter(Rights::isNode).isPresent()
        && (member.after().filter(Rights::isNode).isPresent()
            || member.causes().equals(List.of(Setting.block(role.anchor().address()))));
  }

  private Member member(String principal, String arn) {
    boolean hadEntry = entries.before.containsKey(principal);
    boolean hasEntry = takesEntries() && entries.after.containsKey(principal);
    boolean readMap = !site.modeBefore().equals(Optional.of(AuthMode.API));
    boolean readsMap = !site.modeInEffect().equals(Optional.of(AuthMode.API));
    List<Setting> causes = new ArrayList<>(entries.causesOf(principal));
    if (!hadEntry && !hasEntry) {
      site.modeChange().filter(change -> !readsMap).ifPresent(causes::add);
      causes.addAll(mappings.causesOf(principal));
    }
    // Where a principal has both, its access entry wins.
    return new Member(
        arn,
        Optional.ofNullable(
            hadEntry
                ? entries.before.get(principal)
                : readMap ? mappings.before.get(principal) : null),
        Optional.ofNullable(
            hasEntry
                ? entries.after.get(principal)
                : readsMap ? mappings.after.get(principal) : null),
        causes,
        !hadEntry,
        withUnknownSuccessor.contains(principal)
            || (!hadEntry
                && !hasEntry
                && site.modeBefore().isPresent()
                && site.liveEntries().whyUnavailable().isPresent()));
  }

  private boolean takesEntries() {
    return !site.modeInEffect().equals(Optional.of(AuthMode.CONFIG_MAP));
  }

  private String enrol(String arn) {
    String principal = Arns.principal(arn);
    arns.putIfAbsent(principal, arn);
    return principal;
  }

  private void readEntries() {
    for (Eks.AccessEntry live : site.liveEntries().known().orElse(List.of())) {
      entries.before.put(enrol(live.principalArn()), Rights.of(live));
    }
    for (AccessEntry entry : site.entries()) {
      entry
          .principalBefore()
          .map(this::enrol)
          .ifPresent(
              principal ->
                  entries.before.merge(
                      principal,
                      entry.before(),
                      (live, own) -> live.partial() ? own : live.plus(own)));
    }
    for (AccessEntry association : site.associations()) {
      association
          .principalBefore()
          .map(this::enrol)
          .ifPresent(
              principal -> entries.before.merge(principal, association.before(), Rights::plus));
    }
    entries.after.putAll(entries.before);
    // EKS makes the entries of managed groups and Fargate profiles, also when the mode first allows
    // them.
    for (RoleUse use : site.uses()) {
      if (use.kind().isAdmittedByEks()
          && site.liveEntries().known().isEmpty()
          && site.modeBefore().isPresent()) {
        String principal = enrol(use.role().arn());
        entries.after.putIfAbsent(principal, Rights.NODE);
        if (site.liveEntries().whyUnavailable().isPresent()) {
          entries.before.putIfAbsent(principal, Rights.NODE);
        }
      }
    }
  }

  private void applyEntries() {
    List<AccessEntry> changing =
        site.entries().stream().filter(entry -> entry.resource().action().changes()).toList();
    for (AccessEntry entry : changing) {
      for (String principal : entry.principalBefore().map(this::enrol).stream().toList()) {
        entries.blame(principal, Setting.block(entry.resource().address()));
        // Its policy associations go with a deleted entry.
        entries.after.computeIfPresent(
            principal,
            (key, rights) ->
                entry.resource().action().destroys() ? null : rights.minus(entry.before()));
        if (entry.principalIsUnknown()) {
          withUnknownSuccessor.add(principal);
        }
      }
    }
    for (AccessEntry entry : changing) {
      entry
          .principalAfter()
          .map(this::enrol)
          .ifPresent(
              principal -> {
                entries.after.merge(principal, entry.after(), Rights::plus);
                entries.blame(principal, Setting.block(entry.resource().address()));
              });
    }
  }

  private void applyAssociations() {
    List<AccessEntry> changing =
        site.associations().stream()
            .filter(association -> association.resource().action().changes())
            .toList();
    for (AccessEntry association : changing) {
      for (String principal : association.principalBefore().map(this::enrol).stream().toList()) {
        entries.after.computeIfPresent(
            principal, (key, rights) -> rights.minus(association.before()));
        entries.blame(principal, Setting.block(association.resource().address()));
        if (association.principalIsUnknown()) {
          withUnknownSuccessor.add(principal);
        }
      }
    }
    for (AccessEntry association : changing) {
      if (association.resource().existsAfter() && !association.undoesItself()) {
        String arn = association.principalAfter().orElse(association.resource().address().text());
        entries.after.merge(enrol(arn), association.after(), Rights::plus);
      }
    }
  }

  private void readMappings() {
    map.mappingsBefore()
        .forEach(mapping -> mappings.before.put(enrol(mapping.arn()), mapping.rights()));
    map.mappingsAfter()
        .forEach(mapping -> mappings.after.put(enrol(mapping.arn()), mapping.rights()));
    if (!map.wasSeen()) {
      // Running nodes are let in somehow; without an entry, that is through the map.
      for (RoleUse use : site.uses()) {
        if (use.kind() != RoleUse.Kind.CONTROL_PLANE
            && use.kind() != RoleUse.Kind.AUTO_MODE_NODES) {
          String principal = enrol(use.role().arn());
          mappings.before.put(principal, Rights.NODE);
          if (!map.rewritesRoles()) {
            mappings.after.put(principal, Rights.NODE);
          }
        }
      }
    }
    mappings
        .before
        .keySet()
        .forEach(
            principal ->
                map.changing().forEach(resource -> mappings.blame(principal, resource.setting())));
  }

  /** EKS takes a role out of the map when it deletes the last managed group on it. */
  private void dropMappingsOfLastGroups() {
    for (RoleUse use : site.uses()) {
      String principal = Arns.principal(use.role().arn());
      if (use.kind() == RoleUse.Kind.MANAGED_NODES
          && !use.stays()
          && site.nodeUses(principal).stream()
              .noneMatch(other -> other.kind().isAdmittedByEks() && other.stays())
          && !isJoinedAgain(principal)) {
        mappings.after.remove(principal);
        use.resource()
            .ifPresent(group -> mappings.blame(principal, Setting.block(group.address())));
      }
    }
  }

  private boolean isJoinedAgain(String principal) {
    return site.cluster().stream()
        .flatMap(cluster -> RoleUses.ofNewGroups(cluster).stream())
        .map(Arns::principal)
        .anyMatch(principal::equals);
  }

  /**
   * An entry is bound to its role's internal id, so it dies with the role even if the ARN returns.
   */
  private void followRole(String principal, String arn) {
    IamRole role = roles.withArn(arn).filter(IamRole::isDestroyed).orElse(null);
    if (role == null) {
      return;
    }
    Setting cause = Setting.block(role.anchor().address());
    boolean returns = role.fate() == IamRole.Fate.RECREATED || role.fate() == IamRole.Fate.CLASHING;
    boolean remade =
        site.entries().stream()
            .anyMatch(
                entry ->
                    entry.resource().action().creates()
                        && entry
                            .principalAfter()
                            .map(Arns::principal)
                            .equals(Optional.of(principal)));
    if (!remade && entries.after.remove(principal) != null) {
      entries.blame(principal, cause);
    }
    if (!returns && mappings.after.remove(principal) != null) {
      mappings.blame(principal, cause);
    }
  }
}
