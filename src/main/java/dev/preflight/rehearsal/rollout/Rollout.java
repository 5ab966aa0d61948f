package dev.preflight.rehearsal.rollout;

import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.Timeline;
import dev.preflight.rehearsal.autoscaling.Autoscalers;
import dev.preflight.rehearsal.cluster.ControllerRef;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import dev.preflight.rehearsal.eviction.EvictionApi;
import dev.preflight.rehearsal.eviction.PdbKeepers;
import dev.preflight.rehearsal.rollout.RolloutStep.Arrival;
import dev.preflight.rehearsal.scheduling.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Plays a cluster's operations once. In each round, some or all groups take a step. */
public final class Rollout {

  /**
   * What happened.
   *
   * @param waited the workloads of which a pod had to wait, so that another order may end otherwise
   * @param contested pods were left without room or quota, or took the room of others
   * @param crowdedOut those that came back, and would not have if their pods had come last
   * @param behindQuota those that a full quota kept out, and that no node would have taken
   * @param unknownSizes a pod was placed on a node of unknown size
   * @param volumes the most that a new node with an unknown limit has to attach
   * @param moves how many pods were lost
   */
  public record Result(
      List<Impact<Harm>> impacts,
      List<Timeline> timelines,
      Set<ControllerRef> waited,
      boolean contested,
      List<Impact<Harm>> crowdedOut,
      List<Impact<Harm>> behindQuota,
      boolean unknownSizes,
      long volumes,
      int moves,
      Set<String> drained) {}

  private record Part(
      GroupsToRehearse.Member member,
      Deque<RolloutStep> steps,
      TimelineBuilder timeline,
      DrainClock clock) {}

  private final GroupsToRehearse groups;
  private final DrainOrder order;
  private final Random chance;
  private final SimulatedCluster cluster;
  private final EvictionApi pdbs;
  private final Scheduler scheduler;
  private final Daemons daemons;
  private final Autoscalers autoscalers;
  private final Journal journal;
  private final ControlLoops loops;
  private final List<Part> parts = new ArrayList<>();
  private final Set<String> drained = new HashSet<>();

  private Rollout(GroupsToRehearse groups, DrainOrder order) {
    this.groups = groups;
    this.order = order;
    chance = order.chance();
    cluster = new SimulatedCluster(groups.baseline(), order.namespaces());
    pdbs = new EvictionApi(cluster);
    scheduler = new Scheduler(cluster, pdbs, chance);
    daemons = new Daemons(cluster);
    autoscalers = new Autoscalers(cluster, groups.labels(), scheduler, daemons);
    journal = new Journal(pdbs);
    loops = new ControlLoops(groups, cluster, scheduler, autoscalers, journal, order, chance);
  }

  static Result of(GroupsToRehearse groups, DrainOrder order) {
    return new Rollout(groups, order).play();
  }

  private Result play() {
    for (GroupsToRehearse.Member member : groups.members()) {
      List<RolloutPlanner.Old> old = order.of(member.oldNodes(), member.label().hashCode());
      List<RolloutStep> steps =
          RolloutPlanner.of(member.group(), member.label(), old, order.keepsSurge());
      parts.add(
          new Part(
              member,
              new ArrayDeque<>(steps),
              new TimelineBuilder(member.group(), true),
              new DrainClock(member.group().operation(), journal)));
      // A group that is added with no nodes has no step.
      if (member.existsThroughout() || steps.isEmpty()) {
        autoscalers.offer(member);
      }
    }
    EndStateCheck endState = new EndStateCheck(groups, cluster, scheduler, loops, journal);
    parts.forEach(part -> endState.expect(part.member(), part.steps()));
    endState.noteUnguarded(pdbs);
    for (List<Part> unfinished = unfinished(); !unfinished.isEmpty(); unfinished = unfinished()) {
      playRound(
          order.advancing(
              unfinished, part -> part.member().group().operation().removesNodes(), chance));
    }
    endState.noteEndState();
    parts.forEach(part -> part.clock().endsOperation());
    return new Result(
        journal.impacts(),
        parts.stream()
            .flatMap(part -> part.timeline().build(part.clock().drainTime()).stream())
            .toList(),
        journal.waited(),
        journal.anyPreempted() || endState.isShortOfRoom(),
        endState.crowdedOut(pdbs),
        autoscalers.any() ? List.of() : endState.unschedulableIfAdmitted(),
        endState.restsOnUnknownSizes(),
        endState.mostVolumesBeyondKnownLimits(),
        journal.losses(),
        drained);
  }

  private List<Part> unfinished() {
    return parts.stream().filter(part -> !part.steps().isEmpty()).toList();
  }

  private void playRound(List<Part> playing) {
    playing.forEach(this::arrive);
    loops.settle();
    playing.forEach(part -> nodes(part.steps().getFirst().cordoned()).forEach(cluster::cordon));

    Drain drain = new Drain(pdbs, new PdbKeepers(cluster), scheduler, loops, journal, order);
    List<Runnable> departures = new ArrayList<>();
    playing.forEach(part -> departures.add(depart(part, part.steps().getFirst(), drain)));
    drain.perform(chance);
    // An undrained node is gone before any replacement can start.
    if (playing.stream().noneMatch(part -> part.steps().getFirst().isAbrupt())) {
      loops.settle();
    }
    departures.forEach(Runnable::run);
    playing.forEach(part -> part.steps().removeFirst());
    loops.settle();
  }

  private void arrive(Part part) {
    GroupsToRehearse.Member member = part.member();
    List<Arrival> arrivals = part.steps().getFirst().arrivals();
    arrivals.forEach(arrival -> daemons.join(member.newNodes().node(arrival)));
    if (!member.existsThroughout() && part.steps().size() == 1) {
      autoscalers.offer(member);
    }
  }

  /** Enters a step's nodes for the drain, and returns what deletes them after it. */
  private Runnable depart(Part part, RolloutStep step, Drain drain) {
    if (step.departure().isEmpty()) {
      return () -> part.timeline().add(step, 0, List.of());
    }
    Journal.Blame blame = new Journal.Blame(part.member(), step.departure().get());
    List<SimulatedNode> leaving = nodes(blame.departure().nodes());
    int moved = leaving.stream().mapToInt(node -> drain.add(node, blame, part.clock())).sum();
    return () -> {
      for (SimulatedNode node : leaving) {
        // Pods that tolerate a cordon can have come back.
        for (SimulatedPod pod : List.copyOf(node.pods())) {
          if (!pod.gone() && order.moves(pod)) {
            loops.lose(pod, Harm.Loss.TERMINATED, blame);
          }
        }
        cluster.delete(node);
        drained.add(node.name());
      }
      part.clock().endsStep();
      part.timeline().add(step, moved, drain.stuck(blame));
    };
  }

  private List<SimulatedNode> nodes(List<String> names) {
    return names.stream().flatMap(name -> cluster.node(name).stream()).toList();
  }
}
