package dev.preflight.report;

import dev.preflight.live.kube.ClusterState;
import dev.preflight.model.AccessChain;
import dev.preflight.model.Cluster;
import dev.preflight.model.Setting;
import dev.preflight.report.runbook.Briefing;
import dev.preflight.report.runbook.Runbook;
import dev.preflight.report.runbook.Runbooks;
import dev.preflight.rules.Fault;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Results;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Scene;
import dev.preflight.rules.drain.DrainRules;
import dev.preflight.rules.eks.identity.IdentityRules;
import dev.preflight.source.Sources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Puts one plan's report together: runs the rules, finds the lines, and masks the secrets. */
public final class PlanReports {
  private PlanReports() {}

  /**
   * A plan, and where its code is.
   *
   * @param sourceDir as in {@link Reported}
   */
  public record Subject(String name, Scene scene, Sources sources, String sourceDir) {}

  public static PlanReport of(Subject subject, List<Rule> rules, boolean withRunbook) {
    Scene scene = subject.scene();
    Results results = Results.of(rules, scene);
    List<Fault> faults = new ArrayList<>(results.faults());
    List<Finding> findings =
        results.findings().stream().sorted(Comparator.comparing(Finding::severity)).toList();
    ClusterSummaries summaries =
        new ClusterSummaries(
            subject.sources(),
            guarded("timeline", () -> DrainRules.timelines(scene), List.of(), faults));
    List<AccessChain> chains =
        guarded("access-chain", () -> IdentityRules.chains(scene), List.of(), faults);
    Runbook runbook =
        withRunbook
            ? guarded(
                "runbook",
                () -> Runbooks.of(new Briefing(scene, findings, subject.sources())),
                Runbook.EMPTY,
                faults)
            : Runbook.EMPTY;
    PlanReport report =
        new PlanReport(
            subject.name(),
            inputs(scene),
            scene.model().clusters().stream()
                .filter(Cluster::isTouched)
                .map(summaries::of)
                .toList(),
            findings.stream().map(finding -> located(finding, subject)).toList(),
            results.notChecked(),
            results.checked(),
            List.copyOf(faults),
            statesInUse(scene).flatMap(state -> state.assumptions().stream()).distinct().toList(),
            Suppressions.NONE,
            scene.model().subnets(),
            chains,
            runbook);
    return Masking.apply(report, scene.plan().secrets());
  }

  private static Reported located(Finding finding, Subject subject) {
    Setting setting = finding.setting();
    return new Reported(
        finding,
        subject.name(),
        subject.sourceDir(),
        subject.sources().locate(setting.address(), setting.path()));
  }

  private static List<String> inputs(Scene scene) {
    List<String> inputs = new ArrayList<>(List.of("plan"));
    boolean planHasNoCluster = scene.model().clusters().isEmpty();
    if (statesInUse(scene).findAny().isPresent()
        || (planHasNoCluster && !scene.facts().clusters().isEmpty())) {
      inputs.add("cluster");
    }
    if (scene.facts().aws().anyKnown()) {
      inputs.add("AWS");
    }
    if (!scene.facts().azure().subnetsByNetwork().isEmpty()) {
      inputs.add("Azure");
    }
    return List.copyOf(inputs);
  }

  private static Stream<ClusterState> statesInUse(Scene scene) {
    return scene.model().clusters().stream().flatMap(cluster -> cluster.state().known().stream());
  }

  /** A bug in an illustration must not cost the findings. */
  private static <T> T guarded(String part, Supplier<T> work, T fallback, List<Fault> faults) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      faults.add(new Fault(part, Results.describe(e)));
      return fallback;
    }
  }
}
