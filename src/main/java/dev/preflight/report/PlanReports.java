package dev.preflight.report;

import dev.preflight.aws.AwsTopic;
import dev.preflight.azure.AzureTopic;
import dev.preflight.config.Config;
import dev.preflight.config.Triage;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterState;
import dev.preflight.model.AccessChain;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.GroupId;
import dev.preflight.model.change.Change;
import dev.preflight.platform.Occasion;
import dev.preflight.platform.PlanAnalysis;
import dev.preflight.rehearsal.Timeline;
import dev.preflight.rules.Check;
import dev.preflight.rules.Fault;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Results;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.rules.SharedRules;
import dev.preflight.rules.drain.DrainRule;
import dev.preflight.runbook.Fixes;
import dev.preflight.runbook.Outlook;
import dev.preflight.runbook.Runbook;
import dev.preflight.runbook.RunbookInput;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.source.Location;
import dev.preflight.terraform.source.Sources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Puts each plan's report together: runs the rules, applies the team's choices, finds the lines,
 * and masks the secrets.
 */
public final class PlanReports {

  /**
   * A plan, its code and its configuration.
   *
   * @param sourceDir as in {@link Reported}
   */
  public record Subject(
      String name,
      PlanAnalysis analysis,
      Sources sources,
      String sourceDir,
      Config config,
      RunbookInput.Options options) {}

  /** Parts that few formats show, and that are worked out only for those. */
  public enum Extra {
    /** Timelines, subnets and access chains. */
    PICTURES,
    RUNBOOK,
    FIXES
  }

  private static final int ID_LENGTH = 8;

  private final Subject subject;
  private final SharedAnalysis shared;
  private final List<Check<?>> checks;
  private final Results results;
  private final Triage triage;
  private final List<Fault> faults;

  /** Only then does a plan's file name, which may be a temporary one, go into the ids. */
  private final boolean sharesRoot;

  public static List<PlanReport> of(List<Subject> subjects, Set<Extra> extras) {
    List<PlanReports> plans =
        subjects.stream().map(subject -> new PlanReports(subject, subjects)).toList();
    List<Triage> run = plans.stream().map(plan -> plan.triage).toList();
    Map<String, Integer> idsTaken = new HashMap<>();
    return plans.stream().map(plan -> plan.report(run, plan.offered(extras), idsTaken)).toList();
  }

  private PlanReports(Subject subject, List<Subject> run) {
    sharesRoot = run.stream().filter(it -> it.sourceDir().equals(subject.sourceDir())).count() > 1;
    this.subject = subject;
    shared = subject.analysis().shared();
    checks = new ArrayList<>(subject.analysis().checks());
    checks.addAll(Check.all(subject.config().customRules(), shared));
    triage = new Triage(subject.config(), subject.sources(), shared.today());
    triage.readComments(subject.sourceDir(), subject.analysis().allRules());
    results = Results.of(checks);
    results.findings().forEach(triage::add);
    faults = new ArrayList<>(results.faults());
  }

  private PlanReport report(List<Triage> run, Set<Extra> extras, Map<String, Integer> idsTaken) {
    List<Finding> findings =
        triage.kept().stream()
            .map(subject.config()::withOwnSeverity)
            .sorted(Comparator.comparing(Finding::severity))
            .toList();
    boolean pictures = extras.contains(Extra.PICTURES);
    List<Timeline> rehearsed =
        part(pictures, "timeline", () -> shared.rehearsals().timelines()).orElse(List.of());
    List<AccessChain> chains =
        part(pictures, "access-chain", subject.analysis()::accessChains).orElse(List.of());
    Runbook runbook =
        part(
                extras.contains(Extra.RUNBOOK),
                "runbook",
                () -> subject.analysis().runbook(adviceInput(findings)))
            .orElse(Runbook.EMPTY);
    Fixes fixes =
        part(extras.contains(Extra.FIXES), "fix", () -> Fixes.of(adviceInput(findings)))
            .orElse(Fixes.NONE);
    Ownership owners =
        part(true, "clusters", () -> Ownership.of(subject.analysis())).orElse(Ownership.NONE);
    List<Reported> reported =
        triage.kept().stream()
            .map(it -> located(it, owners, runbook, idsTaken))
            .sorted(Reported.WORST_FIRST)
            .toList();
    List<Change> changes =
        part(
                question() == Occasion.Question.APPLY,
                "changes",
                () -> subject.analysis().changes(results.findings()))
            .orElse(List.of());
    PlanReport report =
        new PlanReport(
            subject.name(),
            question(),
            inputs(),
            owners,
            new ClusterSummaries(subject.sources(), rehearsed)
                .of(shared.model().clusters(), reported),
            reported,
            results.notChecked(),
            changes,
            results.checked(),
            List.copyOf(faults),
            Stream.concat(
                    subject.analysis().occasion().assumptions().stream(),
                    statesInUse().flatMap(state -> state.assumptions().stream()))
                .distinct()
                .toList(),
            triage.suppressions(run, checks.stream().map(it -> it.rule().id()).toList()),
            pictures ? shared.model().subnets() : List.of(),
            chains,
            runbook,
            fixes);
    return Masking.apply(report, shared.plan().secrets());
  }

  private RunbookInput adviceInput(List<Finding> findings) {
    RunbookInput.Judge judge =
        new RunbookInput.Judge() {
          @Override
          public Outlook plan(Plan other, Predicate<Rule<?>> rules) {
            PlanAnalysis analysis = subject.analysis().of(other);
            return new Outlook(
                analysis.shared(),
                kept(analysis.checks().stream().filter(it -> rules.test(it.rule())).toList()));
          }

          @Override
          public List<Finding> drains(SharedAnalysis other) {
            return kept(
                List.copyOf(
                    Check.all(
                        SharedRules.ALL.stream().filter(DrainRule.class::isInstance).toList(),
                        other)));
          }
        };
    return new RunbookInput(
        shared, findings, subject.sources(), subject.analysis().sites(), judge, subject.options());
  }

  /** A rule that fails on what the advice would do is a fault too, or its silence would pass. */
  private List<Finding> kept(List<Check<?>> checks) {
    Results other = Results.of(checks);
    faults.addAll(other.faults());
    return other.findings().stream()
        .filter(triage::keeps)
        .map(subject.config()::withOwnSeverity)
        .toList();
  }

  private Reported located(
      Finding finding, Ownership owners, Runbook runbook, Map<String, Integer> idsTaken) {
    AttributeRef setting = finding.setting();
    Optional<Location> line = subject.sources().locate(setting.address(), setting.path());
    Finding judged = subject.config().withOwnSeverity(finding);
    List<String> clusters = owners.of(finding);
    String identity =
        String.join(
            "\n",
            Reported.identity(subject.sourceDir(), finding),
            String.join(",", clusters),
            finding.group().map(GroupId::name).orElse(""),
            setting.path(),
            sharesRoot ? subject.name() : "");
    String id = Reported.digest(shared.plan().secrets().mask(identity)).substring(0, ID_LENGTH);
    int occurrence = idsTaken.merge(id, 1, Integer::sum);
    return new Reported(
        occurrence == 1 ? id : id + "-" + occurrence,
        judged,
        clusters,
        finding.severity(),
        subject.name(),
        subject.sourceDir(),
        line,
        judged.severity() == Severity.NOTE ? Optional.empty() : runbook.stepFor(judged));
  }

  private Occasion.Question question() {
    return subject.analysis().occasion().question();
  }

  /**
   * Advice needs code that is yet to be applied, and a picture needs a roll that is yet to come.
   */
  private Set<Extra> offered(Set<Extra> extras) {
    return switch (question()) {
      case APPLY -> extras;
      case READY -> extras.contains(Extra.PICTURES) ? Set.of(Extra.PICTURES) : Set.of();
      case VERIFY -> Set.of();
    };
  }

  private List<String> inputs() {
    List<String> inputs =
        new ArrayList<>(question() == Occasion.Question.READY ? List.of() : List.of("plan"));
    boolean planHasNoCluster = shared.model().clusters().isEmpty();
    if (statesInUse().findAny().isPresent()
        || (planHasNoCluster && !ClusterFacts.states(shared.facts()).isEmpty())) {
      inputs.add("cluster");
    }
    if (shared.facts().anyKnown(AwsTopic.AWS)) {
      inputs.add("AWS");
    }
    if (shared.facts().anyKnown(AzureTopic.AZURE)) {
      inputs.add("Azure");
    }
    return List.copyOf(inputs);
  }

  private Stream<ClusterState> statesInUse() {
    return shared.model().clusters().stream().flatMap(cluster -> cluster.state().known().stream());
  }

  /** A bug in an illustration must not cost the findings. */
  private <T> Optional<T> part(boolean wanted, String name, Supplier<T> work) {
    try {
      return wanted ? Optional.of(work.get()) : Optional.empty();
    } catch (RuntimeException e) {
      faults.add(new Fault(name, Results.describe(e)));
      return Optional.empty();
    }
  }
}
