package dev.preflight.rules;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What a set of rules said about one scene. */
public record Results(
    List<Finding> findings, List<NotChecked> notChecked, List<String> checked, List<Fault> faults) {

  public static Results of(List<Rule> rules, Scene scene) {
    Set<Finding> findings = new LinkedHashSet<>();
    Set<NotChecked> gaps = new LinkedHashSet<>();
    SortedSet<String> checked = new TreeSet<>();
    List<Fault> faults = new ArrayList<>();
    for (Rule rule : rules) {
      checked.add(rule.id());
      try {
        for (Outcome outcome : rule.check(scene)) {
          if (outcome instanceof Finding finding) {
            findings.add(finding);
          } else if (outcome instanceof NotChecked gap) {
            gaps.add(gap);
          }
        }
      } catch (RuntimeException | StackOverflowError e) {
        Fault fault = new Fault(rule.id(), describe(e));
        faults.add(fault);
        gaps.add(fault.asGap());
      }
    }
    gaps.forEach(gap -> checked.remove(gap.rule()));
    return new Results(List.copyOf(findings), List.copyOf(gaps), List.copyOf(checked), faults);
  }

  /** Names the place and not the message, which may quote a piece of a secret. */
  public static String describe(Throwable fault) {
    return fault.getClass().getName()
        + Stream.of(fault.getStackTrace())
            .filter(frame -> frame.getClassName().startsWith("dev.preflight."))
            .findFirst()
            .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
            .orElse("");
  }
}
