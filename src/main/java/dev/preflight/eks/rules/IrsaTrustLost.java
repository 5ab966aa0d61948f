package dev.preflight.eks.rules;

import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.access.NodeCredentials;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.irsa.Binding;
import dev.preflight.eks.irsa.PodIdentityChecks;
import dev.preflight.eks.irsa.PodIdentityChecks.Obstacle;
import dev.preflight.eks.irsa.Rebindings;
import dev.preflight.eks.irsa.RoleLossImpact;
import dev.preflight.fact.Needs;
import dev.preflight.io.Lazy;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** A ServiceAccount that could assume a role no longer can. */
public final class IrsaTrustLost implements Rule<EksAnalysis> {
  @Override
  public String id() {
    return "irsa-trust-lost";
  }

  @Override
  public Needs needs(EksAnalysis planOnly) {
    List<IamRole> roles = new ArrayList<>(planOnly.iam().withEditedTrust());
    for (Binding binding : planOnly.irsa().rebindings().candidates()) {
      roles.add(binding.role());
      binding.nextRole().ifPresent(roles::add);
    }
    List<EksCluster> associating =
        planOnly.survivingClusters().stream()
            .filter(cluster -> new PodIdentityChecks(planOnly, cluster).isCalledFor())
            .toList();
    return planOnly
        .irsa()
        .needsFor(roles)
        .merge(Needs.of(associating.stream().map(EksCluster::query).toList()));
  }

  @Override
  public void check(EksAnalysis eks, Findings out) {
    List<Obstacle> obstacles = new ArrayList<>();
    eks.clusters().stream()
        .filter(cluster -> !cluster.isDestroyed())
        .forEach(cluster -> obstacles.addAll(new PodIdentityChecks(eks, cluster).obstacles(out)));
    checkEdits(eks, obstacles, out);
    checkRebindings(eks, out);
    obstacles.stream()
        .collect(Collectors.groupingBy(Obstacle::why, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(same -> report(same, out));
  }

  /** Takes out of {@code obstacles} those that it reports with an edited trust policy. */
  private static void checkEdits(EksAnalysis eks, List<Obstacle> obstacles, Findings out) {
    for (IamRole role : eks.iam().withEditedTrust()) {
      RoleLossImpact impact = new RoleLossImpact(eks.irsa().users().of(role, Truth.NO));
      if (!impact.users().isEmpty()) {
        String message = impact.sentence("Role " + role.name() + " stops trusting");
        Draft finding =
            impact
                .report(out, impact.severity(), role.address(), message)
                .evidence(eks.iam().trustDifferences(role))
                .at(eks.iam().trustDocument(role).orElse(role.trustSetting()));
        advise(
            finding,
            impact,
            "trust the old and the new together, move and restart the pods, then drop the old in a later apply");
        // A move to Pod Identity that cannot work is the same loss, and a restart does not mend it.
        for (Obstacle obstacle : List.copyOf(obstacles)) {
          if (!impact.isNone()
              && obstacle.role().equals(Optional.of(role))
              && obstacles.remove(obstacle)) {
            finding
                .evidence("Pod Identity cannot take over, since " + obstacle.why())
                .related(List.of(obstacle.setting().address()))
                .fix(obstacle.fix());
          }
        }
      }
    }
  }

  private static void checkRebindings(EksAnalysis eks, Findings out) {
    Lazy<List<NodeCredentials>> drivers =
        new Lazy<>(
            () ->
                eks.changes().stream()
                    .flatMap(cluster -> NodeCredentials.in(eks, cluster).stream())
                    .toList());
    for (Rebindings.Loss loss : eks.irsa().rebindings().losses()) {
      RoleLossImpact impact = new RoleLossImpact(loss.users());
      Optional<NodeCredentials> fallBack =
          drivers.get().stream()
              .filter(driver -> driver.addon().address().equals(loss.setting().address()))
              .findFirst();
      if (fallBack.filter(driver -> driver.served() == Truth.YES).isPresent()) {
        out.note(
                loss.setting().address(),
                "The driver loses its own role and falls back on its nodes', which have "
                    + fallBack.get().policy()
                    + ".")
            .related(loss.related())
            .at(loss.setting());
        continue;
      }
      Draft finding =
          impact.report(
              out, impact.severity(), loss.setting().address(), impact.sentence(loss.what()));
      fallBack.ifPresent(driver -> finding.evidence(driver.obstacles()));
      advise(finding.related(loss.related()).at(loss.setting()), impact, loss.fix());
    }
    eks.irsa().rebindings().reportGaps(out);
  }

  /** An association that cannot work is worth a warning even before its pods are deployed. */
  private static void report(List<Obstacle> same, Findings out) {
    Obstacle first = same.get(0);
    RoleLossImpact impact = new RoleLossImpact(same.stream().map(Obstacle::user).toList());
    Severity severity =
        first.certain() && impact.severity() == Severity.BLOCKER
            ? Severity.BLOCKER
            : Severity.WARNING;
    String start =
        "Since %s, Pod Identity %s for"
            .formatted(first.why(), first.certain() ? "fails" : "may fail");
    Draft finding = impact.report(out, severity, first.setting().address(), impact.sentence(start));
    for (Obstacle one : same) {
      finding.related(List.of(one.setting().address()));
      one.role().ifPresent(role -> finding.related(role.addresses()));
    }
    finding.fix(first.fix()).at(first.setting());
  }

  private static void advise(Draft finding, RoleLossImpact impact, String fix) {
    if (!impact.isNone()) {
      finding.evidence(RoleLossImpact.TIMING).fix(fix);
    }
  }
}
