package dev.preflight.report.runbook;

import java.util.List;
import java.util.stream.Stream;

/** Writes the procedures that a plan calls for. */
public final class Runbooks {
  private Runbooks() {}

  public static Runbook of(Briefing briefing) {
    return new Runbook(
        Stream.of(
                UpgradeProcedure.of(briefing),
                PoolChangeProcedures.of(briefing),
                ReaddressProcedure.of(briefing))
            .flatMap(List::stream)
            .toList());
  }
}
