package dev.preflight.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Creates the objects of a kubectl listing, with their status, in a cluster that runs no
 * controllers.
 */
public final class ListingLoader {
  /** Admission looks these up when a pod is created. */
  private static final List<String> FIRST = List.of("Namespace", "ServiceAccount", "PriorityClass");

  private static final int CONFLICT = 409;

  private ListingLoader() {}

  public static void load(RealCluster cluster, Path listing) throws IOException {
    List<JsonNode> objects =
        new JsonMapper()
            .readTree(listing)
            .get("items")
            .valueStream()
            .sorted(Comparator.comparing(ListingLoader::rank))
            .toList();
    for (JsonNode object : objects) {
      create(cluster, (ObjectNode) object);
    }
  }

  private static int rank(JsonNode object) {
    int place = FIRST.indexOf(object.path("kind").asString());
    return place < 0 ? FIRST.size() : place;
  }

  private static void create(RealCluster cluster, ObjectNode object) throws IOException {
    object.withObjectProperty("metadata").remove(List.of("uid", "resourceVersion"));
    RealCluster.Response created = cluster.send("POST", collectionOf(object), object.toString());
    if (created.status() == CONFLICT) {
      return;
    }
    assertThat(created.status()).as(created.body()).isEqualTo(201);
    String path = collectionOf(object) + "/" + object.at("/metadata/name").asString();
    if (object.has("status")) {
      cluster.call("PATCH", path + "/status", "{\"status\": " + object.get("status") + "}");
    }
    if (object.path("kind").asString().equals("Node")) {
      // Admission taints a new node as not ready, and no controller is there to lift that.
      cluster.call(
          "PATCH",
          path,
          "{\"spec\": {\"taints\": "
              + object.withObjectProperty("spec").withArrayProperty("taints")
              + "}}");
    }
  }

  private static String collectionOf(JsonNode object) {
    String version = object.path("apiVersion").asString();
    String kind = object.path("kind").asString().toLowerCase(Locale.ROOT);
    String namespace = object.at("/metadata/namespace").asString("");
    return (version.equals("v1") ? "/api/" : "/apis/")
        + version
        + (namespace.isEmpty() ? "" : "/namespaces/" + namespace)
        + "/"
        + kind
        + (kind.endsWith("s") ? "es" : "s");
  }
}
