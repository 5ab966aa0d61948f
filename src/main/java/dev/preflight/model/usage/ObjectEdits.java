package dev.preflight.model.usage;

import dev.preflight.fact.Fact;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Service;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.objects.NodePoolRolls;
import dev.preflight.model.objects.ObjectId;
import dev.preflight.model.objects.ObjectSet;
import dev.preflight.model.objects.PlannedObject;
import dev.preflight.model.usage.Use.Stake;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What an in-place update of one Kubernetes object takes away from its users. */
final class ObjectEdits {
  private static final String POD_LABELS = "spec.template.metadata.labels";
  private static final String RECLAIM_POLICY = "spec.persistentVolumeReclaimPolicy";
  private static final String UNDO = "undo that edit, or move its users off first";

  private final UsageGraph graph;
  private final ObjectSet set;
  private final Fact<ClusterState> state;
  private final PlannedObject object;
  private final ObjectId id;

  ObjectEdits(UsageGraph graph, ObjectSet set, PlannedObject object) {
    this.graph = graph;
    this.set = set;
    this.object = object;
    state = set.home().state();
    id = object.id();
  }

  void add() {
    if (id.type().equals("Service")) {
      addService();
    } else if (ObjectUsers.isWorkload(id)) {
      addWorkload();
    } else if (object.changes(RECLAIM_POLICY) && !becomes(RECLAIM_POLICY, "Retain")) {
      graph.doubt(object.resource(), "A volume without a claim may now be deleted with its data.");
    }
    // With the cluster's nodes at hand, the drift is rehearsed as a roll.
    NodePoolRolls.driftingField(object)
        .ifPresent(field -> drift(loss(part(""), "changes", field, UNDO)));
  }

  private boolean becomes(String path, String text) {
    return object.after().path(path).texts().contains(text);
  }

  /** Not the object itself, whose users lose nothing while it stays. */
  private Thing part(String prefix) {
    return new Thing(prefix + id.type(), id.key(), object.address().text());
  }

  private Loss loss(Thing thing, String verb, String path, String fix) {
    return Loss.of(thing, verb, object.setting(path), path + " changes", fix);
  }

  private void addService() {
    if (Stream.of("spec.type", "spec.selector")
        .anyMatch(path -> object.after().path(path).hasUnknown())) {
      graph.doubt(object.resource(), "Its type or its selector is not known until apply.");
      return;
    }
    if (ObjectLosses.isBalanced(object.before()) && !ObjectLosses.isBalanced(object.after())) {
      graph.lose(loss(part(""), "takes the load balancer from", "spec.type", UNDO));
      graph.use(part(""), ObjectLosses.ofLoadBalancer(false));
    } else if (object.changes("spec.selector")) {
      graph.lose(loss(part(""), "changes the selector of", "spec.selector", UNDO));
      graph.uses(part(""), Dependents.in(state, live -> Fact.of(unselected(live))));
    }
    switch (typeOf(object.before()) + " to " + typeOf(object.after())) {
      case "NodePort to ClusterIP" -> loseAddress(part("the node ports of "));
      case "NodePort to ExternalName", "ClusterIP to ExternalName" ->
          loseAddress(part("the cluster IP of "));
      default -> {}
    }
  }

  private static String typeOf(Value service) {
    return service.path("spec.type").text().orElse("ClusterIP");
  }

  private void loseAddress(Thing address) {
    graph.lose(loss(address, "takes away", "spec.type", UNDO));
    graph.use(
        address, Use.by(new Thing("its clients", "", ""), Stake.AT_RISK, "nothing answers there"));
  }

  private void addWorkload() {
    if (object.changes("spec.replicas")
        && object.after().path("spec.replicas").integer().equals(Optional.of(0))) {
      scaleToZero();
    } else if (object.changes("spec.template") && becomes("spec.strategy.type", "Recreate")) {
      recreate();
    }
    if (id.type().equals("DaemonSet") && object.changes("spec.template.spec")) {
      graph.lose(loss(part(""), "narrows the nodes of", "spec.template", UNDO));
      graph.uses(part(""), Dependents.in(state, this::abandoned));
    }
    if (dropsPodLabel()) {
      Thing label = part("a pod label of ");
      graph.lose(loss(label, "changes", POD_LABELS, "keep the label until no Service selects it"));
      graph.uses(
          label,
          Dependents.in(
              state, live -> set.stateAfter().services().map(all -> orphaned(all, live))));
    }
  }

  private Use ofOwnPods(String effect) {
    return Use.by(Thing.NOBODY, Stake.AT_RISK, effect).running(List.of(id.asWorkload()));
  }

  private void scaleToZero() {
    Thing whole = Dependents.thing(id, set.home().key());
    graph.lose(
        Loss.of(
            whole,
            "scales to zero",
            object.setting("spec.replicas"),
            "spec.replicas becomes 0",
            "keep a replica while anything relies on it"));
    graph.use(whole, ofOwnPods("its pods are deleted"));
  }

  private void recreate() {
    Thing pods = part("the pods of ");
    Use down = ofOwnPods("under strategy Recreate they all stop before the first new one starts");
    graph.lose(
        loss(
                pods,
                "replaces",
                "spec.template",
                "apply it when it may be down, or use RollingUpdate if an old and a new pod can run side by side")
            .presuming(down.stake(), down.effect()));
    graph.uses(
        pods,
        Dependents.in(
            state, live -> Fact.of(live.runs(id.asWorkload()) ? List.of(down) : List.of())));
  }

  private void drift(Loss loss) {
    String effect = "every node that was launched from it drifts, and is replaced after the apply";
    graph.lose(loss.under("nodes-rolled").presuming(Stake.AT_RISK, effect));
    graph.uses(
        loss.thing(),
        state
            .flatMap(it -> it.nodes().flatMap(any -> it.get(Kind.NODE_POOLS)))
            .map(any -> List.of()));
    graph.need(set.home().asking(ClusterQuery.Extra.DRAIN));
  }

  /** The nodes that run a DaemonSet's pod now, and that its new template rules out. */
  private Fact<List<Use>> abandoned(Dependents live) {
    Optional<Controller> planned = object.read(Kind.DAEMON_SETS);
    Optional<ControllerUsers> role = ControllerUsers.of(object.id().name()).stream().findFirst();
    return live.ofNodes(
        node ->
            planned
                .filter(
                    it ->
                        !it.template().spec().placement().selects(node.name(), node.labels())
                            && live.index().podsOn(node.name()).stream()
                                .anyMatch(pod -> live.index().workloadOf(pod).equals(it.id())))
                .isPresent(),
        role.map(ControllerUsers::stake).orElse(Stake.UNHARMED),
        "its pods there are deleted" + role.map(it -> ", and " + it.effect()).orElse(""));
  }

  private List<Use> unselected(Dependents live) {
    Optional<Service> before = ObjectSet.read(Kind.SERVICES, object.before());
    boolean hasPods =
        object
            .read(Kind.SERVICES)
            .filter(service -> !live.behind(service).isEmpty() || selectsPlannedPods(service))
            .isPresent();
    List<WorkloadId> left = before.map(live::behind).orElse(List.of());
    return hasPods || left.isEmpty()
        ? List.of()
        : List.of(
            Use.by(Thing.NOBODY, Stake.BREAKS, "its new selector matches no pod").running(left));
  }

  private boolean dropsPodLabel() {
    Value next = object.after().path(POD_LABELS);
    return object.before().path(POD_LABELS).fields().entrySet().stream()
        .anyMatch(
            label ->
                !next.get(label.getKey()).isUnknown()
                    && label.getValue().differsFrom(next.get(label.getKey())));
  }

  /** The Services that only this workload's pods are behind, and that select no planned ones. */
  private List<Use> orphaned(List<Service> services, Dependents live) {
    List<WorkloadId> own = List.of(object.id().asWorkload());
    Map<String, String> old = object.before().path(POD_LABELS).textMap();
    return services.stream()
        .filter(
            it ->
                Dependents.selects(it, object.id().namespace(), old)
                    && !selectsPlannedPods(it)
                    && live.behind(it).equals(own))
        .map(
            it ->
                Use.by(
                        new Thing("Service", it.namespace() + "/" + it.name(), ""),
                        Stake.BREAKS,
                        "once the pods have rolled, its selector matches none")
                    .running(own))
        .toList();
  }

  private boolean selectsPlannedPods(Service service) {
    return set.objects().stream()
        .anyMatch(
            it ->
                Dependents.selects(
                    service, it.id().namespace(), it.after().path(POD_LABELS).textMap()));
  }
}
