package dev.preflight.report.render;

import dev.preflight.model.KubeVersion;
import dev.preflight.model.Phrases;
import dev.preflight.plan.Action;
import dev.preflight.report.ClusterSummary;
import dev.preflight.report.GroupSummary;
import dev.preflight.report.PlanReport;
import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.report.Suppressions;
import dev.preflight.rules.Fault;
import dev.preflight.rules.Finding;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Severity;
import dev.preflight.source.Location;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/** What every format says the same way. */
final class Wording {
  /** The rules that one missing input kept from running. */
  record Gap(List<String> rules, String reason) {}

  private static final Pattern COMMAND = Pattern.compile("(?<![^ (])`([^`]+)`(?![^ ).,;:])");

  private Wording() {}

  /** A sentence in parts, for formats that can set off a command given in backticks. */
  static <T> List<T> prose(
      String sentence, Function<String, T> words, Function<String, T> command) {
    List<T> parts = new ArrayList<>();
    Matcher found = COMMAND.matcher(sentence);
    int from = 0;
    while (found.find()) {
      parts.add(words.apply(sentence.substring(from, found.start())));
      parts.add(command.apply(found.group(1)));
      from = found.end();
    }
    parts.add(words.apply(sentence.substring(from)));
    return parts;
  }

  /** The finding's workloads, unless its own words name them all. */
  static Optional<String> workloads(Finding finding) {
    String said = finding.message() + "\n" + String.join("\n", finding.evidence());
    return finding.workloads().stream().allMatch(workload -> said.contains(workload.toString()))
        ? Optional.empty()
        : Optional.of(Phrases.list(finding.workloads()));
  }

  /** The answer to "can I apply this?". A pass with gaps never reads as a clean one. */
  static String answer(Report report) {
    return switch (report.verdict()) {
      case BLOCK -> "Do not apply yet";
      case WARN -> "Review before you apply";
      case PASS ->
          isComplete(report)
              ? "No risk to the cluster found"
              : "No risk found, but not everything was checked";
    };
  }

  static boolean isComplete(Report report) {
    return report.notChecked().isEmpty() && report.faults().isEmpty();
  }

  /** Such as "1 blocker, 2 notes, 1 suppressed, 3 rules not checked". */
  static String tally(Report report) {
    List<String> parts = new ArrayList<>();
    for (Severity severity : Severity.values()) {
      long count = report.count(severity);
      if (count > 0) {
        parts.add(Phrases.count(count, severity.label()));
      }
    }
    if (parts.isEmpty()) {
      parts.add("No findings");
    }
    int suppressed = across(report, plan -> plan.suppressions().suppressed()).size();
    if (suppressed > 0) {
      parts.add(suppressed + " suppressed");
    }
    int unchecked = uncheckedRules(report).size();
    if (unchecked > 0) {
      parts.add(Phrases.count(unchecked, "rule") + " not checked");
    }
    return String.join(", ", parts);
  }

  /** Such as "shop (EKS 1.30 → 1.31) · plan + cluster". */
  static String subject(List<PlanReport> plans) {
    List<String> parts = new ArrayList<>();
    List<ClusterSummary> clusters =
        plans.stream().flatMap(plan -> plan.clusters().stream()).toList();
    if (plans.size() > 1) {
      parts.add(plans.size() + " plans");
    }
    if (!clusters.isEmpty()) {
      parts.add(clusters.size() == 1 ? title(clusters.get(0)) : clusters.size() + " clusters");
    }
    List<String> inputs =
        plans.stream().flatMap(plan -> plan.inputs().stream()).distinct().toList();
    parts.add(inputs.size() > 1 ? String.join(" + ", inputs) : "plan only");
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
        Stream.of(cluster.versionBefore(), cluster.versionAfter())
            .flatMap(Optional::stream)
            .map(KubeVersion::toString)
            .distinct()
            .collect(Collectors.joining(" → "));
    return (cluster.platform() + " " + versions).strip() + fate;
  }

  static List<String> row(GroupSummary group) {
    return List.of(group.name(), String.valueOf(group.nodes()), group.change(), group.because());
  }

  static List<String> groupHeadings() {
    return List.of("Node group", "Nodes", "This apply", "Because");
  }

  /**
   * From the working folder. GitHub matches no file by a name such as {@code prod/../modules/a.tf}.
   */
  static String file(Reported reported, Location location) {
    String path = reported.sourceDir() + location.file();
    return path.contains("/../")
        ? Objects.requireNonNullElse(FilenameUtils.normalize(path, true), path)
        : path;
  }

  /** Such as "infra/nodes.tf:19". */
  static String place(Reported reported, Location location) {
    return file(reported, location) + ":" + location.line();
  }

  /** A whole finding as plain lines, for formats that have one text field for it. */
  static List<String> lines(Finding finding) {
    List<String> lines =
        new ArrayList<>(List.of(finding.message(), "Resource: " + finding.address()));
    workloads(finding).ifPresent(names -> lines.add("Workloads: " + names));
    lines.addAll(finding.evidence());
    if (!finding.fix().isEmpty()) {
      lines.add("Fix: " + finding.fix());
    }
    return lines.stream().map(Escape::line).toList();
  }

  /** What could not be checked, a rule's own failure included. */
  static List<Gap> gaps(Report report) {
    Map<String, List<String>> byReason = new LinkedHashMap<>();
    for (Fault fault : report.faults()) {
      byReason.computeIfAbsent(reason(fault), reason -> new ArrayList<>()).add(fault.rule());
    }
    for (NotChecked gap : report.notChecked()) {
      byReason.computeIfAbsent(gap.reason(), reason -> new ArrayList<>()).add(gap.rule());
    }
    return byReason.entrySet().stream()
        .map(entry -> new Gap(entry.getValue(), entry.getKey()))
        .toList();
  }

  static String reason(Fault fault) {
    return "preflight itself failed here; please report it: " + fault.error();
  }

  static List<String> uncheckedRules(Report report) {
    return gaps(report).stream().flatMap(gap -> gap.rules().stream()).distinct().toList();
  }

  /** Assumptions, and suppressions that need attention. */
  static List<String> remarks(Report report) {
    return Stream.concat(
            across(report, PlanReport::assumptions).stream(),
            across(report, plan -> plan.suppressions().notices()).stream())
        .distinct()
        .toList();
  }

  static String why(Suppressions.Suppressed suppressed) {
    return suppressed.reason() + " (" + suppressed.origin() + ")";
  }

  static <T> List<T> across(Report report, Function<PlanReport, List<T>> part) {
    return report.plans().stream().flatMap(plan -> part.apply(plan).stream()).toList();
  }

  /** An enum constant as the reports spell it: {@code left-behind}. */
  static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
