package dev.preflight.model.usage;

import dev.preflight.fact.Fact;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Service;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.objects.Manifests;
import dev.preflight.model.objects.NodePoolRolls;
import dev.preflight.model.objects.ObjectId;
import dev.preflight.model.objects.ObjectSet;
import dev.preflight.model.objects.PlannedObject;
import dev.preflight.model.usage.Use.Stake;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** What the plan's Kubernetes objects and Helm releases take away from one cluster. */
public final class ObjectLosses {
  private static final String POD_LABELS = "spec.template.metadata.labels";
  private static final String KEEP =
      "if only its resource address changed, use a moved block, or a removed and an import block; else move its users off first";

  /** By kind: what its loss does where no listing shows its users. */
  private static final Map<String, String> PLAN_ALONE =
      Map.of(
          "Namespace", ObjectUsers.DELETED_WITH,
          "PersistentVolumeClaim",
              "unless its volume's reclaim policy is Retain, the data is deleted",
          "PersistentVolume", "a claim that is bound to it loses its volume",
          "CustomResourceDefinition", "every object of its kind is deleted with it",
          "NodePool", "all of its nodes are drained and terminated together",
          "EC2NodeClass", "its NodePools can launch no node",
          "ENIConfig", "nodes that use it can attach no more ENIs for pods");

  /** Pods need these only when they start, so one that comes straight back harms nobody. */
  private static final Set<String> READ_AT_START =
      Set.of("ConfigMap", "Secret", "PriorityClass", "RuntimeClass", "ENIConfig");

  private final UsageGraph graph;
  private final ObjectSet set;
  private final Fact<ClusterState> state;
  private final Set<ObjectId> meantToGo = new HashSet<>();

  private ObjectLosses(UsageGraph graph, ObjectSet set) {
    this.graph = graph;
    this.set = set;
    state = set.home().state();
  }

  public static void add(UsageGraph graph, ObjectSet set) {
    new ObjectLosses(graph, set).add();
  }

  private void add() {
    graph.need(set.home().query());
    graph.usersIn(set.home().key(), this::usersOf);
    for (Resource release : set.releases()) {
      if (release.action().destroys()) {
        loseRelease(release);
      }
    }
    for (PlannedObject object : set.objects()) {
      boolean withRelease =
          object.resource().type().equals(Manifests.RELEASE)
              && object.resource().action().destroys();
      if (object.action().destroys() && !withRelease) {
        lose(object);
      } else if (object.action() == Action.UPDATE) {
        narrow(object);
      }
    }
  }

  private Thing thing(ObjectId id) {
    return Dependents.thing(id, set.home().key());
  }

  private Fact<List<Use>> usersOf(Thing thing) {
    int slash = thing.name().indexOf('/');
    ObjectId id =
        new ObjectId(
            thing.kind(),
            thing.name().substring(0, Math.max(0, slash)),
            thing.name().substring(slash + 1));
    return Dependents.in(state, live -> new ObjectUsers(set, live, meantToGo::contains).of(id));
  }

  static Use ofLoadBalancer(boolean comesBack) {
    return Use.by(
        new Thing("its load balancer's clients", "", ""),
        comesBack ? Stake.BREAKS : Stake.AT_RISK,
        "the load balancer is deleted, and a new one has another DNS name and IP address");
  }

  private void lose(PlannedObject object) {
    ObjectId id = object.id();
    boolean comesBack = set.after(id).isPresent();
    if (!comesBack && !object.resource().action().replaces()) {
      meantToGo.add(id);
    }
    boolean hasUsers =
        PLAN_ALONE.containsKey(id.type())
            || READ_AT_START.contains(id.type())
            || ObjectUsers.isWorkload(id)
            || id.type().matches("Service|ServiceAccount|Ingress|.*NodeClass");
    if (!hasUsers
        || (comesBack && READ_AT_START.contains(id.type()))
        || id.key().equals("kube-system/aws-auth")) {
      return;
    }
    Loss loss =
        object.resource().action().destroys()
            ? Loss.ofDestroyed(thing(id), object.resource(), KEEP)
            : Loss.of(
                thing(id),
                "deletes",
                object.setting(),
                object.address() + " no longer renders it",
                "move its users off first");
    if (comesBack && !object.resource().action().replaces()) {
      loss =
          loss.noting(
              set.after(id).orElseThrow().address() + " makes a new, empty one of the same name");
    }
    if (ObjectUsers.isWorkload(id)) {
      Stake stake = comesBack ? Stake.BREAKS : Stake.AT_RISK;
      String effect =
          comesBack
              ? "all of its pods go at once, before the first new one starts"
              : "its pods are deleted";
      WorkloadId workload = id.asWorkload();
      Use own = Use.by(Thing.NOBODY, stake, effect).running(List.of(workload));
      graph.uses(
          thing(id),
          Dependents.in(state, live -> Fact.of(live.runs(workload) ? List.of(own) : List.of())));
      loss = loss.presuming(Stake.AT_RISK, effect);
    } else if (id.type().equals("Ingress")) {
      graph.use(
          thing(id),
          Use.by(
              new Thing("its clients", "", ""),
              Stake.AT_RISK,
              "its hosts are not served, and a load balancer of its own comes back under another name"));
    } else if (isBalanced(object.before())) {
      loss = loss.presuming(Stake.AT_RISK, ofLoadBalancer(comesBack).effect());
    } else if (id.type().equals("Namespace")) {
      addPlannedResidents(id);
    }
    graph.lose(
        PLAN_ALONE.containsKey(id.type())
                && !(id.type().equals("CustomResourceDefinition") && state.known().isPresent())
            ? loss.presuming(Stake.AT_RISK, PLAN_ALONE.getOrDefault(id.type(), ""))
            : loss);
    if (id.type().equals("CustomResourceDefinition") || ObjectUsers.isWorkload(id)) {
      need(ClusterQuery.Extra.DRAIN);
    }
  }

  private void need(ClusterQuery.Extra extra) {
    graph.need(ClusterQuery.adding(extra, set.home().key(), set.home().query().name()));
  }

  /** Terraform does not know that these go too, unless it replaces them as well. */
  private void addPlannedResidents(ObjectId namespace) {
    BiConsumer<ObjectId, Resource> add =
        (id, resource) -> {
          if (id.namespace().equals(namespace.name())
              && resource.existsBefore()
              && resource.existsAfter()) {
            graph.use(
                thing(namespace),
                Use.by(thing(id), Stake.BREAKS, ObjectUsers.DELETED_WITH)
                    .falling()
                    .at(AttributeRef.block(resource.address())));
          }
        };
    set.releases().forEach(release -> add.accept(ObjectSet.releaseOf(release.before()), release));
    set.objects().forEach(object -> add.accept(object.id(), object.resource()));
  }

  private static boolean isBalanced(Value manifest) {
    return manifest.path("spec.type").texts().contains(Dependents.BALANCED);
  }

  private void narrow(PlannedObject object) {
    ObjectId id = object.id();
    Thing edited = new Thing(id.type(), id.key(), object.address().text());
    BiFunction<String, String, Loss> loss =
        (verb, path) ->
            Loss.of(
                edited,
                verb,
                object.setting(path),
                path + " changes",
                "undo that edit, or move its users off first");
    if (id.type().equals("Service")
        && Stream.of("spec.type", "spec.selector")
            .anyMatch(path -> object.after().path(path).hasUnknown())) {
      graph.doubt(object.resource(), "Its type or its selector is not known until apply.");
    } else if (isBalanced(object.before()) && !isBalanced(object.after())) {
      graph.lose(loss.apply("takes the load balancer from", "spec.type"));
      graph.use(edited, ofLoadBalancer(false));
    } else if (id.type().equals("Service") && object.changes("spec.selector")) {
      graph.lose(loss.apply("changes the selector of", "spec.selector"));
      graph.uses(edited, Dependents.in(state, live -> Fact.of(unselected(object, live))));
    } else if (ObjectUsers.isWorkload(id)
        && object.changes("spec.replicas")
        && object.after().path("spec.replicas").integer().equals(Optional.of(0))) {
      graph.lose(
          Loss.of(
              thing(id),
              "scales to zero",
              object.setting("spec.replicas"),
              "spec.replicas becomes 0",
              "keep a replica while anything relies on it"));
      graph.use(
          thing(id),
          Use.by(Thing.NOBODY, Stake.AT_RISK, "its pods are deleted")
              .running(List.of(id.asWorkload())));
    }
    lostAddress(object)
        .ifPresent(
            what -> {
              Thing address = new Thing(what + " of Service", id.key(), object.address().text());
              graph.lose(
                  Loss.of(
                      address,
                      "takes away",
                      object.setting("spec.type"),
                      "spec.type changes",
                      "undo that edit, or move its users off first"));
              graph.use(
                  address,
                  Use.by(new Thing("its clients", "", ""), Stake.AT_RISK, "nothing answers there"));
            });
    if (id.type().equals("DaemonSet") && object.changes("spec.template.spec")) {
      graph.lose(loss.apply("narrows the nodes of", "spec.template"));
      graph.uses(edited, Dependents.in(state, live -> abandoned(object, live)));
    }
    if (ObjectUsers.isWorkload(id) && dropsPodLabel(object)) {
      Thing labels = new Thing("a pod label of " + id.type(), id.key(), object.address().text());
      graph.lose(
          Loss.of(
              labels,
              "changes",
              object.setting(POD_LABELS),
              POD_LABELS + " changes",
              "keep the label until no Service selects it"));
      graph.uses(
          labels,
          Dependents.in(
              state, live -> set.stateAfter().services().map(all -> orphaned(all, object, live))));
    }
    // With the cluster's nodes at hand, the drift is rehearsed as a roll.
    NodePoolRolls.driftingField(object).ifPresent(field -> drift(loss.apply("changes", field)));
  }

  /** Where a Service without a load balancer no longer answers once its type has changed. */
  private static Optional<String> lostAddress(PlannedObject object) {
    if (!object.id().type().equals("Service") || object.after().path("spec.type").hasUnknown()) {
      return Optional.empty();
    }
    return switch (typeOf(object.before()) + " to " + typeOf(object.after())) {
      case "NodePort to ClusterIP" -> Optional.of("the node ports");
      case "NodePort to ExternalName", "ClusterIP to ExternalName" -> Optional.of("the cluster IP");
      default -> Optional.empty();
    };
  }

  private static String typeOf(Value service) {
    return service.path("spec.type").text().orElse("ClusterIP");
  }

  private void drift(Loss loss) {
    String effect = "every node that was launched from it drifts, and is replaced after the apply";
    graph.lose(loss.under("nodes-rolled").presuming(Stake.AT_RISK, effect));
    graph.uses(
        loss.thing(),
        state
            .flatMap(it -> it.nodes().flatMap(any -> it.get(Kind.NODE_POOLS)))
            .map(any -> List.of()));
    need(ClusterQuery.Extra.DRAIN);
  }

  /** The nodes that run a DaemonSet's pod now, and that its new template rules out. */
  private static Fact<List<Use>> abandoned(PlannedObject object, Dependents live) {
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

  private List<Use> unselected(PlannedObject object, Dependents live) {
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

  private static boolean dropsPodLabel(PlannedObject object) {
    Value next = object.after().path(POD_LABELS);
    return object.before().path(POD_LABELS).fields().entrySet().stream()
        .anyMatch(
            label ->
                !next.get(label.getKey()).isUnknown()
                    && label.getValue().differsFrom(next.get(label.getKey())));
  }

  /** The Services that only this workload's pods are behind, and that select no planned ones. */
  private List<Use> orphaned(List<Service> services, PlannedObject object, Dependents live) {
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

  private void loseRelease(Resource release) {
    ObjectId id = ObjectSet.releaseOf(release.before());
    boolean comesBack =
        release.existsAfter()
            || set.releases().stream()
                .anyMatch(
                    it -> it.action().creates() && ObjectSet.releaseOf(it.after()).equals(id));
    String effect =
        comesBack
            ? "Helm deletes all that it owns before it installs it again"
            : "Helm deletes all that it owns";
    Fact<List<ObjectId>> owned =
        set.ownedBy(id)
            .map(all -> all.stream().filter(it -> !it.kept()).map(ObjectId::of).toList());
    if (!comesBack) {
      owned.known().ifPresent(meantToGo::addAll);
    }
    Stake stake = comesBack ? Stake.BREAKS : Stake.AT_RISK;
    graph.uses(
        thing(id),
        owned.flatMap(
            all ->
                all.isEmpty()
                    ? Fact.unavailable("no object that was read belongs to " + id)
                    : Fact.of(falling(all, stake, effect))));
    String chart = release.before().get("chart").text().orElse("").replaceFirst(".*/", "");
    ControllerUsers.lose(
        graph,
        Loss.ofDestroyed(thing(id), release, KEEP).presuming(Stake.AT_RISK, effect),
        chart,
        state);
    need(ClusterQuery.Extra.DRAIN);
    need(ClusterQuery.Extra.DEFINITIONS);
  }

  /** Those of a release's objects that may have users of their own. */
  private List<Use> falling(List<ObjectId> owned, Stake stake, String effect) {
    List<Use> uses = new ArrayList<>();
    for (ObjectId id : owned) {
      if (ObjectUsers.isWorkload(id)) {
        uses.add(Use.by(thing(id), stake, effect).falling().running(List.of(id.asWorkload())));
      } else if (id.type().equals("Service")) {
        uses.add(Use.by(thing(id), Stake.AT_RISK, effect).falling());
      } else if (PLAN_ALONE.containsKey(id.type())) {
        uses.add(Use.by(thing(id), stake, effect).falling());
      }
    }
    return uses;
  }
}
