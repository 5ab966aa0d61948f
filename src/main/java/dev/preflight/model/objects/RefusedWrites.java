package dev.preflight.model.objects;

import dev.preflight.fact.Fact;
import dev.preflight.io.Bundled;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Quantity;
import dev.preflight.kube.Volume;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Writes to Kubernetes objects that Terraform plans and the API server, or Helm, turns down. */
public final class RefusedWrites {
  public static final String CLAIM_SIZE = "spec.resources.requests.storage";

  private static final List<List<String>> IMMUTABLE = Bundled.table("kubernetes-immutable.tsv");

  private RefusedWrites() {}

  /** The provider's typed resources plan a replacement for such a field by themselves. */
  public static Optional<String> immutableField(PlannedObject object) {
    if (object.action() != Action.UPDATE
        || object.attribute().isEmpty()
        || object.resource().after().get("force_update").isTrue()) {
      return Optional.empty();
    }
    if (object.id().type().matches("ConfigMap|Secret")
        && object.before().get("immutable").isTrue()) {
      return Stream.of("data", "binaryData", "stringData", "immutable")
          .filter(field -> object.changes(field) && !object.after().get(field).hasUnknown())
          .findFirst();
    }
    return IMMUTABLE.stream()
        .filter(row -> List.of(row.get(0).split(" ")).contains(object.id().type()))
        .flatMap(row -> Stream.of(row.get(1).split(" ")))
        .filter(
            field ->
                object.changes(field)
                    && isSet(object.before(), field)
                    && isSet(object.after(), field))
        .findFirst();
  }

  /** A side that leaves a field out may mean the default that the other spells out. */
  private static boolean isSet(Value manifest, String field) {
    return !manifest.path(field).isUnset() && !manifest.path(field).hasUnknown();
  }

  /** A claim may ask for less only to take back an expansion that has not happened. */
  public static boolean shrinksClaim(PlannedObject object, Fact<ClusterState> state) {
    if (object.action() != Action.UPDATE || !object.id().type().equals("PersistentVolumeClaim")) {
      return false;
    }
    long before = bytes(object.before().path(CLAIM_SIZE).text()).orElse(0);
    long after = bytes(object.after().path(CLAIM_SIZE).text()).orElse(before);
    return after < before
        && after <= bytes(state.known().flatMap(it -> capacity(object.id(), it))).orElse(before);
  }

  private static OptionalLong bytes(Optional<String> quantity) {
    return Quantity.units(quantity.orElse(""));
  }

  private static Optional<String> capacity(ObjectId claim, ClusterState state) {
    List<String> bound =
        state.volumeClaims().known().orElse(List.of()).stream()
            .filter(
                it -> it.namespace().equals(claim.namespace()) && it.name().equals(claim.name()))
            .flatMap(it -> it.volumeName().stream())
            .toList();
    return state.volumes().known().orElse(List.of()).stream()
        .filter(volume -> bound.contains(volume.name()))
        .flatMap(volume -> volume.storage().stream())
        .map(Volume.Storage::capacity)
        .findFirst();
  }

  /** The objects and releases that are to be created, and that the cluster has already. */
  public static Map<ResourceAddress, ObjectId> takenNames(ObjectSet set, ClusterState state) {
    // What goes first may free the name, and what a release takes along is not always shown.
    if (set.releases().stream().anyMatch(it -> it.action().destroys())) {
      return Map.of();
    }
    Map<ResourceAddress, ObjectId> taken = new LinkedHashMap<>();
    for (PlannedObject object : set.objects()) {
      // kubectl_manifest adopts what it finds.
      if (object.action() == Action.CREATE
          && object.resource().type().startsWith("kubernetes_")
          && object.id().isIn(state)) {
        taken.put(object.address(), object.id());
      }
    }
    for (Resource release : set.releases()) {
      ObjectId id = ObjectSet.releaseOf(release.after());
      if (release.action() == Action.CREATE
          && Stream.of("upgrade_install", "replace")
              .noneMatch(it -> release.after().get(it).isTrue())
          && set.ownedBy(id).known().stream().flatMap(List::stream).anyMatch(it -> !it.kept())) {
        taken.put(release.address(), id);
      }
    }
    set.objects().stream()
        .filter(it -> it.action().destroys())
        .map(PlannedObject::id)
        .forEach(
            going ->
                taken
                    .values()
                    .removeIf(
                        id ->
                            going.equals(id)
                                || going.equals(new ObjectId("Namespace", "", id.namespace()))));
    return taken;
  }
}
