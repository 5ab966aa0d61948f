package dev.preflight.model.usage;

import dev.preflight.fact.Fact;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.objects.Manifests;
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
import java.util.Set;
import java.util.function.BiConsumer;

/** What the plan's Kubernetes objects and Helm releases take away from one cluster. */
public final class ObjectLosses {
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
        new ObjectEdits(graph, set, object).add();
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
    graph.need(set.home().asking(extra));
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

  static boolean isBalanced(Value manifest) {
    return manifest.path("spec.type").texts().contains(Dependents.BALANCED);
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
