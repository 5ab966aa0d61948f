package dev.preflight.model.objects;

import dev.preflight.io.json.Value;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A Kubernetes object that the plan manages, as a manifest on each side of the apply.
 *
 * @param before absent for a new object
 * @param after absent for one that is deleted
 * @param attribute the attribute that holds the manifest; empty for a typed resource
 * @param partial the resource manages only some fields, of an object that someone else made
 */
public record PlannedObject(
    Resource resource, Value before, Value after, String attribute, boolean partial) {

  private static final Map<String, Kind<Controller>> WORKLOADS =
      Stream.of(
              Kind.DEPLOYMENTS, Kind.STATEFUL_SETS, Kind.DAEMON_SETS, Kind.REPLICATION_CONTROLLERS)
          .collect(Collectors.toMap(kind -> kind.name, kind -> kind));

  /** The most pods that Kubernetes supports in a cluster. Each replica is simulated. */
  private static final int MOST_REPLICAS = 150_000;

  private Value either() {
    return after.get("kind").text().isPresent() ? after : before;
  }

  public String apiVersion() {
    return either().get("apiVersion").text().orElse("");
  }

  public boolean hasUnknownVersion() {
    return after.get("apiVersion").isUnknown();
  }

  public String kind() {
    return either().get("kind").text().orElse("");
  }

  /** What it is now, or for a new object what it will be. */
  public ObjectId id() {
    return ObjectId.of(before == Value.ABSENT ? after : before);
  }

  /** Another than {@link #id} where the apply renames or moves it. */
  public ObjectId idAfter() {
    return ObjectId.of(after);
  }

  /** What the apply does to it. A release that is updated may add some objects and drop others. */
  public Action action() {
    Action action = resource.action();
    if (!action.changes()) {
      return action;
    } else if (partial) {
      return Action.UPDATE;
    } else if (before == Value.ABSENT || after == Value.ABSENT) {
      return before == Value.ABSENT ? Action.CREATE : Action.DELETE;
    }
    return action == Action.UPDATE && !before.differsFrom(after) ? Action.NO_OP : action;
  }

  /** Whether Terraform still manages it after the apply. */
  public boolean stays() {
    return after != Value.ABSENT && resource.action() != Action.FORGET;
  }

  /** The object after the apply, as the cluster's own would be read; empty if it cannot be. */
  public <T> Optional<T> read(Kind<T> kind) {
    // No part of a PDB has a default that could stand in for an unknown one.
    return kind == Kind.PDBS && after.get("spec").hasUnknown()
        ? Optional.empty()
        : ObjectSet.read(kind, placed());
  }

  /** Whether it is the whole of a controller that keeps pods running. */
  public boolean isWorkload() {
    return !partial && WORKLOADS.containsKey(id().type());
  }

  /** The controller that it is after the apply. */
  public Optional<Controller> controller() {
    return Optional.ofNullable(WORKLOADS.get(id().type()))
        .filter(any -> !partial && stays())
        .flatMap(this::read)
        .map(it -> it.making(Math.min(it.replicas(), MOST_REPLICAS), it.template()));
  }

  /** The manifest after the apply, with the namespace that it lands in. */
  public Value placed() {
    return Manifests.inNamespace(after, new Value.Text(idAfter().namespace(), false));
  }

  public boolean changes(String path) {
    return before.path(path).differsFrom(after.path(path));
  }

  public boolean addsReplicas() {
    return after.path("spec.replicas").integer().orElse(0)
        > before.path("spec.replicas").integer().orElse(0);
  }

  public ResourceAddress address() {
    return resource.address();
  }

  public AttributeRef setting() {
    return AttributeRef.of(resource, attribute);
  }

  /** The line of a field, such as {@code spec.maxUnavailable}, as near as it can be told. */
  public AttributeRef setting(String path) {
    return switch (attribute) {
      case "" -> AttributeRef.of(resource, TypedManifest.attribute(path));
      case "manifest" -> AttributeRef.of(resource, "manifest." + path);
      default -> setting();
    };
  }
}
