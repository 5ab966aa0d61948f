package dev.preflight.runbook;

import dev.preflight.io.json.Value;
import dev.preflight.model.Cluster;
import dev.preflight.model.Draining;
import dev.preflight.model.GroupId;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Severity;
import dev.preflight.runbook.Choice.Way;
import dev.preflight.runbook.Runbook.Passage;
import dev.preflight.runbook.Stages.Apply;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The steps for one group whose pods must move: in place, or blue/green. */
final class GroupSteps {
  private final StepWriter out;
  private final RunbookSteps platform;
  private final Move move;
  private final Cluster cluster;
  private final NodeGroup old;
  private final GroupId id;
  private final Plan plan;

  GroupSteps(StepWriter out, RunbookSteps platform, Move move) {
    this.out = out;
    this.platform = platform;
    this.move = move;
    cluster = move.cluster();
    old = move.from();
    id = GroupId.of(old);
    plan = out.input.plan();
  }

  /** A group that the plan has taken out of the code is put back, as a copy of its successor. */
  void hold() {
    if (old.operation().kind() != Operation.Kind.REMOVE) {
      out.stages.hold(id, platform.hold(plan, cluster, old));
      return;
    }
    ResourceAddress model = move.successor().orElseThrow().address();
    List<Edit> edits =
        new ArrayList<>(List.of(Edit.of(Edit.Kind.COPY, unit(model), unit(old.address()))));
    edits.addAll(
        Holds.between(
            old.address(),
            "",
            resource(old).before(),
            plan.at(model).orElseThrow().after(),
            Set.of()));
    out.stages.hold(id, edits);
  }

  /** Where the plan takes the group, unless that leaves it behind. */
  Optional<KubeVersion> goal() {
    return cluster.leavesBehind(old)
        ? cluster.controlPlane().after()
        : old.versionAfter().filter(any -> old.rises()).or(cluster.controlPlane()::after);
  }

  /** Takes it to a minor on the way, if a plain roll does that. */
  void passThrough(KubeVersion version) {
    List<Edit> edits =
        platform.toVersion(cluster, old, version).stream().map(Edit::forNow).toList();
    List<Edit> holds =
        Stream.concat(
                edits.stream(),
                out.stages.holdsOf(id).stream()
                    .filter(it -> edits.stream().noneMatch(it::isAtSamePlace)))
            .toList();
    if (!edits.isEmpty() && old.operation().kind() != Operation.Kind.REMOVE) {
      inPlace(new Apply(Map.of(id, holds), List.of(), acting(edits)))
          .filter(
              it ->
                  it.group().operation() instanceof Operation.Roll roll
                      && roll.draining().pdbs() != Draining.PdbHandling.NOT_DRAINED)
          .ifPresent(way -> changeInPlace(way, Optional.of(version)));
    }
  }

  void write() {
    List<Edit> catchUp =
        cluster.leavesBehind(old) && move.successor().isEmpty()
            ? platform.toVersion(cluster, old, goal().orElseThrow())
            : List.of();
    Optional<Way> inPlace = inPlaceChange(catchUp).flatMap(this::inPlace);
    List<Edit> standIn = platform.standIn(move);
    if (!standIn.isEmpty()
        && !out.input.options().alternative()
        && inPlace.filter(it -> it.group().operation().deletesGroup()).isPresent()) {
      ResourceAddress interim = standIn.get(0).to();
      Optional<Way> way =
          tried(new Apply(Map.of(), standIn, Set.of(interim)), List.of(), interim)
              .filter(it -> !it.stopped());
      if (way.isPresent()) {
        rebuildEmpty(way.get(), inPlace.get());
        return;
      }
    }
    boolean followsUpgrade =
        move.successor().isEmpty() && (old.rises() || cluster.leavesBehind(old));
    boolean plain =
        followsUpgrade
            && inPlace.filter(Way::isSafeRoll).isPresent()
            && !out.input.options().alternative();
    Optional<Way> blueGreen = plain ? Optional.empty() : blueGreen(catchUp);
    boolean staysInPlace = blueGreen.isEmpty();
    if (inPlace.isPresent() && blueGreen.isPresent()) {
      Choice choice = new Choice(move, inPlace.get(), blueGreen.get());
      out.choices.add(choice);
      staysInPlace = choice.prefersInPlace() != out.input.options().alternative();
    }
    if (!staysInPlace) {
      goBlueGreen(blueGreen.orElseThrow());
    } else {
      // With neither way open, the change goes as planned, and what stops it is foreseen.
      Apply asPlanned =
          new Apply(Map.of(id, out.stages.released(id, catchUp)), catchUp, acting(catchUp));
      changeInPlace(
          inPlace.orElseGet(
              () -> new Way(asPlanned, List.of(), old, new RoomCheck(Model.EMPTY), true)),
          goal().filter(any -> followsUpgrade));
    }
  }

  private Optional<Apply> inPlaceChange(List<Edit> catchUp) {
    if (move.successor().isPresent()) {
      NodeGroup successor = move.successor().get();
      return platform
          .inPlaceOfSuccessor(move)
          .filter(any -> old.operation().kind() != Operation.Kind.REMOVE)
          .map(
              edits ->
                  new Apply(
                          Map.of(id, List.of(), GroupId.of(successor), List.of()),
                          edits,
                          acting(edits))
                      .plus(List.of(Edit.remove(unit(successor.address())))));
    }
    List<Edit> edits = new ArrayList<>(catchUp);
    out.input.findings().stream()
        .filter(it -> it.group().equals(Optional.of(id)))
        .flatMap(it -> platform.repair(cluster, it).stream())
        .forEach(repair -> edits.addAll(repair.edits()));
    return Optional.of(new Apply(Map.of(id, out.stages.released(id, edits)), edits, acting(edits)));
  }

  /** With a smaller surge, if that is what makes it fit. */
  private Optional<Way> inPlace(Apply change) {
    List<Edit> late = out.input.asPlanned(platform.lateSettings(cluster, old.address()));
    Optional<Way> way =
        tried(change, late, old.address()).filter(it -> it.group().operation().removesNodes());
    if (way.filter(it -> it.room().fails() && it.group().operation().kind() == Operation.Kind.ROLL)
        .isEmpty()) {
      return way;
    }
    return platform.lessSurge(cluster, old).stream()
        .flatMap(
            slower ->
                tried(change, DrainSteps.concat(late, slower.edits()), old.address()).stream())
        .filter(it -> !it.room().fails())
        .findFirst()
        .or(() -> way);
  }

  private Optional<Way> blueGreen(List<Edit> catchUp) {
    List<Edit> edits = new ArrayList<>();
    Map<GroupId, List<Edit>> holds = new HashMap<>();
    ResourceAddress fresh;
    ResourceAddress unit = unit(old.address());
    if (move.successor().isPresent()) {
      fresh = move.successor().get().address();
      holds.put(GroupId.of(move.successor().get()), List.of());
      platform.placement().forEach(path -> inherited(fresh, path).ifPresent(edits::add));
      unit = unit(fresh);
    } else {
      List<Edit> named = platform.asSibling(move, old.address());
      if (named.isEmpty() || cluster.address().equals(Optional.of(old.address())) || isAhead()) {
        return Optional.empty();
      }
      Optional<String> key =
          named
              .get(0)
              .value()
              .text()
              .filter(
                  name ->
                      unit(old.address()).key().equals(old.before().flatMap(NodeShape::name))
                          && name.matches("[\\w-]+"));
      ResourceAddress from = unit;
      ResourceAddress to = Move.beside(from, plan, key);
      fresh = old.address().rebased(from, to);
      edits.add(Edit.of(Edit.Kind.COPY, from, to));
      catchUp.forEach(it -> edits.add(it.rebased(from, to)));
      platform.asSibling(move, fresh).forEach(it -> edits.add(it.rebased(from, to)));
      unit = to;
    }
    Set<ResourceAddress> acting = new HashSet<>(List.of(unit));
    edits.stream().filter(it -> it.kind() == Edit.Kind.SET).forEach(it -> acting.add(it.address()));
    Apply change = new Apply(holds, edits, acting);
    return tried(change, List.of(), fresh).map(way -> elsewhere(way).orElse(way));
  }

  /** The same new group without the subnets that are too full for it, if its pods can follow. */
  private Optional<Way> elsewhere(Way way) {
    List<String> all = way.group().after().map(NodeShape::subnets).orElse(List.of());
    List<Value> roomy =
        all.stream()
            .filter(it -> !way.room().crowded.contains(it))
            .<Value>map(it -> new Value.Text(it, false))
            .toList();
    if (roomy.isEmpty()
        || roomy.size() == all.size()
        || all.stream().anyMatch(it -> plan.at(new ResourceAddress(it)).isPresent())) {
      return Optional.empty();
    }
    ResourceAddress fresh = way.group().address();
    return platform
        .subnetsAttribute(way.group())
        .map(path -> Edit.of(Edit.Kind.SET, fresh, path, new Value.Items(roomy)))
        .flatMap(edit -> tried(way.change().plus(List.of(edit)), List.of(), fresh))
        .filter(it -> !it.room().fails() && stranded(it) <= stranded(way));
  }

  /** No group can pass its control plane, old or new. */
  private boolean isAhead() {
    return old.versionAfter()
        .flatMap(own -> cluster.controlPlane().after().filter(own::isAbove))
        .isPresent();
  }

  private long stranded(Way way) {
    return Forecast.of(
            out.input, cluster, List.of(way.group(), Forecast.drained(old)), new PdbEdits())
        .findings()
        .stream()
        .filter(it -> it.severity() == Severity.BLOCKER)
        .count();
  }

  /** A new block may have forgotten what the old one had. */
  private Optional<Edit> inherited(ResourceAddress successor, String path) {
    Value had = resource(old).before().path(path);
    Value planned = plan.at(successor).orElseThrow().after().path(path);
    boolean omitted =
        planned.isUnknown() && plan.configuration().expression(successor, path).isUnset();
    Value has = omitted ? Value.ABSENT : planned;
    Map<String, Value> both = new TreeMap<>(had.fields());
    both.putAll(has.fields());
    boolean lacks =
        has.isUnset() ? !had.isUnset() : both.size() > has.fields().size() && !has.hasUnknown();
    return lacks
        ? Optional.of(
            Edit.of(Edit.Kind.SET, successor, path, has.isUnset() ? had : new Value.Fields(both)))
        : Optional.empty();
  }

  private Optional<Way> tried(Apply change, List<Edit> earlier, ResourceAddress address) {
    Outlook outlook = out.stages.trial(change, earlier);
    boolean stopped =
        StepWriter.alarms(outlook, change).stream()
            .anyMatch(it -> it.severity() == Severity.BLOCKER && it.workloads().isEmpty());
    return outlook
        .groups()
        .filter(
            it ->
                it.address().equals(address)
                    && (!address.equals(old.address()) || it.name().equals(old.name())))
        .findFirst()
        .map(
            group ->
                new Way(
                    change, earlier, group, new RoomCheck(outlook.analysis().model()), stopped));
  }

  private void changeInPlace(Way way, Optional<KubeVersion> version) {
    List<Edit> own =
        way.earlier().stream()
            .filter(it -> resource(old).after().path(it.path()).differsFrom(it.value()))
            .toList();
    if (!own.isEmpty() || (!way.earlier().isEmpty() && !out.stages.hasBegun())) {
      String title = "Set how " + quoted() + " rolls";
      String text =
          "The roll needs "
              + Phrases.list(way.earlier().stream().map(Edit::path).distinct().toList())
              + " to be in force when it starts.";
      out.add(
          title,
          out.apply(title, text, cluster, new Apply(Map.of(), own, Set.of()), false),
          Passage.of("The apply succeeds, and no node is replaced."),
          Passage.of("Revert the patch and apply."),
          List.of(old.address()));
    }
    out.stages.settle(way.earlier());
    String title =
        version
            .map(it -> "Nodes of " + quoted() + " to " + it)
            .orElse("Change " + quoted() + " in place");
    Operation operation = way.group().operation();
    String text =
        operation.removesNodes()
            ? "%s %s replaces %s, %s at a time."
                .formatted(
                    operation.verb(),
                    quoted(),
                    Phrases.count(old.nodeCount(), "node"),
                    operation.nodesAtOnce(old.nodeCount()))
            : "Apply the change to " + quoted() + ".";
    Passage action =
        out.apply(title, text, cluster, way.change(), false)
            .then(platform.finishRoll(move, way.group()));
    List<String> checks = new ArrayList<>();
    platform
        .nodes(cluster, old)
        .filter(any -> operation.kind() != Operation.Kind.REPLACE)
        .ifPresent(nodes -> checks.add(nodes.list()));
    checks.add(DrainSteps.UNHEALTHY_PODS);
    out.add(
        title,
        action,
        Passage.of(
            "Its nodes are new and Ready"
                + version.map(it -> " on " + it).orElse("")
                + ", and no more pods are unhealthy than at the start.",
            checks),
        Passage.of(
            "None: the old nodes are gone. If the change stops halfway, clear the cause and apply again."),
        List.of(old.address()));
  }

  /** The pods move out to a stand-in and back, under their PDBs both times. */
  private void rebuildEmpty(Way standIn, Way rebuild) {
    NodeGroup interim = standIn.group();
    add(standIn, "It takes the pods while " + quoted() + ", which cannot be deleted, is rebuilt.");
    String title = "Rebuild " + quoted();
    out.add(
        title,
        out.apply(title, "It has no pods to lose now.", cluster, rebuild.change(), true),
        Passage.of(
            "Its new nodes are Ready.",
            platform.nodes(cluster, rebuild.group()).map(NodeSet::awaitReady).stream().toList()),
        Passage.of("Revert the patch and apply. The pods stay where they are."),
        List.of(old.address()));
    NodeGroup running =
        NodeGroup.of(
                interim.address(),
                interim.name(),
                interim.after(),
                interim.after(),
                new Operation.Untouched(),
                List.of())
            .selectedBy(interim.nameLabel().orElseThrow());
    NodeSet nodes = platform.nodes(cluster, running).orElseThrow();
    out.add(
        "Drain " + Phrases.quoted(interim.name()),
        Passage.of(
            "The pods move back, as they came.",
            DrainSteps.concat(
                platform.autoscaling(cluster, running, false), List.of(nodes.drain(false)))),
        Passage.of("Every workload is ready again.", DrainSteps.UNHEALTHY_PODS),
        Passage.of(
            "Uncordon its nodes.",
            DrainSteps.concat(nodes.uncordon(), platform.autoscaling(cluster, running, true))),
        List.of());
    DrainSteps.delete(
        out,
        cluster,
        List.of(running),
        new Apply(Map.of(), List.of(Edit.remove(interim.address())), Set.of(interim.address())));
  }

  private void goBlueGreen(Way way) {
    String migration =
        cluster
            .controlPlane()
            .after()
            .flatMap(it -> old.pin().flatMap(pin -> pin.insteadOf(it)))
            .map(it -> " " + it + ".")
            .orElse("");
    add(way, "The new group takes the change, and " + quoted() + " stays as it is." + migration);
    List<Edit> removal =
        old.operation().kind() == Operation.Kind.REMOVE
            ? List.of()
            : List.of(Edit.remove(unit(old.address())));
    DrainSteps.delete(
        out,
        cluster,
        List.of(old),
        new Apply(Map.of(id, List.of()), removal, Set.of(unit(old.address()))));
  }

  /** Adds a group, and empties the old one into it. */
  private void add(Way way, String text) {
    NodeGroup fresh = way.group();
    Optional<NodeSet> nodes = platform.nodes(cluster, fresh);
    String title = "Add " + Phrases.quoted(fresh.name()) + " beside " + quoted();
    Passage action = out.apply(title, text, cluster, way.change(), false);
    out.add(
        title,
        action,
        Passage.of(
            "It has "
                + Phrases.count(fresh.after().map(it -> it.size().desired()).orElse(0), "node")
                + " Ready.",
            nodes.map(it -> List.of(it.awaitReady(), it.list())).orElse(List.of())),
        Passage.of(
            "Drain any pods that have landed there, then revert the patch and apply.",
            nodes.map(it -> it.drain(false)).stream().toList()),
        List.of(old.address(), fresh.address()));
    DrainSteps.empty(out, platform, move, Optional.of(fresh));
  }

  private Set<ResourceAddress> acting(List<Edit> edits) {
    return Stream.of(
            Stream.of(unit(old.address())),
            old.related().stream().filter(it -> !cluster.address().equals(Optional.of(it))),
            edits.stream().map(Edit::address))
        .flatMap(it -> it)
        .collect(Collectors.toSet());
  }

  private ResourceAddress unit(ResourceAddress group) {
    return Move.unitOf(out.input.analysis().model(), group);
  }

  private Resource resource(NodeGroup group) {
    return plan.at(group.address()).orElseThrow();
  }

  private String quoted() {
    return Phrases.quoted(old.name());
  }
}
