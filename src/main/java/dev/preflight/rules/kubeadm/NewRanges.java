package dev.preflight.rules.kubeadm;

import dev.preflight.model.NodeRange;
import dev.preflight.platform.kubeadm.KubeadmPlan;
import dev.preflight.platform.kubeadm.MachineRanges;
import dev.preflight.rules.Scene;
import java.util.List;

/** The ranges that nodes are new to, on every platform. */
record NewRanges(List<NodeRange> all) {

  static List<NodeRange> in(Scene scene) {
    KubeadmPlan machines = KubeadmRules.machines(scene);
    return scene.view(
            NewRanges.class, of -> new NewRanges(MachineRanges.of(of.plan(), of.facts(), machines)))
        .all;
  }
}
