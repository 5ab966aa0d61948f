package dev.preflight.report.runbook;

/** Writes the procedures that a plan calls for. */
public final class Runbooks {
  private Runbooks() {}

  public static Runbook of(Briefing briefing) {
    return new Runbook(UpgradeProcedure.of(briefing));
  }
}
