package dev.preflight.report.config;

import dev.preflight.io.InputException;
import dev.preflight.io.Spelling;
import dev.preflight.report.Suppressions;
import dev.preflight.report.Suppressions.Suppressed;
import dev.preflight.rules.Finding;
import dev.preflight.source.IgnoreComment;
import dev.preflight.source.Location;
import dev.preflight.source.Sources;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One plan's findings after the team's severities, suppressions and comments. */
public final class Triage {
  private final Config config;
  private final Sources sources;
  private final Optional<LocalDate> today;

  /** Each comment as a suppression, and the line that it is about. */
  private final Map<Suppression, Location> comments = new LinkedHashMap<>();

  private final List<Finding> kept = new ArrayList<>();
  private final List<Suppressed> suppressed = new ArrayList<>();
  private final Set<Suppression> matched = new HashSet<>();

  public Triage(Config config, Sources sources, Optional<LocalDate> today) {
    this.config = config;
    this.sources = sources;
    this.today = today;
  }

  /** Takes in the {@code preflight:ignore} comments, and refuses one that is mistyped. */
  public void readComments(String sourceDir, List<String> ruleIds) {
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
      comments.put(
          new Suppression(comment.rule(), any, any, comment.reason(), Optional.empty(), origin),
          comment.target());
    }
  }

  public void add(Finding found) {
    Finding finding =
        found.withSeverity(config.severities().getOrDefault(found.rule(), found.severity()));
    List<Suppression> concerned =
        all().filter(it -> it.concerns(finding) && reaches(it, finding)).toList();
    matched.addAll(concerned);
    List<Suppression> inForce = concerned.stream().filter(it -> !it.hasExpired(today)).toList();
    // A finding stays while any of its workloads has no suppression.
    boolean covered =
        finding.workloads().stream().allMatch(id -> inForce.stream().anyMatch(it -> it.covers(id)));
    if (inForce.isEmpty() || !covered) {
      kept.add(finding);
    } else {
      suppressed.add(new Suppressed(finding, inForce.get(0).reason(), inForce.get(0).origin()));
    }
  }

  /** Most severe first. */
  public List<Finding> kept() {
    return kept.stream().sorted(Comparator.comparing(Finding::severity)).toList();
  }

  /** A suppression that plans share is unused only if it matches in none of the {@code run}. */
  public Suppressions suppressions(List<Triage> run) {
    return new Suppressions(
        List.copyOf(suppressed), all().flatMap(it -> notice(it, run).stream()).toList());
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

  private Stream<Suppression> all() {
    return Stream.concat(config.suppressions().stream(), comments.keySet().stream());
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
