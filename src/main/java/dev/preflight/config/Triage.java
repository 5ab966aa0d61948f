package dev.preflight.config;

import dev.preflight.config.Suppressions.Suppressed;
import dev.preflight.io.InputException;
import dev.preflight.io.Spelling;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Rule;
import dev.preflight.terraform.source.IgnoreComment;
import dev.preflight.terraform.source.Location;
import dev.preflight.terraform.source.Sources;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One plan's findings after the team's suppressions and comments. */
public final class Triage {
  private final Config config;
  private final Sources sources;
  private final Optional<LocalDate> today;

  private final List<Suppression> all;

  /** Each comment as a suppression, and the line that it is about. */
  private final Map<Suppression, Location> comments = new HashMap<>();

  private final List<Finding> kept = new ArrayList<>();
  private final List<Suppressed> suppressed = new ArrayList<>();
  private final Set<Suppression> matched = new HashSet<>();

  public Triage(Config config, Sources sources, Optional<LocalDate> today) {
    this.config = config;
    this.sources = sources;
    this.today = today;
    this.all = new ArrayList<>(config.suppressions());
  }

  /** Takes in the {@code preflight:ignore} comments, and refuses one that is mistyped. */
  public void readComments(String sourceDir, List<Rule<?>> builtIn) {
    List<String> ruleIds =
        Stream.concat(builtIn.stream(), config.customRules().stream()).map(Rule::id).toList();
    for (IgnoreComment comment : sources.ignoreComments()) {
      String origin = sourceDir + comment.at();
      if (!comment.rule().isEmpty() && !ruleIds.contains(comment.rule())) {
        throw new InputException(origin + ": " + Spelling.unknown("rule", comment.rule(), ruleIds));
      }
      if (comment.reason().isEmpty()) {
        throw new InputException(
            origin + ": a suppression needs a reason. Write: # preflight:ignore RULE reason");
      }
      Optional<String> any = Optional.empty();
      Suppression suppression =
          new Suppression(comment.rule(), any, any, comment.reason(), Optional.empty(), origin);
      if (comments.put(suppression, comment.target()) == null) {
        all.add(suppression);
      }
    }
  }

  public void add(Finding finding) {
    List<Suppression> matching = matching(finding);
    matched.addAll(matching);
    silencing(finding, matching)
        .map(
            it ->
                new Suppressed(
                    config.withOwnSeverity(finding), finding.severity(), it.reason(), it.origin()))
        .ifPresentOrElse(suppressed::add, () -> kept.add(finding));
  }

  /** For a finding that is only foreseen, and so counts for nothing in the report. */
  public boolean keeps(Finding finding) {
    return silencing(finding, matching(finding)).isEmpty();
  }

  private List<Suppression> matching(Finding finding) {
    return all.stream().filter(it -> it.concerns(finding) && reaches(it, finding)).toList();
  }

  /** The first that is in force, if together they cover every workload. */
  private Optional<Suppression> silencing(Finding finding, List<Suppression> matching) {
    List<Suppression> inForce = matching.stream().filter(it -> !it.hasExpired(today)).toList();
    return inForce.stream().findFirst().filter(any -> coverEveryWorkload(inForce, finding));
  }

  private static boolean coverEveryWorkload(List<Suppression> suppressions, Finding finding) {
    return finding.workloads().stream()
        .allMatch(id -> suppressions.stream().anyMatch(it -> it.covers(id)));
  }

  /** With the severities that their rules gave them. */
  public List<Finding> kept() {
    return List.copyOf(kept);
  }

  /**
   * A suppression that plans share is unused only if it matches in none of the {@code run}. One for
   * a rule that only another command runs is not judged.
   */
  public Suppressions suppressions(List<Triage> run, List<String> rulesRun) {
    List<String> notices =
        all.stream()
            .filter(one -> rulesRun.contains(one.rule()))
            .flatMap(one -> notice(one, run).stream())
            .toList();
    return new Suppressions(List.copyOf(suppressed), notices, config.acceptedGaps());
  }

  private Optional<String> notice(Suppression suppression, List<Triage> run) {
    String subject = "The suppression of " + suppression.rule() + " at " + suppression.origin();
    if (suppression.hasExpired(today)) {
      return suppression.expires().map(day -> subject + " expired on " + day + ".");
    }
    if (run.stream().noneMatch(plan -> plan.matched.contains(suppression))) {
      return Optional.of(subject + " matches nothing.");
    }
    return suppression
        .expires()
        .filter(day -> today.isEmpty())
        .map(
            day ->
                subject + " is taken to hold: the plan has no date to compare with " + day + ".");
  }

  private boolean reaches(Suppression suppression, Finding finding) {
    Location target = comments.get(suppression);
    return target == null
        || sources.declarations(finding.address()).contains(target)
        || sources.declarations(finding.setting().address()).contains(target)
        || sources
            .locate(finding.setting().address(), finding.setting().path())
            .equals(Optional.of(target));
  }
}
