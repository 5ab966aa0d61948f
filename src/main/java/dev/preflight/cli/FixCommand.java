package dev.preflight.cli;

import dev.preflight.io.InputException;
import dev.preflight.report.PlanReports;
import dev.preflight.report.Report;
import dev.preflight.report.render.FixText;
import dev.preflight.runbook.Fixes;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

final class FixCommand extends PlanCommand {
  @Nullable Path manifests;
  boolean earlier;

  FixCommand(Streams streams) {
    super(
        streams, "Print the edits that clear findings, as a diff for git apply. Changes no code.");
    takePlans();
    syntax.option(
        "--manifests FILE",
        Path.class,
        "Also write the PDBs to add or change, for kubectl apply.",
        it -> manifests = it);
    syntax.flag(
        "--earlier",
        "Print the diff for the apply that has to come before this one.",
        it -> earlier = it);
  }

  @Override
  public Integer call() {
    if (PlanFolder.expanded(plans).size() > 1) {
      throw new InputException("fix takes one plan, as its diff is from one Terraform root");
    }
    Run run = start(Stream.ofNullable(manifests).toList());
    Report report = run.report(Set.of(PlanReports.Extra.FIXES));
    Fixes fixes = report.plans().get(0).fixes();
    streams.print(FixText.render(fixes, earlier, manifests != null));
    if (manifests != null) {
      save(manifests, FixText.manifests(fixes));
    }
    return run.conclude(report.faults(), false, lacksInputs(run, report, false));
  }
}
