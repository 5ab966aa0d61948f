package dev.preflight.report.render;

import dev.preflight.config.Suppressions;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Phrases;
import dev.preflight.platform.Occasion;
import dev.preflight.report.ClusterSummary;
import dev.preflight.report.GroupSummary;
import dev.preflight.report.PlanReport;
import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.plan.Action;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What every format says the same way. */
final class Wording {

  private Wording() {}

  static Optional<String> workloads(Finding finding) {
    return Optional.of(Phrases.list(finding.workloads())).filter(names -> !names.isEmpty());
  }

  /** Said only where there are several. */
  static Optional<String> cluster(Report report, Reported reported) {
    return Optional.of(Phrases.list(reported.clusters()))
        .filter(names -> report.namesClusters() && !names.isEmpty());
  }

  static List<PlanReport> worstFirst(Report report) {
    return report.plans().stream()
        .sorted(Comparator.comparing(plan -> plan.alone().verdict()))
        .toList();
  }

  /** The headings, then a row for each plan, the worst first. */
  static List<List<String>> verdictTable(Report report) {
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("Plan", "Cluster", "Verdict", "Findings")));
    for (PlanReport plan : worstFirst(report)) {
      rows.add(
          List.of(
              plan.name(),
              Phrases.list(plan.owners().clusters()),
              answer(plan.alone()),
              tally(plan.alone())));
    }
    return rows;
  }

  /** For the formats that do not hold the runbook; empty unless a control plane is upgraded. */
  static Optional<String> runbookPointer(Report report) {
    boolean upgrades =
        report.across(PlanReport::clusters).stream()
            .filter(it -> it.action() == Action.UPDATE)
            .anyMatch(
                it ->
                    it.versionBefore()
                        .flatMap(from -> it.versionAfter().filter(to -> to.isAbove(from)))
                        .isPresent());
    return upgrades && report.question() == Occasion.Question.APPLY
        ? Optional.of(
            "For the safe order of steps, see the HTML report or run `preflight runbook PLAN`.")
        : Optional.empty();
  }

  /** The answer to "can I apply this?", with the blockers that the configuration kept out of it. */
  static String answer(Report report) {
    String waived = waived(report);
    List<String> answers =
        switch (report.question()) {
          case APPLY ->
              List.of(
                  "Do not apply yet", "Review before you apply", "No risk to the cluster found");
          case READY -> List.of("Not ready", "Review before you roll the nodes", "Ready");
          case VERIFY ->
              List.of(
                  "The cluster has not arrived", "Review the cluster", "The cluster has arrived");
        };
    String answer =
        switch (report.verdict()) {
          case BLOCK -> answers.get(0);
          case WARN -> answers.get(1);
          case INCOMPLETE -> "Not everything was checked";
          case PASS -> waived.isEmpty() ? answers.get(2) : "Passes by configuration";
        };
    return waived.isEmpty() ? answer : answer + " (" + waived + ")";
  }

  /** Such as "1 blocker suppressed, 2 blockers lowered"; usually empty. */
  static String waived(Report report) {
    return Stream.of(
            Map.entry(" suppressed", report.suppressedBlockers()),
            Map.entry(" lowered", report.loweredBlockers()))
        .filter(count -> count.getValue() > 0)
        .map(count -> Phrases.count(count.getValue(), "blocker") + count.getKey())
        .collect(Collectors.joining(", "));
  }

  static String headline(Report report) {
    return answer(report) + ". " + tally(report) + ".";
  }

  /** Such as "was a blocker", if the configuration changed the finding's severity. */
  static Optional<String> was(Reported reported) {
    return Optional.of(reported.original())
        .filter(it -> it != reported.finding().severity())
        .map(it -> "was a " + it.label());
  }

  /** Such as "1 blocker, 2 notes, 1 suppressed, 3 rules not checked". */
  static String tally(Report report) {
    List<String> parts = new ArrayList<>();
    for (Severity severity : Severity.values()) {
      int count = report.count(severity);
      if (count > 0) {
        parts.add(Phrases.count(count, severity.label()));
      }
    }
    if (parts.isEmpty()) {
      parts.add("No findings");
    }
    int suppressed = report.suppressed().size();
    if (suppressed > 0) {
      parts.add(suppressed + " suppressed");
    }
    int unchecked = Gap.rulesIn(report).size();
    if (unchecked > 0) {
      parts.add(Phrases.count(unchecked, "rule") + " not checked");
    }
    int unknown = report.notUnderstood().size();
    if (unknown > 0) {
      parts.add(Phrases.count(unknown, "change") + " not understood");
    }
    return String.join(", ", parts);
  }

  /** Such as "shop (EKS 1.30 → 1.31) · plan + cluster". */
  static String subject(Report report) {
    List<String> parts = new ArrayList<>();

    List<ClusterSummary> clusters = report.across(PlanReport::clusters);
    Set<String> inputs = new LinkedHashSet<>(report.across(PlanReport::inputs));
    if (report.plans().size() > 1) {
      parts.add(report.plans().size() + " plans");
    }
    if (!clusters.isEmpty()) {
      parts.add(clusters.size() == 1 ? title(clusters.get(0)) : clusters.size() + " clusters");
    }

    parts.add(String.join(" + ", inputs) + (inputs.size() > 1 ? "" : " only"));
    return String.join(" · ", parts);
  }

  static String title(ClusterSummary cluster) {
    return cluster.name() + " (" + state(cluster) + ")";
  }

  /** Such as "EKS 1.30 → 1.31" or "AKS 1.32, deleted". */
  static String state(ClusterSummary cluster) {
    Action action = cluster.action();
    String fate =
        action.replaces()
            ? ", replaced"
            : action.destroys() ? ", deleted" : action.creates() ? ", new" : "";
    String versions =
        Stream.concat(cluster.versionBefore().stream(), cluster.versionAfter().stream())
            .map(KubeVersion::toString)
            .distinct()
            .collect(Collectors.joining(" → "));
    return (cluster.platform() + " " + versions).strip() + fate;
  }

  /** The headings, then a row for each node group. */
  static List<List<String>> groupTable(ClusterSummary cluster) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("Node group", "Nodes", "This apply", "Because"));
    for (GroupSummary group : cluster.groups()) {
      rows.add(
          List.of(group.name(), String.valueOf(group.nodes()), group.change(), group.because()));
    }
    return rows;
  }

  /** A whole finding as plain lines, for formats that have one text field for it. */
  static List<String> lines(Report report, Reported reported) {
    Finding finding = reported.finding();
    List<String> lines =
        new ArrayList<>(List.of(finding.message(), "Resource: " + finding.address()));
    cluster(report, reported).ifPresent(names -> lines.add("Cluster: " + names));
    workloads(finding).ifPresent(names -> lines.add("Workloads: " + names));
    was(reported).ifPresent(was -> lines.add("Severity: set by the configuration; " + was));
    lines.addAll(finding.evidence());
    if (!finding.fix().isEmpty()) {
      lines.add("Fix: " + finding.fix());
    }
    lines.add("Id: " + reported.id());
    return lines.stream().map(Escape::line).toList();
  }

  /** Assumptions, and suppressions that need attention. */
  static List<String> remarks(Report report) {
    Set<String> remarks = new LinkedHashSet<>(report.across(PlanReport::assumptions));
    remarks.addAll(report.across(plan -> plan.suppressions().notices()));
    return List.copyOf(remarks);
  }

  static String why(Suppressions.Suppressed suppressed) {
    return "%s suppressed: %s (%s)"
        .formatted(suppressed.severity().label(), suppressed.reason(), suppressed.origin());
  }

  /** An enum constant as the reports spell it: {@code left-behind}. */
  static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Each gap and each suppressed blocker, for formats that have no section for them. */
  static List<String> omissions(Report report) {
    List<String> lines = new ArrayList<>();
    for (Suppressions.Suppressed one : report.suppressed()) {
      if (one.severity() == Severity.BLOCKER) {
        lines.add(one.finding().rule() + ": " + one.finding().address() + ": " + why(one));
      }
    }
    lines.addAll(
        ChangeWording.notUnderstood(
            report, (address, why) -> "Not understood: " + address + ": " + why));
    for (Gap gap : Gap.in(report)) {
      lines.add("Not checked" + gap.where(report) + ": " + gap.what() + ": " + gap.reason());
    }
    return lines.stream().map(Escape::line).toList();
  }

  /** What can be said together, in the order in which it first appears. */
  static <T> Collection<List<T>> groups(List<T> items, Function<T, ?> key) {
    return items.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }
}
