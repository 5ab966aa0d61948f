package dev.preflight.model.objects;

import dev.preflight.fact.Fact;
import dev.preflight.io.Lazy;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.ListedObject;
import dev.preflight.kube.parse.Field;
import dev.preflight.kube.parse.Interner;
import dev.preflight.kube.parse.MalformedObject;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Configuration;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The plan's objects and Helm releases in one cluster. */
public final class ObjectSet {
  private final Plan plan;
  private final List<Resource> resources;
  private final Lazy<List<PlannedObject>> objects;
  private final Lazy<Map<ObjectId, PlannedObject>> staying = new Lazy<>(this::indexStaying);
  private final Lazy<Home> home;
  private final Lazy<ClusterState> stateAfter =
      new Lazy<>(() -> new AppliedObjects(this).write(any -> true));

  ObjectSet(
      Plan plan,
      Home home,
      List<Resource> resources,
      Function<Resource, List<PlannedObject>> read) {
    this.plan = plan;
    this.resources = resources;
    objects = new Lazy<>(() -> resources.stream().flatMap(it -> read.apply(it).stream()).toList());
    this.home = new Lazy<>(() -> home.holding(existingNamespaces()));
  }

  public Home home() {
    return home.get();
  }

  public List<PlannedObject> objects() {
    return objects.get();
  }

  public List<Resource> releases() {
    return resources.stream().filter(it -> it.type().equals(Manifests.RELEASE)).toList();
  }

  boolean changes() {
    return resources.stream().anyMatch(it -> it.action().changes());
  }

  /** The object of this name after the apply, at whatever resource address. */
  public Optional<PlannedObject> after(ObjectId id) {
    return Optional.ofNullable(staying.get().get(id));
  }

  /** The cluster once all of these are written. Its state before has to be known. */
  public ClusterState stateAfter() {
    return stateAfter.get();
  }

  /** Whether it lands in a cluster or a Namespace that does not exist yet. */
  public boolean isInNewPlace(String namespace) {
    ObjectId id = new ObjectId("Namespace", "", namespace);
    return home().cluster().filter(it -> it.action().creates()).isPresent()
        || (after(id).filter(it -> it.action() == Action.CREATE).isPresent()
            && !existingNamespaces().contains(namespace));
  }

  /** A release as its objects' annotations name it. */
  public static ObjectId releaseOf(Value side) {
    return new ObjectId(
        "Helm release",
        side.get("namespace").text().orElse("default"),
        side.get("name").text().orElse(""));
  }

  /** What the cluster shows a release to own. */
  public Fact<List<ListedObject>> ownedBy(ObjectId release) {
    return home()
        .state()
        .flatMap(state -> state.get(Kind.OWNERSHIP))
        .map(
            all ->
                all.stream()
                    .filter(it -> it.release().equals(Optional.of(release.key())))
                    .toList());
  }

  /** Whether {@code depends_on} holds it back until a resource, such as a node group, is done. */
  boolean waitsFor(PlannedObject object, ResourceAddress other) {
    Configuration code = plan.configuration();
    List<ResourceAddress.Step> calls = object.address().modules();
    String target = other.text().replaceAll("\\[[^]]*]", "") + ".";
    StringBuilder scope = new StringBuilder();
    for (int depth = 0; depth <= calls.size(); depth++) {
      Value block =
          depth == calls.size()
              ? code.block(object.address())
              : code.module(calls.subList(0, depth))
                  .get("module_calls")
                  .get(calls.get(depth).name());
      for (String awaited : block.get("depends_on").texts()) {
        if (target.startsWith(scope + awaited.replaceAll("\\[[^]]*]", "") + ".")) {
          return true;
        }
      }
      if (depth < calls.size()) {
        scope.append("module.").append(calls.get(depth).name()).append('.');
      }
    }
    return false;
  }

  /** The object after the apply as the cluster's own would be read; empty if it cannot be. */
  public static <T> Optional<T> read(Kind<T> kind, Value manifest) {
    try {
      return Optional.of(kind.reader.apply(Field.root(known(manifest)), new Interner()));
    } catch (MalformedObject e) {
      return Optional.empty();
    }
  }

  /** What the provider leaves to the API server is unknown in the plan, and has a default. */
  static Value known(Value value) {
    if (value instanceof Value.Items items) {
      return new Value.Items(
          items.values().stream().filter(it -> !it.isUnknown()).map(ObjectSet::known).toList());
    } else if (value instanceof Value.Fields) {
      Map<String, Value> fields = new LinkedHashMap<>();
      value.fields().forEach((name, field) -> fields.put(name, known(field)));
      fields.values().removeIf(field -> field == Value.ABSENT);
      return new Value.Fields(fields);
    }
    return value.isUnknown() ? Value.ABSENT : value;
  }

  private List<String> existingNamespaces() {
    return objects().stream()
        .filter(it -> it.kind().equals("Namespace") && it.before() != Value.ABSENT)
        .map(it -> it.id().name())
        .toList();
  }

  private Map<ObjectId, PlannedObject> indexStaying() {
    Map<ObjectId, PlannedObject> byId = new HashMap<>();
    objects().stream()
        .filter(it -> it.after() != Value.ABSENT && !it.partial())
        .forEach(it -> byId.put(it.idAfter(), it));
    return byId;
  }
}
