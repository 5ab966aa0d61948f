package dev.preflight.rules.drain;

import dev.preflight.fact.MissingInput;
import dev.preflight.model.Phrases;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.Rehearsal;
import dev.preflight.rehearsal.admission.Setback;
import dev.preflight.rehearsal.cluster.ControllerRef;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Severity;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** An evicted pod's replacement is not admitted, or does not start: two rules of one shape. */
public final class PodNotReplaced extends DrainRule {
  public static final PodNotReplaced AT_ADMISSION = new PodNotReplaced(false);
  public static final PodNotReplaced AT_START = new PodNotReplaced(true);

  private final boolean atStart;

  private PodNotReplaced(boolean atStart) {
    this.atStart = atStart;
  }

  @Override
  public String id() {
    return atStart ? "pod-start-fails" : "pod-not-admitted";
  }

  @Override
  List<MissingInput> doubts(Rehearsal rehearsal) {
    return atStart ? rehearsal.doubts().lifecycle() : rehearsal.doubts().admission();
  }

  @Override
  void check(GroupDrain drain) {
    byCause(
            drain.impacts(Harm.NotReplaced.class).stream()
                .filter(it -> it.harm().why().cause().isAtStart() == atStart),
            harm -> List.of(harm.why().cause(), harm.why().sure()))
        .forEach(impacts -> report(drain, impacts));
    if (atStart) {
      unproven(drain, drain.apartFromSetbacks(Harm.UnprovenImages.class, any -> true).toList());
    }
  }

  private void report(GroupDrain drain, List<Impact<Harm.NotReplaced>> impacts) {
    Setback why = impacts.get(0).harm().why();
    boolean shown = why.sure() && impacts.get(0).certainty() != Impact.Certainty.SOMETIMES;
    String message =
        "%s evicts pods of %s whose replacements %s not %s: %s."
            .formatted(
                drain.doing(),
                subject(impacts),
                why.sure() && impacts.get(0).certain() ? "will" : "may",
                atStart ? "start" : "be admitted",
                summary(why.cause()));
    Draft finding =
        drain
            .report(
                shown ? Severity.BLOCKER : Severity.WARNING,
                message,
                impacts,
                harm -> harm.why().detail())
            .fix(fix(why.cause()));
    Set<ControllerRef> own = impacts.stream().map(Impact::subject).collect(Collectors.toSet());
    List<Impact<Harm.Refused>> refused =
        drain.impacts(Harm.Refused.class).stream()
            .filter(it -> own.contains(it.subject()) && EvictionMessages.followsSetback(it.harm()))
            .toList();
    if (!refused.isEmpty()) {
      finding.evidence(
          "The PDB of "
              + subject(refused)
              + " then refuses the next eviction. "
              + refused.get(0).harm().draining().explanation());
    }
    List<Impact<Harm.StaysDown>> down =
        drain.impacts(Harm.StaysDown.class).stream()
            .filter(it -> own.contains(it.subject()))
            .toList();
    if (!down.isEmpty()) {
      finding.evidence("That leaves " + subject(down) + " with no ready pod, for good.");
    }
    if (impacts.get(0).certainty() == Impact.Certainty.ONE_OF_SEVERAL) {
      finding.evidence(PodUnschedulable.ONE_OF_SEVERAL);
    }
  }

  private static void unproven(GroupDrain drain, List<Impact<Harm.UnprovenImages>> impacts) {
    if (!impacts.isEmpty()) {
      String architectures =
          Phrases.list(impacts.stream().map(it -> it.harm().architecture()).distinct().toList());
      String message =
          "%s moves pods of %s to %s, and nothing in the cluster shows that their images run there."
              .formatted(drain.doing(), subject(impacts), architectures);
      drain
          .report(Severity.WARNING, message, impacts, harm -> Phrases.list(harm.images()))
          .fix(
              "check each image with `docker manifest inspect`, then name "
                  + architectures
                  + " in the pods' node affinity or run one pod there first");
    }
  }

  private static String summary(Setback.Cause cause) {
    return switch (cause) {
      case POD_SECURITY -> "Pod Security forbids them";
      case SERVICE_ACCOUNT -> "their ServiceAccount is gone";
      case PRIORITY_CLASS -> "their PriorityClass is gone";
      case RUNTIME_CLASS -> "their RuntimeClass is gone";
      case LIMIT_RANGE -> "they are outside a LimitRange";
      case QUOTA_DEMANDS -> "a ResourceQuota demands a request or limit that they lack";
      case QUOTA_FULL -> "a ResourceQuota is full";
      case WEBHOOK -> "a webhook that fails closed has no ready pod";
      case IMAGE_PULL -> "the image cannot be pulled, and only the old nodes have it";
      case IMAGE_NEVER_PULLED -> "the image is never pulled";
      case ARCHITECTURE -> "the image is built for another architecture";
      case NO_IP_ADDRESS -> "the CNI has no IP address left on their node";
    };
  }

  private static String fix(Setback.Cause cause) {
    return switch (cause) {
      case POD_SECURITY ->
          "make the pods meet the level before the apply, or lower the namespace's pod-security.kubernetes.io/enforce label";
      case SERVICE_ACCOUNT, PRIORITY_CLASS, RUNTIME_CLASS ->
          "create it again before the apply, or take its name out of the pod template";
      case LIMIT_RANGE ->
          "bring the pods' requests and limits within the LimitRange before the apply, or widen it";
      case QUOTA_DEMANDS ->
          "set it in the pod template before the apply, or add a LimitRange with a default for it";
      case QUOTA_FULL ->
          "raise the quota to at least what the namespace's pods use, before the apply";
      case WEBHOOK ->
          "keep a pod of the webhook ready: run two or more under a PDB with maxUnavailable: 1, and leave its own namespace out of its namespaceSelector";
      case IMAGE_PULL -> "push the image again or mend the pull secret, before the apply";
      case IMAGE_NEVER_PULLED ->
          "put the image in a registry and let it be pulled, unless it is part of the new nodes' machine image";
      case ARCHITECTURE ->
          "use a multi-architecture image, or keep nodes of the old architecture and select them with kubernetes.io/arch";
      case NO_IP_ADDRESS ->
          "let the CNI take more IP addresses as pods come, in an earlier apply: on EKS, set WARM_IP_TARGET above 0";
    };
  }
}
