package dev.preflight.platform.eks;

import dev.preflight.live.aws.AwsFacts;
import dev.preflight.live.kube.ClusterState;
import dev.preflight.live.kube.Node;
import dev.preflight.model.ControlPlane;
import dev.preflight.plan.Plan;
import java.util.List;
import java.util.Optional;

/** One cluster with all that is known around it: what its groups are modelled from. */
record Site(
    EksCluster cluster,
    ControlPlane controlPlane,
    Optional<ClusterState> state,
    Surroundings surroundings) {

  AwsFacts aws() {
    return surroundings.aws();
  }

  Plan plan() {
    return surroundings.plan();
  }

  List<Node> nodes() {
    return state.flatMap(known -> known.nodes().known()).orElse(List.of());
  }
}
