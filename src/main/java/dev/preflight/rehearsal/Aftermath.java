package dev.preflight.rehearsal;

import dev.preflight.rehearsal.eviction.Budgets;
import dev.preflight.rehearsal.scheduling.NodeConstraints;
import dev.preflight.rehearsal.scheduling.Obstacle;
import dev.preflight.rehearsal.scheduling.Scheduler;
import dev.preflight.rehearsal.scheduling.Unplaceable;
import dev.preflight.rehearsal.world.Host;
import dev.preflight.rehearsal.world.Replica;
import dev.preflight.rehearsal.world.Workload;
import dev.preflight.rehearsal.world.World;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The harms that show by comparing the start of a run with its end. */
final class Aftermath {
  private final Cast cast;
  private final World world;
  private final Scheduler scheduler;
  private final ControlLoops loops;
  private final Journal journal;
  private final Map<Host, Journal.Blame> leaving = new LinkedHashMap<>();

  Aftermath(Cast cast, World world, Scheduler scheduler, ControlLoops loops, Journal journal) {
    this.cast = cast;
    this.world = world;
    this.scheduler = scheduler;
    this.loops = loops;
    this.journal = journal;
  }

  /** Learns, before the run, which live nodes a group will drain. */
  void expect(Cast.Member member, List<Stage> stages) {
    for (Stage stage : stages) {
      if (stage.departure().isPresent() && !stage.isAbrupt()) {
        Journal.Blame blame = new Journal.Blame(member, stage.departure().get());
        for (String name : blame.departure().nodes()) {
          world.host(name).ifPresent(host -> leaving.put(host, blame));
        }
      }
    }
  }

  /** Called before the run. */
  void noteUnguarded(Budgets budgets) {
    Map<Workload, List<Host>> exposed = new LinkedHashMap<>();
    for (Host host : leaving.keySet()) {
      for (Replica pod : host.pods()) {
        if (Journal.serves(pod)
            && !pod.staysWithNode()
            && !pod.finished()
            && budgets.covering(pod).isEmpty()) {
          exposed.computeIfAbsent(pod.workload(), unused -> new ArrayList<>()).add(host);
        }
      }
    }
    exposed.forEach(
        (workload, hosts) -> {
          if (hosts.size() >= 2) {
            Harm harm =
                new Harm.Unguarded(
                    hosts.size(), (int) workload.pods().count(), new HashSet<>(hosts).size());
            hosts.stream()
                .map(leaving::get)
                .distinct()
                .forEach(blame -> journal.note(blame, workload, harm));
          }
        });
  }

  void noteEndState() {
    journal.disturbed().forEach(this::noteEndState);
  }

  private void noteEndState(Workload workload, Journal.Blame blame) {
    List<Replica> waiting = workload.pods().filter(Replica::unplaced).toList();
    List<Replica> refused = waiting.stream().filter(pod -> loops.awaited(pod).isEmpty()).toList();
    long before = workload.originals().filter(pod -> pod.pod().nodeName().isEmpty()).count();
    Optional<Replica> example = refused.stream().filter(pod -> !pod.original()).findFirst();
    Optional<Harm.Homeless> homeless =
        example
            .filter(pod -> refused.size() > before)
            .map(pod -> homeless(pod, (int) (waiting.size() - before), blame));
    homeless.ifPresent(harm -> journal.note(blame, workload, harm));
    if (workload.ready() == 0 && journal.wentDown(workload)) {
      String why =
          homeless
              .map(harm -> "no node takes its pods: " + harm.why().detail())
              .orElseGet(() -> whyNoneStarts(waiting));
      journal.note(blame, workload, new Harm.StaysDown(why, homeless.isPresent()));
    }
  }

  private String whyNoneStarts(List<Replica> waiting) {
    return waiting.stream()
        .flatMap(pod -> loops.awaited(pod).stream())
        .findFirst()
        .map(pod -> "its StatefulSet creates no further pod until " + pod.name() + " is ready")
        .orElse("none of its pods becomes ready again");
  }

  private Harm.Homeless homeless(Replica pod, int pods, Journal.Blame blame) {
    Unplaceable why = scheduler.explain(pod);
    boolean bySelector = why.is(Obstacle.Kind.NODE_SELECTOR);
    NodeConstraints constraints = scheduler.constraintsOf(pod);
    NewNodes newNodes = blame.member().newNodes();
    List<String> handLabels = bySelector ? newNodes.handLabels(constraints) : List.of();
    return new Harm.Homeless(
        pods,
        why,
        handLabels,
        journal.wasPreempted(pod.workload()),
        bySelector && (cast.hasUnseenLabels() || newNodes.mayStillSet(constraints)));
  }

  boolean restsOnUnknownSizes() {
    return world.hosts().stream()
        .filter(host -> host.sizing() == Host.Sizing.UNKNOWN)
        .flatMap(host -> host.pods().stream())
        .anyMatch(pod -> !pod.original() && !pod.staysWithNode());
  }
}
