package dev.preflight.eks.irsa;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.aws.iam.ServiceAccountPattern;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Needs;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A ServiceAccount takes one Pod Identity association, and EKS refuses to create a second. */
public final class DuplicateAssociations {
  private final EksCluster cluster;
  private final List<Association> before;
  private final List<Association> after;

  public DuplicateAssociations(EksCluster cluster) {
    this.cluster = cluster;
    before = Association.in(cluster, Side.BEFORE);
    after = Association.in(cluster, Side.AFTER);
  }

  public Needs needs() {
    return after.stream().anyMatch(it -> isNew(it) && !it.isOfAddon() && holderOf(it).isEmpty())
        ? Needs.of(List.of(cluster.asking(AwsTopic.POD_IDENTITIES)))
        : Needs.NONE;
  }

  public void check(Findings out) {
    for (Association next : after) {
      if (isNew(next)) {
        holderOf(next)
            .ifPresentOrElse(holder -> report(next, holder, out), () -> checkLive(next, out));
      }
    }
  }

  private boolean isNew(Association next) {
    return before.stream().noneMatch(next::isSameAs);
  }

  /** Of two that are both new, the later in the plan is the duplicate. */
  private Optional<Association> holderOf(Association next) {
    return Stream.concat(before.stream(), after.stream().takeWhile(it -> !it.equals(next)))
        .filter(it -> !it.resource().equals(next.resource()) && it.mayServeSameAccountAs(next))
        .findFirst();
  }

  private void report(Association next, Association holder, Findings out) {
    boolean stays =
        holder.resource().action() == Action.FORGET || after.stream().anyMatch(holder::isSameAs);
    boolean withAddon = next.isOfAddon() || holder.isOfAddon();
    // No source says whether an add-on takes over an association that exists.
    Severity severity =
        next.isOfAddon() && !stays
            ? Severity.NOTE
            : stays && !withAddon ? Severity.BLOCKER : Severity.WARNING;
    String address = holder.resource().address().text();
    exists(next, severity, out)
        .related(List.of(holder.resource().address()))
        .evidence(
            stays
                ? address + " is for the same ServiceAccount"
                : address + " holds it, and nothing makes its delete come first")
        .fix(
            stays
                ? "keep one of the two"
                : withAddon
                    ? "if it fails, apply again at once: until then new pods get no credentials"
                    : "add a moved block from the old resource address to this one");
  }

  private void checkLive(Association next, Findings out) {
    if (next.isOfAddon() || !next.account().isLiteral()) {
      return;
    }
    out.require(
            "whether a new Pod Identity association exists already is not known",
            cluster.live(AwsTopic.POD_IDENTITIES))
        .filter(
            all ->
                all.stream().map(DuplicateAssociations::accountOf).anyMatch(next.account()::equals))
        .ifPresent(
            any ->
                exists(next, Severity.BLOCKER, out)
                    .evidence(
                        "the cluster lists an association for it that this Terraform state does not know")
                    .fix(
                        "adopt it with an import block whose id is \""
                            + cluster.name()
                            + ",ASSOCIATION_ID\""));
  }

  private static ServiceAccountPattern accountOf(Eks.PodIdentity live) {
    return new ServiceAccountPattern(live.namespace(), live.serviceAccount());
  }

  private static Draft exists(Association next, Severity severity, Findings out) {
    String message =
        "ServiceAccount %s has another Pod Identity association, so creating this one %s."
            .formatted(
                next.isOfAddon() ? next.account().name() : next.account(),
                severity == Severity.BLOCKER ? "fails" : "may fail");
    return out.add(severity, next.resource().address(), message)
        .at(next.setting("service_account"));
  }
}
