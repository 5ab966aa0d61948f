package dev.preflight.report;

import dev.preflight.live.kube.ClusterState;
import dev.preflight.model.AccessChain;
import dev.preflight.model.Cluster;
import dev.preflight.model.Setting;
import dev.preflight.report.config.Config;
import dev.preflight.report.config.Triage;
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
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Puts each plan's report together: runs the rules, applies the team's choices, finds the lines,
 * and masks the secrets.
 */
public final class PlanReports {
  private PlanReports() {}

  /**
   * A plan, its code and its configuration.
   *
   * @param sourceDir as in {@link Reported}
   */
  public record Subject(
      String name, Scene scene, Sources sources, String sourceDir, Config config) {
    public Subject(String name, Scene scene, Sources sources, String sourceDir) {
      this(name, scene, sources, sourceDir, Config.NONE);
    }
  }

  /** Parts that few formats show, and that are worked out only for those. */
  public enum Extra {
    ACCESS_CHAINS,
    RUNBOOK
  }

  private record Judged(Subject subject, Results results, Triage triage) {}

  public static PlanReport of(Subject subject, List<Rule> builtIn, Set<Extra> extras) {
    return of(List.of(subject), builtIn, extras).get(0);
  }

  public static List<PlanReport> of(List<Subject> subjects, List<Rule> builtIn, Set<Extra> extras) {
    List<Judged> plans = subjects.stream().map(subject -> judge(subject, builtIn)).toList();
    List<Triage> run = plans.stream().map(Judged::triage).toList();
    return plans.stream().map(plan -> report(plan, run, extras)).toList();
  }

  private static Judged judge(Subject subject, List<Rule> builtIn) {
    List<Rule> rules =
        Stream.concat(builtIn.stream(), subject.config().customRules().stream()).toList();
    Triage triage = new Triage(subject.config(), subject.sources(), subject.scene().today());
    triage.readComments(subject.sourceDir(), rules.stream().map(Rule::id).toList());
    Results results = Results.of(rules, subject.scene());
    results.findings().forEach(triage::add);
    return new Judged(subject, results, triage);
  }

  private static PlanReport report(Judged judged, List<Triage> run, Set<Extra> extras) {
    Subject subject = judged.subject();
    Scene scene = subject.scene();
    Results results = judged.results();
    List<Fault> faults = new ArrayList<>(results.faults());
    List<Finding> findings = judged.triage().kept();
    ClusterSummaries summaries =
        new ClusterSummaries(
            subject.sources(),
            guarded("timeline", () -> DrainRules.timelines(scene), List.of(), faults));
    List<AccessChain> chains =
        extras.contains(Extra.ACCESS_CHAINS)
            ? guarded("access-chain", () -> IdentityRules.chains(scene), List.of(), faults)
            : List.of();
    Runbook runbook =
        extras.contains(Extra.RUNBOOK)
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
            judged.triage().suppressions(run),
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
    if (scene.facts().azure().anyKnown()) {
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
