package dev.preflight.rules.aks;

import dev.preflight.model.KubeVersion;
import dev.preflight.model.Phrases;
import dev.preflight.model.Setting;
import dev.preflight.plan.Value;
import dev.preflight.platform.aks.view.AksCluster;
import dev.preflight.platform.aks.view.Field;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Outcome;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.List;

/** The part of {@code version-downgraded} that the model's minor versions cannot show. */
final class PatchDowngraded implements Rule {
  @Override
  public String id() {
    return "version-downgraded";
  }

  @Override
  public List<Outcome> check(Scene scene) {
    List<Outcome> outcomes = new ArrayList<>();
    for (AksCluster cluster : AksClusters.in(scene)) {
      Value from = cluster.runningVersion();
      Value to = cluster.after(Field.CLUSTER_VERSION);
      if (cluster.isDowngraded() && KubeVersion.of(from).equals(KubeVersion.of(to))) {
        outcomes.add(finding(cluster, from.shown(), to.shown()));
      }
    }
    return outcomes;
  }

  private Finding finding(AksCluster cluster, String from, String to) {
    Setting setting = cluster.settings().orElseThrow().setting(Field.CLUSTER_VERSION);
    String message =
        "%s goes down from %s to %s, which AKS refuses."
            .formatted(Phrases.quoted(cluster.name()), from, to);
    return Finding.of(this, Severity.BLOCKER, setting.address(), message)
        .withFix(
            "set the version to "
                + Phrases.quoted(from)
                + ", or name the minor alone so that automatic patches do not pass it")
        .at(setting);
  }
}
