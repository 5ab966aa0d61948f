package dev.preflight.rehearsal.rollout;

import dev.preflight.kube.Pod;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.admission.Admission;
import dev.preflight.rehearsal.admission.Images;
import dev.preflight.rehearsal.admission.PodAddresses;
import dev.preflight.rehearsal.admission.Setback;
import dev.preflight.rehearsal.autoscaling.Autoscalers;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import dev.preflight.rehearsal.rollout.Backlog.Place;
import dev.preflight.rehearsal.scheduling.PodPlacement;
import dev.preflight.rehearsal.scheduling.Scheduler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The cluster's own reactions during a run: pods are recreated, admitted, scheduled, started. */
final class ControlLoops {
  private final SimulatedCluster cluster;
  private final Scheduler scheduler;
  private final Autoscalers autoscalers;
  private final Journal journal;
  private final Owners owners;
  private final Admission admission;
  private final Images images;
  private final Optional<PodAddresses> addresses;
  private final DrainOrder order;
  private final Random chance;
  private final Backlog<SimulatedPod> unadmitted = new Backlog<>();
  private final Backlog<SimulatedPod> unscheduled = new Backlog<>();
  private final List<SimulatedPod> starting = new ArrayList<>();
  private final Map<SimulatedPod, Setback> failedToStart = new HashMap<>();

  /** Pods of an earlier turn have waited, and are not retried in the order that they came. */
  private int waitedUpTo;

  private long shuffle;

  ControlLoops(
      GroupsToRehearse groups,
      SimulatedCluster cluster,
      Scheduler scheduler,
      Autoscalers autoscalers,
      Journal journal,
      DrainOrder order,
      Random chance) {
    this.order = order;
    this.chance = chance;
    this.cluster = cluster;
    this.scheduler = scheduler;
    this.autoscalers = autoscalers;
    this.journal = journal;
    owners = new Owners(cluster, groups.policies());
    admission = new Admission(cluster, groups.policies());
    images = groups.images();
    addresses = groups.podAddresses();
    // These stand in lines of their own, as no autoscaler is asked for them.
    // A Pending pod that seems to fit today is held back by something that is not modelled.
    List.copyOf(cluster.pods()).stream()
        .filter(pod -> pod.unplaced() && !pod.spec().gated())
        .filter(pod -> pod.pod().isPlanned() || scheduler.find(pod).isEmpty())
        .forEach(pod -> unscheduled.add(List.of(scheduler.likeness(pod)), pod));
  }

  /** Deletes a pod, and returns the replacement that its controller wants. */
  Optional<SimulatedPod> lose(SimulatedPod pod, Harm.Loss loss, Journal.Blame blame) {
    SimulatedNode node = pod.node();
    if (node == null || pod.finished() || pod.staysWithNode()) {
      cluster.delete(pod);
      return Optional.empty();
    }
    journal.loses(pod, node, loss, blame);
    cluster.delete(pod);
    Optional<String> jobFailure = owners.failsJob(pod);
    if (jobFailure.isPresent()) {
      journal.failsJob(pod, jobFailure.get(), blame);
      pod.workload()
          .pods()
          .filter(other -> other.pod().owner().equals(pod.pod().owner()))
          .toList()
          .forEach(cluster::delete);
    }
    Optional<SimulatedPod> replacement = owners.replace(pod);
    replacement.ifPresent(
        next ->
            unadmitted.add(
                owners.isOrdered(next) ? next : List.of(next.workload(), scheduler.likeness(next)),
                next));
    return replacement;
  }

  /** Gives every waiting pod that is admitted and fits a node. They stay unready. */
  void placeAll() {
    do {
      unadmitted.retry(
          this::isHeldBack,
          Comparator.comparing(
                  (Place<SimulatedPod> place) -> order.disfavours(place.item().workload()))
              .thenComparingLong(place -> isContested(place.item()) ? lot(place) : place.turn()),
          this::admit);
    } while (unscheduled.retry(
        pod -> pod.unplaced() && scheduler.isHopeless(pod), this::compare, this::schedule));
  }

  private boolean isHeldBack(SimulatedPod pod) {
    return !pod.gone()
        && !pod.admitted()
        && (awaited(pod).isPresent() || admission.refusal(pod).isPresent());
  }

  private boolean isContested(SimulatedPod pod) {
    return admission.hasQuota(pod.namespace());
  }

  private int compare(Place<SimulatedPod> one, Place<SimulatedPod> other) {
    int byPriority = Integer.compare(other.item().priority(), one.item().priority());
    int byFavour =
        Boolean.compare(
            order.disfavours(one.item().workload()), order.disfavours(other.item().workload()));
    return byPriority != 0
        ? byPriority
        : byFavour != 0 ? byFavour : Long.compare(turn(one), turn(other));
  }

  private long turn(Place<SimulatedPod> place) {
    return place.turn() < waitedUpTo ? lot(place) : place.turn();
  }

  /** Below every turn. It hangs on the pod alone, so that other pods do not shift it. */
  private long lot(Place<SimulatedPod> place) {
    return new SplittableRandom(shuffle + place.item().name().hashCode()).nextLong()
        | Long.MIN_VALUE;
  }

  /** Ahead of its turn. */
  void place(SimulatedPod pod) {
    if (admit(pod)) {
      schedule(pod);
    }
  }

  private boolean admit(SimulatedPod pod) {
    if (isHeldBack(pod)) {
      return false;
    }
    if (!pod.gone() && !pod.admitted()) {
      cluster.admit(pod);
      unscheduled.add(scheduler.likeness(pod), pod);
    }
    return true;
  }

  /** Whether it waits no longer. */
  private boolean schedule(SimulatedPod pod) {
    if (pod.unplaced()) {
      scheduler.find(pod).ifPresent(found -> bind(pod, found));
    }
    return !pod.unplaced();
  }

  /** Runs until nothing more happens by itself, and tells whether any pod started. */
  boolean settle() {
    boolean started = false;
    do {
      placeAll();
      started |= !starting.isEmpty();
    } while (startAll() || autoscale());
    Stream.concat(unadmitted.firsts(), unscheduled.firsts())
        .filter(pod -> !pod.original())
        .forEach(journal::waits);
    waitedUpTo = unscheduled.turns();
    shuffle = chance.nextLong();
    return started;
  }

  /** The pod that a StatefulSet waits for before it creates this one. */
  Optional<SimulatedPod> awaited(SimulatedPod pod) {
    return pod.admitted() ? Optional.empty() : owners.awaited(pod);
  }

  /** Why it is not admitted, or did not start. */
  Optional<Setback> setback(SimulatedPod pod) {
    return pod.admitted() || awaited(pod).isPresent()
        ? Optional.ofNullable(failedToStart.get(pod))
        : admission.refusal(pod);
  }

  private void bind(SimulatedPod pod, PodPlacement placement) {
    Optional<Journal.Blame> blame = Optional.ofNullable(journal.disturbed().get(pod.workload()));
    for (SimulatedPod victim : placement.victims()) {
      blame
          .or(() -> journal.disturbed().values().stream().findFirst())
          .ifPresentOrElse(
              cause -> lose(victim, Harm.Loss.PREEMPTED, cause), () -> cluster.delete(victim));
    }
    SimulatedNode node = placement.node();
    cluster.bind(pod, node);
    starting.add(pod);
    blame.ifPresent(
        cause -> {
          autoscalers.relianceOf(node).ifPresent(harm -> journal.note(cause, pod.workload(), harm));
          List<String> unproven = images.unproven(pod, node);
          if (!unproven.isEmpty()) {
            journal.note(
                cause,
                pod.workload(),
                new Harm.UnprovenImages(unproven, node.labels().getOrDefault(NodeLabels.ARCH, "")));
          }
        });
  }

  private boolean startAll() {
    boolean any = !starting.isEmpty();
    for (SimulatedPod pod : starting) {
      SimulatedNode node = pod.node();
      if (node != null) {
        start(pod, node);
      }
    }
    starting.clear();
    return any;
  }

  /** A workload that had pods on nodes and none ready is broken, and new pods fare no better. */
  private void start(SimulatedPod pod, SimulatedNode node) {
    if (pod.workload().readyAtStart() == 0 && pod.pod().nodeName().isPresent()) {
      cluster.start(pod, pod.pod().phase(), false);
      return;
    }
    Optional<Setback> failure =
        addresses.flatMap(it -> it.failure(pod, node)).or(() -> images.failure(pod, node));
    failure.ifPresent(why -> failedToStart.put(pod, why));
    boolean runs = failure.filter(why -> why.cause() != Setback.Cause.ARCHITECTURE).isEmpty();
    cluster.start(pod, runs ? Pod.Phase.RUNNING : Pod.Phase.PENDING, failure.isEmpty());
  }

  private boolean autoscale() {
    return autoscalers.any()
        && unscheduled.retry(
            SimulatedPod::original,
            this::compare,
            pod -> schedule(pod) || (autoscalers.addNodeFor(pod) && schedule(pod)));
  }
}
