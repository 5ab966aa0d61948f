package dev.preflight.rules.objects;

import dev.preflight.fact.Needs;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.Kind;
import dev.preflight.model.objects.ObjectId;
import dev.preflight.model.objects.ObjectSet;
import dev.preflight.model.objects.PlannedObject;
import dev.preflight.model.objects.RefusedWrites;
import dev.preflight.rehearsal.admission.Setback;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.terraform.plan.ResourceAddress;

/** The API server or Helm refuses a write that Terraform plans, or the pods that it makes. */
public final class ObjectChangeRefused implements Rule<SharedAnalysis> {
  @Override
  public String id() {
    return "object-change-refused";
  }

  /** Quotas, LimitRanges and RuntimeClasses are among the kinds that are read for a drain. */
  @Override
  public Needs needs(SharedAnalysis planOnly) {
    return Needs.of(
        planOnly.objects().changed().stream()
            .filter(set -> set.objects().stream().anyMatch(EditedWorkload::getsPods))
            .map(set -> set.home().asking(ClusterQuery.Extra.DRAIN))
            .toList());
  }

  @Override
  public void check(SharedAnalysis shared, Findings out) {
    for (ObjectSet set : shared.objects().changed()) {
      for (PlannedObject object : set.objects()) {
        RefusedWrites.immutableField(object)
            .ifPresent(field -> refuseUpdate(object, field, "is immutable", out));
        if (RefusedWrites.shrinksClaim(object, set.home().state())) {
          refuseUpdate(object, RefusedWrites.CLAIM_SIZE, "cannot be lowered", out);
        }
      }
      set.home()
          .state()
          .known()
          .ifPresent(
              state ->
                  RefusedWrites.takenNames(set, state)
                      .forEach((address, id) -> refuseName(address, id, out)));
    }
    shared.editedWorkloads().forEach(edit -> out.require(edit).ifPresent(it -> checkPods(it, out)));
  }

  private static void refuseUpdate(PlannedObject object, String field, String why, Findings out) {
    out.blocker(
            object.address(),
            "The API server refuses this update of %s: %s %s.".formatted(object.id(), field, why))
        .at(object.setting(field))
        .evidence("The apply fails there, and the object stays as it is.")
        .fix("undo that edit, or add the object under a new name and delete the old one later");
  }

  private static void refuseName(ResourceAddress address, ObjectId id, Findings out) {
    out.blocker(address, "This apply creates %s, which the cluster has already.".formatted(id))
        .evidence("The apply fails there, as the name is in use.")
        .fix("adopt it with an import block");
  }

  private static void checkPods(EditedWorkload edit, Findings out) {
    edit.policies()
        .refusalOf(edit.planned())
        .filter(why -> !why.cause().isMissingObject() || !edit.mayGetUnseenObjects())
        .ifPresent(why -> refusePods(edit, why, out));
    out.require(
        edit.set()
            .stateAfter()
            .having(Kind.NAMESPACES, Kind.SERVICE_ACCOUNTS, Kind.LIMIT_RANGES, Kind.QUOTAS));
  }

  private static void refusePods(EditedWorkload edit, Setback why, Findings out) {
    edit.warn(out, "The new pods of %s are not admitted, so its rollout stalls.")
        .evidence(why.detail())
        .fix(
            why.cause().isMissingObject()
                ? "create it in this apply, or correct its name in the pod template"
                : why.isFullQuota()
                    ? "raise the quota first, or ask for less"
                    : "make the pod template meet that, or relax it first");
  }
}
