package dev.preflight.rehearsal.cluster;

import dev.preflight.kube.Node;
import dev.preflight.kube.Resources;
import dev.preflight.kube.Taint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A node during a rehearsal: a live one, or one that the apply adds. */
public final class SimulatedNode {
  public static final String HOSTNAME = "kubernetes.io/hostname";
  public static final String ZONE = "topology.kubernetes.io/zone";
  public static final Taint CORDON =
      new Taint("node.kubernetes.io/unschedulable", "", Taint.NO_SCHEDULE);

  /** How far the allocatable resources can be trusted. */
  public enum Sizing {
    /** Read from this node, or from a live one of the same type. */
    MEASURED,
    /** Worked out from the machine type, which does not tell the size of its disk. */
    ESTIMATED,
    /** Taken to hold any pod. */
    UNKNOWN
  }

  private final String name;
  private final Map<String, String> labels;
  private final String zone;
  private final @Nullable String hostname;
  private final List<Taint> taints;
  private final Resources allocatable;
  private final Sizing sizing;
  private final List<SimulatedPod> pods = new ArrayList<>();
  private Resources requested = Resources.NONE;
  private Map<String, Integer> attachLimits = Map.of();
  private boolean original;
  private @Nullable Supplier<List<SimulatedPod>> unlisted;
  private boolean cordoned;
  private boolean gone;

  public SimulatedNode(
      String name,
      Map<String, String> labels,
      List<Taint> taints,
      Resources allocatable,
      Sizing sizing) {
    this.name = name;
    this.labels = labels;
    this.zone = labels.getOrDefault(ZONE, "");
    this.hostname = labels.get(HOSTNAME);
    this.taints = taints;
    this.allocatable = allocatable;
    this.sizing = sizing;
  }

  /** Its pods are asked for only if somebody looks at them. */
  static SimulatedNode of(Node node, Baseline baseline, Supplier<List<SimulatedPod>> pods) {
    List<Taint> taints =
        node.taints().stream().filter(taint -> !taint.key().equals(CORDON.key())).toList();
    Sizing sizing = node.allocatable().equals(Resources.NONE) ? Sizing.UNKNOWN : Sizing.MEASURED;
    SimulatedNode copy =
        new SimulatedNode(node.name(), node.labels(), taints, node.allocatable(), sizing);
    copy.cordoned = node.unschedulable();
    copy.original = true;
    copy.requested = baseline.requestedOn(node.name());
    copy.unlisted = pods;
    return copy.attaching(baseline.attachLimitsOf(node.name()));
  }

  /** A listed node, without its pods. */
  public static SimulatedNode empty(Node node) {
    return new SimulatedNode(
        node.name(), node.labels(), node.taints(), node.allocatable(), Sizing.MEASURED);
  }

  public SimulatedNode attaching(Map<String, Integer> limits) {
    attachLimits = limits;
    return this;
  }

  /** How many volumes it can attach, for each CSI driver whose limit is known. */
  public Map<String, Integer> attachLimits() {
    return attachLimits;
  }

  /** It was there before the apply. */
  public boolean original() {
    return original;
  }

  public String name() {
    return name;
  }

  public Map<String, String> labels() {
    return labels;
  }

  /** Reads a label. The scheduler asks for these two millions of times, so they are at hand. */
  public static Function<SimulatedNode, @Nullable String> label(String key) {
    return switch (key) {
      case ZONE -> node -> node.zone.isEmpty() ? null : node.zone;
      case HOSTNAME -> node -> node.hostname;
      default -> node -> node.labels.get(key);
    };
  }

  /** Empty when it has none. */
  public String zone() {
    return zone;
  }

  /** Its taints, other than the one that a cordon brings. */
  public List<Taint> taints() {
    return taints;
  }

  public Resources allocatable() {
    return allocatable;
  }

  public Sizing sizing() {
    return sizing;
  }

  /** The pods bound to it, finished ones included. */
  public List<SimulatedPod> pods() {
    if (unlisted != null) {
      pods.addAll(0, unlisted.get());
      unlisted = null;
    }
    return Collections.unmodifiableList(pods);
  }

  /** What its unfinished pods take up, pod slots included. */
  public Resources requested() {
    return requested;
  }

  public boolean cordoned() {
    return cordoned;
  }

  public boolean gone() {
    return gone;
  }

  void cordon() {
    cordoned = true;
  }

  void delete() {
    gone = true;
  }

  void add(SimulatedPod pod) {
    pods.add(pod);
    requested = requested.plus(pod.footprint());
  }

  void remove(SimulatedPod pod) {
    pods.remove(pod);
    requested = requested.minus(pod.footprint());
  }
}
