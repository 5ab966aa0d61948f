package dev.preflight.report.render;

import dev.preflight.report.Report;
import dev.preflight.rules.Fault;
import dev.preflight.rules.NotChecked;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that one missing input, or one fault, kept from being checked. */
record Gap(List<Part> parts, String reason) {

  /** {@code subject} is what these rules wanted of the input; it may be empty. */
  record Part(List<String> rules, String subject) {
    String text() {
      return String.join(", ", rules) + (subject.isEmpty() ? "" : ": " + subject);
    }
  }

  /** Reasons that read "subject: cause" and share the cause make one gap, which says it once. */
  static List<Gap> in(Report report) {
    Map<String, List<Part>> byCause = new LinkedHashMap<>();
    for (Map.Entry<String, List<String>> entry : rulesByReason(report).entrySet()) {
      String reason = entry.getKey();
      int colon = reason.indexOf(": ");
      String cause = colon < 0 ? reason : reason.substring(colon + 2);
      Part part = new Part(entry.getValue(), reason.substring(0, Math.max(0, colon)));
      byCause.computeIfAbsent(cause, key -> new ArrayList<>()).add(part);
    }
    List<Gap> gaps = new ArrayList<>();
    for (Map.Entry<String, List<Part>> entry : byCause.entrySet()) {
      gaps.add(of(entry.getValue(), entry.getKey()));
    }
    return gaps;
  }

  static Set<String> rulesIn(Report report) {
    Set<String> rules = new LinkedHashSet<>();
    for (List<String> some : rulesByReason(report).values()) {
      rules.addAll(some);
    }
    return rules;
  }

  static String reason(Fault fault) {
    return "preflight itself failed here; please report it (" + fault.error() + ")";
  }

  /** For formats that have one line for it. */
  String line() {
    return Escape.line(String.join("; ", parts.stream().map(Part::text).toList()) + ": " + reason);
  }

  private static Gap of(List<Part> parts, String cause) {
    Part first = parts.get(0);
    return parts.size() > 1 || first.subject().isEmpty()
        ? new Gap(parts, cause)
        : new Gap(List.of(new Part(first.rules(), "")), first.subject() + ": " + cause);
  }

  private static Map<String, List<String>> rulesByReason(Report report) {
    List<NotChecked> all = new ArrayList<>(report.notChecked());
    for (Fault fault : report.faults()) {
      all.remove(fault.asGap());
      all.add(0, new NotChecked(fault.rule(), reason(fault)));
    }
    Map<String, List<String>> byReason = new LinkedHashMap<>();
    for (NotChecked gap : all) {
      byReason.computeIfAbsent(gap.reason(), reason -> new ArrayList<>()).add(gap.rule());
    }
    return byReason;
  }
}
