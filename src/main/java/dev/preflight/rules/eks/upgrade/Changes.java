package dev.preflight.rules.eks.upgrade;

import dev.preflight.live.Fact;
import dev.preflight.platform.eks.EksPlan;
import dev.preflight.platform.eks.upgrade.ClusterChange;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Outcome;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import java.util.List;
import java.util.function.Function;

/** The EKS clusters that a plan changes and does not destroy, worked out once for this family. */
record Changes(List<ClusterChange> all) {

  static List<ClusterChange> in(Scene scene) {
    return scene.view(Changes.class, Changes::of).all();
  }

  static EksPlan eksPlan(Scene scene) {
    return scene.view(EksPlan.class, same -> EksPlan.of(same.plan()));
  }

  private static Changes of(Scene scene) {
    return new Changes(ClusterChange.in(eksPlan(scene), scene.model(), scene.facts().aws()));
  }

  /** Equal reasons from many clusters are said once. */
  static List<Outcome> check(Scene scene, Function<ClusterChange, List<Outcome>> check) {
    return in(scene).stream().flatMap(change -> check.apply(change).stream()).distinct().toList();
  }

  /** The same, for a rule that turns on the control plane's planned version. */
  static List<Outcome> checkTarget(
      Rule rule, Scene scene, Function<ClusterChange, List<Outcome>> check) {
    return check(
        scene,
        change ->
            change.targetIsUnknown()
                ? List.of(
                    new NotChecked(
                        rule.id(),
                        "the version of cluster "
                            + change.quotedName()
                            + " is not known until apply"))
                : check.apply(change));
  }

  /** Nothing if the fact could be read. */
  static List<Outcome> gap(Rule rule, String what, Fact<?> fact) {
    return fact.whyUnavailable()
        .map(why -> List.<Outcome>of(new NotChecked(rule.id(), what + ": " + why)))
        .orElse(List.of());
  }
}
