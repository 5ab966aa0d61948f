package dev.preflight.model;

import java.util.List;
import java.util.Optional;

/**
 * A control plane's version before and after the apply; empty where the inputs do not tell.
 *
 * @param setting where the version is set; empty when the cluster is in another state
 * @param maySkip whether the platform accepts this jump even if it is more than one minor
 * @param rollbackConditions what must hold to go back one minor; none if the platform never does
 * @param patches set where the platform lets the configuration choose a patch, and both are known
 */
public record ControlPlane(
    Optional<KubeVersion> before,
    Optional<KubeVersion> after,
    Optional<AttributeRef> setting,
    boolean maySkip,
    List<String> rollbackConditions,
    Optional<Patches> patches) {

  /** The third numbers of the two versions. */
  public record Patches(int before, int after) {}

  public ControlPlane(
      Optional<KubeVersion> before,
      Optional<KubeVersion> after,
      Optional<AttributeRef> setting,
      boolean maySkip,
      List<String> rollbackConditions) {
    this(before, after, setting, maySkip, rollbackConditions, Optional.empty());
  }

  public static ControlPlane steadyAt(Optional<KubeVersion> version) {
    return new ControlPlane(version, version, Optional.empty(), false, List.of());
  }

  /** Negative for a downgrade, and zero when either version is unknown. */
  public int minorsGained() {
    return before.flatMap(from -> after.map(to -> to.minorsAbove(from))).orElse(0);
  }

  public boolean rises() {
    return minorsGained() > 0;
  }

  /** The patches, if it is asked for an older one of the minor that it runs. */
  public Optional<Patches> patchDowngrade() {
    return patches.filter(
        it -> before.isPresent() && before.equals(after) && it.after() < it.before());
  }
}
