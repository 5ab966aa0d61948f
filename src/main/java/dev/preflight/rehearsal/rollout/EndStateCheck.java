package dev.preflight.rehearsal.rollout;

import dev.preflight.kube.Resources;
import dev.preflight.model.Draining;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.admission.Setback;
import dev.preflight.rehearsal.cluster.Baseline;
import dev.preflight.rehearsal.cluster.Operator;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import dev.preflight.rehearsal.cluster.Workload;
import dev.preflight.rehearsal.eviction.EvictionApi;
import dev.preflight.rehearsal.scheduling.NodeConstraints;
import dev.preflight.rehearsal.scheduling.Obstacle;
import dev.preflight.rehearsal.scheduling.Scheduler;
import dev.preflight.rehearsal.scheduling.Unplaceable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The harms that show by comparing the start of a run with its end. */
final class EndStateCheck {
  private static final Harm CROWDED_OUT =
      new Harm.StaysDown(
          "there is no room for all pods, and if its own come last none of them gets a node", true);

  private final GroupsToRehearse groups;
  private final SimulatedCluster cluster;
  private final Scheduler scheduler;
  private final ControlLoops loops;
  private final Journal journal;
  private final Map<SimulatedNode, Journal.Blame> leaving = new LinkedHashMap<>();
  private final List<SimulatedPod> withoutRoom = new ArrayList<>();
  private boolean quotaIsFull;

  EndStateCheck(
      GroupsToRehearse groups,
      SimulatedCluster cluster,
      Scheduler scheduler,
      ControlLoops loops,
      Journal journal) {
    this.groups = groups;
    this.cluster = cluster;
    this.scheduler = scheduler;
    this.loops = loops;
    this.journal = journal;
  }

  /** Learns, before the run, which live nodes a group will drain. */
  void expect(GroupsToRehearse.Member member, Collection<RolloutStep> steps) {
    for (RolloutStep step : steps) {
      if (step.departure().isPresent() && !step.isAbrupt()) {
        Journal.Blame blame = new Journal.Blame(member, step.departure().get());
        for (String name : blame.departure().nodes()) {
          cluster.node(name).ifPresent(node -> leaving.put(node, blame));
        }
      }
    }
  }

  /** Called before the run. */
  void noteUnguarded(EvictionApi pdbs) {
    Map<Workload, List<SimulatedNode>> exposed = new LinkedHashMap<>();
    for (SimulatedNode node : leaving.keySet()) {
      for (SimulatedPod pod : node.pods()) {
        if (Journal.serves(pod)
            && !pod.staysWithNode()
            && !pod.finished()
            && pdbs.covering(pod).isEmpty()
            && !isLeftToOperator(pod, pdbs)) {
          exposed.computeIfAbsent(pod.workload(), unused -> new ArrayList<>()).add(node);
        }
      }
    }
    exposed.forEach(
        (workload, nodes) -> {
          if (nodes.size() >= 2) {
            Harm harm =
                new Harm.Unguarded(
                    nodes.size(), (int) workload.pods().count(), new HashSet<>(nodes).size());
            nodes.stream()
                .map(leaving::get)
                .distinct()
                .forEach(blame -> journal.note(blame, workload, harm));
          }
        });
  }

  /** It guards its primary alone, and a PDB over all the pods would overlap with that one. */
  private static boolean isLeftToOperator(SimulatedPod pod, EvictionApi pdbs) {
    return Operator.of(pod.pod()).isPresent()
        && pod.workload().pods().anyMatch(peer -> !pdbs.covering(peer).isEmpty());
  }

  void noteEndState() {
    journal.disturbed().forEach(this::noteEndState);
  }

  private void noteEndState(Workload workload, Journal.Blame blame) {
    List<SimulatedPod> waiting = workload.pods().filter(SimulatedPod::unplaced).toList();
    List<SimulatedPod> refused = waiting.stream().filter(SimulatedPod::admitted).toList();
    long before = workload.originals().filter(pod -> pod.pod().nodeName().isEmpty()).count();
    Optional<SimulatedPod> example = refused.stream().filter(pod -> !pod.original()).findFirst();
    Optional<Harm.Unschedulable> unschedulable =
        example
            .filter(pod -> refused.size() > before)
            .map(
                pod ->
                    unschedulable(
                        pod,
                        (int)
                            (waiting.stream().filter(it -> loops.setback(it).isEmpty()).count()
                                - before),
                        blame));
    unschedulable.ifPresent(harm -> journal.note(blame, workload, harm));
    unschedulable
        .filter(harm -> harm.why().isLackOfRoom())
        .ifPresent(harm -> withoutRoom.addAll(refused));
    Optional<Setback> setback =
        workload.unready().flatMap(pod -> loops.setback(pod).stream()).findFirst();
    quotaIsFull |= setback.filter(Setback::isFullQuota).isPresent();
    // One that was not ready before is no loss.
    int fewer = workload.readyAtStart() - workload.ready();
    setback
        .filter(any -> fewer > 0)
        .ifPresent(why -> journal.note(blame, workload, new Harm.NotReplaced(fewer, why)));
    if (workload.ready() == 0 && journal.wentDown(workload)) {
      String why =
          unschedulable
              .map(harm -> "no node takes its pods: " + harm.why().detail())
              .orElseGet(() -> whyNoneStarts(waiting));
      journal.note(blame, workload, new Harm.StaysDown(why, unschedulable.isPresent()));
    }
  }

  /**
   * Called after the run. Controllers race for what a full quota leaves, so a pod that lost here
   * may win in the apply, and then finds no node.
   */
  List<Impact<Harm>> unschedulableIfAdmitted() {
    List<Impact<Harm>> impacts = new ArrayList<>();
    journal
        .disturbed()
        .forEach(
            (workload, blame) -> {
              List<SimulatedPod> held =
                  workload
                      .unready()
                      .filter(
                          pod ->
                              !pod.original()
                                  && loops.setback(pod).filter(Setback::isFullQuota).isPresent())
                      .toList();
              if (!held.isEmpty()
                  && hasWinner(held.get(0).namespace())
                  && scheduler.find(held.get(0)).isEmpty()) {
                Harm harm = unschedulable(held.get(0), held.size(), blame);
                impacts.add(
                    new Impact<>(
                        blame.member().id(), workload.ref(), harm, Impact.Certainty.SOMETIMES));
              }
            });
    return impacts;
  }

  private boolean hasWinner(String namespace) {
    return journal.disturbed().keySet().stream()
        .filter(workload -> workload.ref().owner().namespace().equals(namespace))
        .flatMap(Workload::pods)
        .anyMatch(pod -> !pod.original() && pod.admitted());
  }

  boolean isShortOfRoom() {
    return quotaIsFull || !withoutRoom.isEmpty();
  }

  /**
   * Called after the run. A workload can be left out whole if the pods that were left out suit all
   * of its nodes, need at least the room that it has, and no PDB stops the drain first.
   */
  List<Impact<Harm>> crowdedOut(EvictionApi pdbs) {
    Map<NodeConstraints, List<SimulatedPod>> rivals =
        withoutRoom.stream().collect(Collectors.groupingBy(scheduler::constraintsOf));
    List<Impact<Harm>> impacts = new ArrayList<>();
    rivals.forEach(
        (constraints, pods) -> {
          Resources wanted =
              pods.stream().map(SimulatedPod::footprint).reduce(Resources.NONE, Resources::plus);
          int priority = pods.stream().mapToInt(SimulatedPod::priority).min().orElseThrow();
          journal
              .disturbed()
              .forEach(
                  (workload, blame) -> {
                    List<SimulatedPod> own = workload.pods().filter(SimulatedPod::ready).toList();
                    boolean paced =
                        blame.departure().draining().pdbs() == Draining.PdbHandling.HONOURED;
                    if (couldGiveWay(own, wanted, priority, constraints)
                        && (!paced || pdbs.beyondPdb(own).isEmpty())) {
                      impacts.add(
                          new Impact<>(
                              blame.member().id(),
                              workload.ref(),
                              CROWDED_OUT,
                              Impact.Certainty.SOMETIMES));
                    }
                  });
        });
    return impacts.stream().distinct().toList();
  }

  private static boolean couldGiveWay(
      List<SimulatedPod> own, Resources wanted, int priority, NodeConstraints constraints) {
    Resources spare = own.stream().map(SimulatedPod::footprint).reduce(wanted, Resources::minus);
    return !own.isEmpty()
        && spare.cpuMillis() >= 0
        && spare.memoryBytes() >= 0
        && spare.pods() >= 0
        && own.stream()
            .allMatch(
                pod ->
                    !pod.original()
                        && Journal.serves(pod)
                        && pod.priority() <= priority
                        && constraints.admit(Objects.requireNonNull(pod.node())));
  }

  private String whyNoneStarts(List<SimulatedPod> waiting) {
    return waiting.stream()
        .flatMap(pod -> loops.awaited(pod).stream())
        .findFirst()
        .map(pod -> "its StatefulSet creates no further pod until " + pod.name() + " is ready")
        .orElse("none of its pods becomes ready again");
  }

  private Harm.Unschedulable unschedulable(SimulatedPod pod, int pods, Journal.Blame blame) {
    Unplaceable why = scheduler.explain(pod);
    boolean bySelector = why.is(Obstacle.Kind.NODE_SELECTOR);
    NodeConstraints constraints = scheduler.constraintsOf(pod);
    NewNodes newNodes = blame.member().newNodes();

    return new Harm.Unschedulable(
        pods,
        why,
        newNodes.handLabels(why, constraints),
        journal.wasPreempted(pod.workload()),
        bySelector && (groups.hasUnseenLabels() || newNodes.mayStillSet(constraints)));
  }

  /** The most volumes on a new node whose limit for them is not known. */
  long mostVolumesBeyondKnownLimits() {
    return cluster.nodes().stream()
        .filter(node -> !node.original())
        .mapToLong(this::volumesBeyondKnownLimits)
        .max()
        .orElse(0);
  }

  private long volumesBeyondKnownLimits(SimulatedNode node) {
    Baseline baseline = cluster.baseline();
    Predicate<String> isUnknown =
        driver -> !node.attachLimits().containsKey(driver) && baseline.limitsAttachments(driver);
    return node.pods().stream()
        .flatMap(pod -> baseline.volumesOf(pod.pod()).stream())
        .filter(volume -> volume.csiDriver().filter(isUnknown).isPresent())
        .distinct()
        .count();
  }

  boolean restsOnUnknownSizes() {
    return cluster.nodes().stream()
        .filter(node -> node.sizing() == SimulatedNode.Sizing.UNKNOWN)
        .flatMap(node -> node.pods().stream())
        .anyMatch(pod -> !pod.original() && !pod.staysWithNode());
  }
}
