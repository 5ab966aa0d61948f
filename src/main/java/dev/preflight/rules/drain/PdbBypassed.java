package dev.preflight.rules.drain;

import dev.preflight.model.AttributeRef;
import dev.preflight.model.Draining;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Severity;
import java.util.List;

/** The operation takes pods that their PDBs would keep. */
public final class PdbBypassed extends DrainRule {

  @Override
  public String id() {
    return "pdb-bypassed";
  }

  @Override
  boolean concerns(Draining.PdbHandling pdbs) {
    return pdbs != Draining.PdbHandling.HONOURED && pdbs != Draining.PdbHandling.FORCED;
  }

  @Override
  boolean judgesPlanAlone() {
    return true;
  }

  @Override
  void check(GroupDrain drain) {
    List<Impact<Harm.Refused>> overridden =
        drain
            .apartFromSetbacks(Harm.Refused.class, EvictionMessages::followsSetback)
            .filter(impact -> impact.harm().draining().pdbs() != Draining.PdbHandling.HONOURED)
            .toList();
    Draining draining =
        overridden.isEmpty() ? drain.operation().draining() : overridden.get(0).harm().draining();
    if (overridden.isEmpty() && draining.pdbs() != Draining.PdbHandling.FORCED) {
      return;
    }
    Draft finding =
        drain
            .report(
                Severity.WARNING,
                message(drain, draining, overridden),
                overridden,
                EvictionMessages::line)
            .evidence(draining.explanation())
            .fix(fix(draining));
    if (drain.impacts(Harm.Refused.class).isEmpty() && drain.rehearsal().covers(drain.group())) {
      finding.evidence("No PDB would refuse an eviction in the cluster as it is now.");
    }
    draining.setting().ifPresent(finding::at);
  }

  private static String message(
      GroupDrain drain, Draining draining, List<Impact<Harm.Refused>> overridden) {
    String because =
        draining
            .setting()
            .map(AttributeRef::path)
            .filter(path -> !path.isEmpty())
            .map(path -> ", because of " + path)
            .orElse("");
    if (overridden.isEmpty()) {
      return "%s overrides any PDB that refuses an eviction%s.".formatted(drain.doing(), because);
    }
    if (draining.pdbs() == Draining.PdbHandling.UNPROMISED) {
      return "%s either overrides the PDB of %s or fails on it; the platform promises neither."
          .formatted(drain.doing(), subject(overridden));
    }
    boolean certain = overridden.stream().anyMatch(Impact::certain);
    return "%s %s the PDB of %s%s."
        .formatted(
            drain.doing(), certain ? "overrides" : "may override", subject(overridden), because);
  }

  private static String fix(Draining draining) {
    return switch (draining.pdbs()) {
      case FORCED -> "turn force off, and mend the PDBs that would stall the drain";
      case NOT_DRAINED ->
          "have the nodes drained before they are terminated, with a lifecycle hook and a termination handler or with kubectl drain";
      case HONOURED, OUTWAITED, UNPROMISED ->
          "bring up the new capacity first, empty the old nodes with kubectl drain, and take them away in a later apply";
    };
  }
}
