package dev.preflight.model.change;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.io.Lazy;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Node;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Phrases;
import dev.preflight.model.change.Change.Status;
import dev.preflight.model.change.ChangeTable.Part;
import dev.preflight.model.objects.Manifests;
import dev.preflight.model.objects.ObjectId;
import dev.preflight.model.objects.ObjectSet;
import dev.preflight.model.objects.PlannedObject;
import dev.preflight.model.objects.PlannedObjects;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Accounts for every change in a plan, attribute by attribute. */
public final class Changes {
  private static final String NEW_CLUSTER =
      "It goes into a cluster or a Namespace that this apply makes.";

  private final Plan plan;
  private final Model model;
  private final PlannedObjects objects;
  private final Map<List<String>, ChangeTable> tables = new HashMap<>();
  private final Lazy<Ties> ties;
  private final Lazy<Set<Resource>> members;

  /** {@code members} are resources that may be part of a cluster, though the model lacks them. */
  public Changes(
      Plan plan,
      Facts facts,
      Model model,
      PlannedObjects objects,
      Supplier<List<Resource>> members) {
    this.plan = plan;
    this.model = model;
    this.objects = objects;
    this.members = new Lazy<>(() -> members(members.get()));
    ties =
        new Lazy<>(
            () ->
                new Ties(plan, this.members.get(), liveIds(facts), it -> tableOf(it).knowsType()));
  }

  public Ties ties() {
    return ties.get();
  }

  /**
   * In the plan's order.
   *
   * @param reported the places that findings point at, which are judged whatever the tables say
   * @param doubts why a resource that the tables call judged could not be, in this plan
   */
  public List<Change> account(List<AttributeRef> reported, Map<ResourceAddress, String> doubts) {
    Map<ResourceAddress, List<String>> paths = new HashMap<>();
    reported.forEach(
        at -> paths.computeIfAbsent(at.address(), first -> new ArrayList<>()).add(at.path()));
    return plan.resources().stream()
        .filter(it -> !it.data() && (it.action().changes() || it.action() == Action.FORGET))
        .map(it -> account(it, paths.getOrDefault(it.address(), List.of()), doubts))
        .toList();
  }

  private Change account(
      Resource resource, List<String> reported, Map<ResourceAddress, String> doubts) {
    List<Part> parts = new ArrayList<>();
    if (resource.action() == Action.FORGET) {
      parts.add(
          new Part("", Status.HARMLESS, "It leaves the Terraform state, and goes on existing."));
    } else if (reported.isEmpty() && !isTied(resource)) {
      parts.add(new Part("", Status.UNRELATED, "Nothing ties it to a cluster."));
    } else {
      partsOf(resource).forEach(part -> parts.add(settled(resource, part, reported)));
      Optional.ofNullable(doubts.get(resource.address()))
          .filter(any -> reported.isEmpty())
          .ifPresent(why -> parts.add(new Part("", Status.NOT_UNDERSTOOD, why)));
    }
    Status status =
        parts.stream().map(Part::status).min(Comparator.naturalOrder()).orElse(Status.HARMLESS);
    List<Part> deciding = parts.stream().filter(part -> part.status() == status).toList();
    String why =
        deciding.stream()
            .map(Part::why)
            .filter(text -> !text.isEmpty())
            .findFirst()
            .orElse("Only what the provider works out by itself changes.");
    List<String> attributes =
        resource.action().replaces()
            ? resource.replacePaths()
            : deciding.stream()
                .map(Part::name)
                .filter(it -> !it.isEmpty() && !it.startsWith("("))
                .toList();
    return new Change(
        resource.address(),
        resource.action(),
        status,
        attributes.stream().distinct().toList(),
        status == Status.NOT_UNDERSTOOD ? why + ownedBy(resource) : why);
  }

  /** Most changes are to a cluster's own parts, and those need no search through the plan. */
  private boolean isTied(Resource resource) {
    return members.get().contains(resource)
        || Ties.isTiedByItself(resource)
        || ties().holds(resource);
  }

  /** The workloads that a Helm release's change may reach. */
  private String ownedBy(Resource resource) {
    List<ObjectId> workloads =
        objects
            .setOf(resource)
            .filter(any -> resource.type().equals(Manifests.RELEASE) && resource.existsBefore())
            .flatMap(set -> set.ownedBy(ObjectSet.releaseOf(resource.before())).known())
            .stream()
            .flatMap(List::stream)
            .filter(it -> it.type().matches("Deployment|StatefulSet|DaemonSet|CronJob"))
            .map(ObjectId::of)
            .toList();
    return workloads.isEmpty() ? "" : " The release owns " + Phrases.list(workloads) + ".";
  }

  private Part settled(Resource resource, Part part, List<String> reported) {
    boolean whole = part.name().startsWith("(");
    boolean pointedAt =
        reported.stream()
            .anyMatch(
                path ->
                    whole
                        || (path.isEmpty()
                            && part.status() == Status.HARMLESS
                            && !part.why().isEmpty())
                        || (path + ".").startsWith(part.name() + ".")
                        || (!path.isEmpty() && part.name().startsWith(path + ".")));
    // What else a release's values do stays unknown, whatever a finding says of them.
    boolean isRelease = resource.type().equals(Manifests.RELEASE) && !whole;
    if (part.status() == Status.JUDGED) {
      return part;
    } else if (pointedAt && !isRelease) {
      return new Part(part.name(), Status.JUDGED, "A finding tells what it does.");
    } else if (part.status() != Status.NOT_UNDERSTOOD) {
      return part;
    } else if (knowsEveryCluster()
        && model.clusters().stream().allMatch(it -> it.action().destroys())) {
      return new Part(part.name(), Status.JUDGED, "The loss of its cluster is reported.");
    }
    return resource.action() == Action.CREATE && isAllNew(resource)
        ? new Part(part.name(), Status.HARMLESS, NEW_CLUSTER)
        : part;
  }

  private boolean isAllNew(Resource resource) {
    return Manifests.isInCluster(resource)
        ? objects
            .setOf(resource)
            .orElseThrow()
            .home()
            .cluster()
            .filter(it -> it.action().creates())
            .isPresent()
        : knowsEveryCluster() && model.survivingClusters().isEmpty();
  }

  private boolean knowsEveryCluster() {
    return !model.clusters().isEmpty() && !model.keepsOtherCluster();
  }

  private List<Part> partsOf(Resource resource) {
    if (Ties.runsTool(plan, resource)) {
      return List.of(
          new Part(
              "",
              Status.NOT_UNDERSTOOD,
              "Its provisioner runs a command, which may act on a cluster."));
    }
    ChangeTable table = tableOf(resource);
    List<Part> own = partsOf(table, resource.action(), resource.before(), resource.after());
    boolean isRelease = resource.type().equals(Manifests.RELEASE);
    List<PlannedObject> held = objects.of(resource);
    if (held.isEmpty() || (isRelease && !resource.existsAfter())) {
      return own;
    }
    // The objects stand for the attributes that describe them.
    Stream<Part> rest =
        own.stream()
            .filter(part -> table.knowsType() && resource.action() == Action.UPDATE)
            .filter(
                part ->
                    isRelease
                        ? part.status() == Status.HARMLESS || !isChart(part, table)
                        : part.status() != Status.JUDGED);
    return Stream.concat(held.stream().flatMap(object -> partsOf(object, isRelease)), rest)
        .toList();
  }

  /** A release's create has the row of all that goes into rendering its chart. */
  private static boolean isChart(Part part, ChangeTable release) {
    return part.why().equals(release.part(ChangeTable.CREATE).why());
  }

  private Stream<Part> partsOf(PlannedObject object, boolean named) {
    ObjectId id = object.id();
    if (object.after().isUnknown() || id.type().isEmpty()) {
      return Stream.of(
          new Part(
              object.attribute(), Status.NOT_UNDERSTOOD, "Its manifest is not known until apply."));
    } else if (object.action() == Action.CREATE
        && objects.setOf(object.resource()).orElseThrow().isInNewPlace(id.namespace())) {
      return Stream.of(new Part("", Status.HARMLESS, NEW_CLUSTER));
    }
    String inNamespace = id.type() + "/" + id.namespace();
    ChangeTable table =
        tableOf(List.of(inNamespace + "/" + id.name(), inNamespace, id.type(), "Object"));
    Value after = object.after();
    List<Part> parts = new ArrayList<>(partsOf(table, object.action(), object.before(), after));

    if (id.type().equals("PodDisruptionBudget") && after.path("spec").hasUnknown()) {
      parts.add(new Part("spec", Status.NOT_UNDERSTOOD, "It is not known until apply."));
    } else if (object.action().replaces()) {
      // It comes back with whatever else was edited.
      parts.addAll(
          table.changed(object.before(), after).stream()
              .filter(it -> !object.after().path(it.name()).isUnknown())
              .toList());
    }
    return parts.stream()
        .map(
            part ->
                named ? new Part(id.type() + "/" + id.name(), part.status(), part.why()) : part);
  }

  private static List<Part> partsOf(ChangeTable table, Action action, Value before, Value after) {
    List<Part> parts = new ArrayList<>();
    if (action.destroys()) {
      parts.add(table.part(ChangeTable.DELETE));
    }
    if (action.creates()) {
      parts.add(table.part(ChangeTable.CREATE));
    }
    return action == Action.UPDATE ? table.changed(before, after) : parts;
  }

  private ChangeTable tableOf(Resource resource) {
    return tableOf(List.of(TypePatterns.typeOf(resource)));
  }

  private ChangeTable tableOf(List<String> types) {
    return tables.computeIfAbsent(types, ChangeTable::new);
  }

  private Set<Resource> members(List<Resource> more) {
    Stream<ResourceAddress> modelled =
        model.clusters().stream()
            .flatMap(
                it ->
                    Stream.concat(
                        it.address().stream(), it.groups().stream().map(NodeGroup::address)));
    return Stream.concat(modelled.flatMap(it -> plan.at(it).stream()), more.stream())
        .collect(Collectors.toSet());
  }

  private static Stream<String> liveIds(Facts facts) {
    Stream.Builder<String> ids = Stream.builder();
    for (ClusterState state : ClusterFacts.states(facts)) {
      read(state.serviceAccounts()).forEach(it -> it.annotations().values().forEach(ids));
      read(state.volumes())
          .flatMap(it -> it.storage().stream())
          .forEach(it -> ids.add(it.handle().replaceFirst(":.*", "")));
      read(state.nodes()).map(Node::machineId).forEach(ids);
    }
    return ids.build();
  }

  private static <T> Stream<T> read(Fact<List<T>> objects) {
    return objects.known().stream().flatMap(List::stream);
  }
}
