package dev.preflight.rules.readiness;

import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Cluster;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import java.util.List;
import java.util.Optional;

/** The cluster runs something that has ended, or is about to. */
public final class SoftwareRetired implements Rule<SharedAnalysis> {
  @Override
  public String id() {
    return "software-retired";
  }

  @Override
  public void check(SharedAnalysis shared, Findings out) {
    for (Cluster cluster : shared.model().clusters()) {
      if (cluster.controlPlane().rises()) {
        cluster.state().known().ifPresent(state -> check(cluster, state, out));
      }
    }
  }

  private static void check(Cluster cluster, ClusterState state, Findings out) {
    List<WorkloadId> nginx =
        state.controllers().known().stream()
            .filter(it -> it.owner().isEmpty() && isIngressNginx(it.template().spec()))
            .map(Controller::id)
            .toList();
    if (!nginx.isEmpty()) {
      out.note(
              cluster.address().orElseThrow(),
              "Ingress NGINX was retired in March 2026, and no release of it is tested beyond Kubernetes 1.35.")
          .workloads(nginx)
          .fix("move to another Ingress controller, or to the Gateway API");
    }
    if (state.configMaps().kubeProxyMode().known().equals(Optional.of("ipvs"))) {
      out.note(
              cluster.address().orElseThrow(),
              "kube-proxy runs in IPVS mode, which is deprecated from 1.35.")
          .fix("change the mode to nftables or iptables, apart from any upgrade");
    }
  }

  private static boolean isIngressNginx(PodSpec spec) {
    return spec.images().stream().anyMatch(image -> image.contains("ingress-nginx/controller"));
  }
}
