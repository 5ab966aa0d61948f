package dev.preflight.model.objects;

import dev.preflight.fact.Fact;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.ListedObject;
import dev.preflight.kube.Namespace;
import dev.preflight.kube.PriorityClass;
import dev.preflight.kube.Volume;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Phrases;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Names a Kubernetes object within its cluster.
 *
 * @param type as {@link ListedObject#typeOf} spells it
 * @param namespace empty for a kind that has none
 */
public record ObjectId(String type, String namespace, String name) {
  private static final Set<String> CLUSTER_WIDE =
      Set.of(
          "Namespace",
          "PersistentVolume",
          "CustomResourceDefinition",
          "NodePool",
          "ENIConfig",
          "APIService",
          "CSIDriver",
          "Node");

  static ObjectId of(Value manifest) {
    String kind = manifest.get("kind").text().orElse("");
    boolean clusterWide =
        CLUSTER_WIDE.contains(kind)
            // The Cluster of CloudNativePG or Cluster API is in a namespace.
            || (kind.startsWith("Cluster") && !kind.equals("Cluster"))
            || kind.endsWith("Class")
            || kind.endsWith("WebhookConfiguration");
    return new ObjectId(
        ListedObject.typeOf(manifest.get("apiVersion").text().orElse(""), kind),
        clusterWide ? "" : manifest.path("metadata.namespace").text().orElse("default"),
        manifest.path("metadata.name").text().orElse(""));
  }

  public static ObjectId of(ListedObject listed) {
    return new ObjectId(listed.type(), listed.namespace(), listed.name());
  }

  public static ObjectId of(WorkloadId workload) {
    return new ObjectId(workload.kind(), workload.namespace(), workload.name());
  }

  public WorkloadId asWorkload() {
    return new WorkloadId(namespace, type, name);
  }

  /** Whether the cluster is seen to have it. Kinds that were not read show nothing. */
  public boolean isIn(ClusterState state) {
    Stream<String> keys =
        switch (type) {
          case "Namespace" -> keys(state.namespaces(), Namespace::name);
          case "PriorityClass" -> keys(state.priorityClasses(), PriorityClass::name);
          case "PersistentVolume" -> keys(state.volumes(), Volume::name);
          case "PersistentVolumeClaim" ->
              keys(state.volumeClaims(), it -> it.namespace() + "/" + it.name());
          case "PodDisruptionBudget" ->
              keys(state.budgets(), it -> it.namespace() + "/" + it.name());
          case "Service" -> keys(state.services(), it -> it.namespace() + "/" + it.name());
          case "ServiceAccount" ->
              keys(state.serviceAccounts(), it -> it.namespace() + "/" + it.name());
          default ->
              Stream.concat(
                      state.controllers().known().stream().map(it -> of(it.id())),
                      state.get(Kind.OWNERSHIP).known().stream()
                          .flatMap(List::stream)
                          .map(ObjectId::of))
                  .filter(it -> it.type.equals(type))
                  .map(ObjectId::key);
        };
    return keys.anyMatch(key()::equals);
  }

  private static <T> Stream<String> keys(Fact<List<T>> objects, Function<T, String> key) {
    return objects.known().stream().flatMap(List::stream).map(key);
  }

  /** {@code namespace/name}, or the name alone. */
  public String key() {
    return namespace.isEmpty() ? name : namespace + "/" + name;
  }

  @Override
  public String toString() {
    return type + " " + Phrases.quoted(key());
  }
}
