package dev.preflight.rules.versions;

import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Setting;
import dev.preflight.rules.Finding;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import dev.preflight.rules.Severity;
import java.util.Optional;
import java.util.stream.Stream;

/** A control plane that goes from one known minor to another. */
record Move(Cluster cluster, KubeVersion from, KubeVersion to, Setting setting) {

  static Optional<Move> of(Cluster cluster) {
    ControlPlane plane = cluster.controlPlane();
    return plane
        .setting()
        .filter(any -> plane.minorsGained() != 0)
        .map(
            setting ->
                new Move(
                    cluster, plane.before().orElseThrow(), plane.after().orElseThrow(), setting));
  }

  static Stream<Move> in(Scene scene) {
    return scene.model().survivingClusters().stream().flatMap(cluster -> of(cluster).stream());
  }

  /** The plan updates the cluster, and does not tell to which version. */
  static Stream<NotChecked> unknownIn(Scene scene, Rule rule) {
    return scene.model().survivingClusters().stream()
        .filter(
            cluster -> cluster.action().changes() && cluster.controlPlane().setting().isPresent())
        .filter(
            cluster ->
                cluster.controlPlane().before().isEmpty()
                    || cluster.controlPlane().after().isEmpty())
        .map(
            cluster ->
                new NotChecked(
                    rule.id(),
                    "the plan does not give the version of "
                        + cluster.name()
                        + "; set it to a value that is known at plan time"));
  }

  Finding finding(Rule rule, Severity severity, String message) {
    return Finding.of(rule, severity, cluster.address().orElse(setting.address()), message)
        .at(setting);
  }
}
