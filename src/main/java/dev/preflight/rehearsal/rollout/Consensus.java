package dev.preflight.rehearsal.rollout;

import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.cluster.ControllerRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Joins several runs: a harm in any of them is possible, and one in all of them is certain. */
public final class Consensus {
  private record Subject(Class<?> kind, ControllerRef workload) {
    static Subject of(Impact<Harm> impact) {
      return new Subject(impact.harm().getClass(), impact.subject());
    }
  }

  private final Map<Subject, List<Impact<Harm>>> firstSeen = new LinkedHashMap<>();
  private final List<Set<Subject>> runs = new ArrayList<>();
  private final Set<Subject> doubted = new HashSet<>();

  public void add(Rollout.Result run) {
    Map<Subject, List<Impact<Harm>>> seen = bySubject(run.impacts());
    seen.forEach(firstSeen::putIfAbsent);
    runs.add(seen.keySet());
  }

  /** A refusal that a kinder run gets past is not certain. Nothing else is taken from that run. */
  public void doubtRefusalsAbsentFrom(Rollout.Result kinder) {
    Set<Subject> seen = kinder.impacts().stream().map(Subject::of).collect(Collectors.toSet());
    firstSeen.keySet().stream()
        .filter(subject -> subject.kind() == Harm.Refused.class && !seen.contains(subject))
        .forEach(doubted::add);
  }

  /** What could happen, though no run was made to show it. */
  public void addPossible(List<Impact<Harm>> possible) {
    bySubject(possible).forEach(firstSeen::putIfAbsent);
  }

  private static Map<Subject, List<Impact<Harm>>> bySubject(List<Impact<Harm>> impacts) {
    return impacts.stream()
        .collect(Collectors.groupingBy(Subject::of, LinkedHashMap::new, Collectors.toList()));
  }

  public boolean hasSeen(Class<? extends Harm> kind, ControllerRef workload) {
    return firstSeen.containsKey(new Subject(kind, workload));
  }

  /** Whether every run leaves out some workload, though not always the same. */
  private boolean alwaysHitsSomeone(Class<?> kind) {
    return runs.stream()
        .allMatch(
            run ->
                run.stream().anyMatch(subject -> subject.kind() == kind && !isConstant(subject)));
  }

  public List<Impact<Harm>> impacts() {
    List<Class<?>> unavoidable =
        Stream.<Class<?>>of(Harm.Unschedulable.class, Harm.NotReplaced.class)
            .filter(this::alwaysHitsSomeone)
            .toList();
    List<Impact<Harm>> impacts = new ArrayList<>();
    firstSeen.forEach(
        (subject, seen) -> {
          Impact.Certainty otherwise =
              unavoidable.contains(subject.kind())
                  ? Impact.Certainty.ONE_OF_SEVERAL
                  : Impact.Certainty.SOMETIMES;
          seen.forEach(
              impact -> impacts.add(isConstant(subject) ? impact : impact.with(otherwise)));
        });
    impacts.sort(Comparator.comparing(Impact::subject));
    return List.copyOf(impacts);
  }

  private boolean isConstant(Subject subject) {
    return !doubted.contains(subject) && runs.stream().allMatch(run -> run.contains(subject));
  }
}
