package dev.preflight.aks.cluster;

import dev.preflight.io.Bundled;
import dev.preflight.model.KubeVersion;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** When AKS lets a control plane skip minor versions. */
final class UpgradePaths {
  private UpgradePaths() {}

  /** The cluster's own upgrade profile beats the documented rules. */
  static boolean maySkip(AksCluster cluster, KubeVersion from, KubeVersion to) {
    if (to.minorsAbove(from) < 2) {
      return false;
    }

    Optional<List<String>> offered = cluster.offeredVersions().known();
    if (offered.isPresent() && !cluster.changes(AksField.SUPPORT_PLAN)) {
      return offered.get().stream().anyMatch(it -> KubeVersion.parse(it).equals(Optional.of(to)));
    }
    return Values.is(cluster.after(AksField.SUPPORT_PLAN), "AKSLongTermSupport")
        || cluster
            .now()
            .filter(now -> mayBeOldestSupported(to, YearMonth.from(now.atOffset(ZoneOffset.UTC))))
            .isPresent();
  }

  /**
   * A cluster that is out of support may jump to the oldest version that is not. The calendar gives
   * months, so within the last month either side may hold.
   */
  private static boolean mayBeOldestSupported(KubeVersion version, YearMonth now) {
    return endOfSupport(version.plus(-1)).filter(end -> !end.isAfter(now)).isPresent()
        && endOfSupport(version).filter(end -> end.isBefore(now)).isEmpty();
  }

  private static Optional<YearMonth> endOfSupport(KubeVersion version) {
    return Bundled.table("aks-versions.tsv").stream()
        .filter(row -> row.get(0).equals(version.toString()))
        .map(row -> YearMonth.parse(row.get(1)))
        .findFirst();
  }
}
