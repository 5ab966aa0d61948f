package dev.preflight.rehearsal.rollout;

import dev.preflight.kube.Controller;
import dev.preflight.kube.Owner;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.Resources;
import dev.preflight.rehearsal.cluster.Baseline;
import dev.preflight.rehearsal.cluster.ControllerRef;
import dev.preflight.rehearsal.cluster.SimulatedCluster;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import dev.preflight.rehearsal.scheduling.NodeConstraints;
import dev.preflight.rehearsal.scheduling.Room;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Gives a new node its DaemonSet pods, which land before any other. */
public final class Daemons {
  private record Daemon(Controller controller, PodSpec spec, NodeConstraints constraints) {}

  private final SimulatedCluster cluster;
  private final List<Daemon> daemons;

  Daemons(SimulatedCluster cluster) {
    this.cluster = cluster;
    daemons =
        Baseline.ifRead(cluster.baseline().state().controllers().daemonSets()).stream()
            .sorted(Comparator.comparing(Controller::id))
            .map(set -> daemon(set, cluster.baseline().specOf(set)))
            .toList();
  }

  private static Daemon daemon(Controller set, PodSpec running) {
    PodSpec spec = Owners.admitted(set.template().spec(), running);
    return new Daemon(set, spec, NodeConstraints.of(spec, List.of()));
  }

  public void join(SimulatedNode node) {
    cluster.add(node);
    for (Daemon daemon : daemons) {
      if (daemon.constraints().admit(node) && Room.fits(daemon.spec(), node)) {
        SimulatedPod pod =
            cluster.create(podOf(daemon, node), ControllerRef.of(daemon.controller().id()));
        cluster.admit(pod);
        cluster.bind(pod, node);
        cluster.start(pod, Pod.Phase.RUNNING, true);
      }
    }
  }

  /** A node that has not joined, less what its DaemonSet pods would take. */
  public SimulatedNode afterOverhead(SimulatedNode node) {
    Resources left = node.allocatable();
    for (Daemon daemon : daemons) {
      if (daemon.constraints().admit(node)) {
        left = left.minus(SimulatedPod.footprint(daemon.spec()));
      }
    }
    return new SimulatedNode(node.name(), node.labels(), node.taints(), left, node.sizing())
        .attaching(node.attachLimits());
  }

  private static Pod podOf(Daemon daemon, SimulatedNode node) {
    Controller set = daemon.controller();
    return new Pod(
        set.namespace(),
        set.name() + " on " + node.name(),
        set.template().labels(),
        set.template().annotations(),
        Optional.of(new Owner("apps/v1", "DaemonSet", set.name())),
        Optional.of(node.name()),
        Pod.Phase.RUNNING,
        true,
        false,
        false,
        daemon.spec(),
        Optional.empty());
  }
}
