package dev.preflight.platform.eks.upgrade;

import dev.preflight.io.Bundled;
import dev.preflight.live.Fact;
import dev.preflight.live.aws.AwsTopic;
import dev.preflight.live.aws.Eks;
import dev.preflight.model.KubeVersion;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** When EKS versions leave standard and extended support: AWS's answer, else the bundled table. */
public final class SupportCalendar {
  private final TreeMap<KubeVersion, Eks.Release> releases = new TreeMap<>();

  public SupportCalendar() {
    for (List<String> row : Bundled.table("eks-support.tsv")) {
      Eks.Release release =
          new Eks.Release(row.get(0), LocalDate.parse(row.get(1)), LocalDate.parse(row.get(2)));
      releases.put(KubeVersion.parse(row.get(0)).orElseThrow(), release);
    }
  }

  /** Empty for a version that neither knows. */
  public Optional<Eks.Release> release(KubeVersion version, ClusterChange change) {
    Fact<List<Eks.Release>> live =
        change.aws().get(AwsTopic.RELEASES, change.eks().scope(), AwsTopic.ALL);
    for (Eks.Release release : live.known().orElse(List.of())) {
      if (release.version().equals(version.toString())) {
        return Optional.of(release);
      }
    }
    return Optional.ofNullable(releases.get(version));
  }

  /** The oldest version of the table that is in standard support on that day. */
  public Optional<String> oldestStandard(LocalDate day) {
    for (Eks.Release release : releases.values()) {
      if (day.isBefore(release.standardEnds())) {
        return Optional.of(release.version());
      }
    }
    return Optional.empty();
  }
}
