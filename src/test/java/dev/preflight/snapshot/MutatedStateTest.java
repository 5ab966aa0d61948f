package dev.preflight.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.io.InputException;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterState;
import dev.preflight.terraform.plan.Secrets;
import dev.preflight.testing.Listings;
import dev.preflight.testing.Preflight;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A field that is missing, null or of another type gives a report or a refusal, never a fault. */
class MutatedStateTest {
  private static final JsonMapper JSON = new JsonMapper();
  private static final String PLAN = "fixtures/demo/plan.json";
  private static final Path LISTING = Path.of("fixtures/demo/state/cluster.json");
  private static final List<String> REPLACEMENTS =
      List.of(
          "null",
          "\"\"",
          "\"x\"",
          "0",
          "-1",
          "2147483647",
          "1e40",
          "true",
          "[]",
          "[null]",
          "[{}]",
          "{}",
          "{\"x\": []}");

  @TempDir Path folder;

  private record Place(JsonNode parent, String name, String path) {
    JsonNode value() {
      return parent.isArray() ? parent.get(Integer.parseInt(name)) : parent.get(name);
    }

    void set(JsonNode value) {
      if (parent instanceof ArrayNode array) {
        array.set(Integer.parseInt(name), value);
      } else if (value.isMissingNode()) {
        ((ObjectNode) parent).remove(name);
      } else {
        ((ObjectNode) parent).set(name, value);
      }
    }
  }

  private static List<Place> places(JsonNode node, String path) {
    List<Place> found = new ArrayList<>();
    Stream<String> names =
        node.isArray()
            ? IntStream.range(0, node.size()).mapToObj(Integer::toString)
            : node.propertyNames().stream();
    for (String name : names.toList()) {
      Place place = new Place(node, name, path + "/" + name);
      found.add(place);
      found.addAll(places(place.value(), place.path));
    }
    return found;
  }

  private Path save(JsonNode state) {
    Path file = folder.resolve("state.json");
    JSON.writeValue(file, state);
    return file;
  }

  private void checkMutationsOf(JsonNode original, int seed, int runs) {
    Random random = new Random(seed);
    Set<Integer> statuses = new HashSet<>();
    for (int run = 0; run < runs; run++) {
      JsonNode state = original.deepCopy();
      List<Place> places = places(state, "");
      Place place = places.get(random.nextInt(places.size()));
      int choice = random.nextInt(REPLACEMENTS.size() + 3);
      JsonNode value =
          choice < REPLACEMENTS.size()
              ? JSON.readTree(REPLACEMENTS.get(choice))
              : JSON.missingNode();
      place.set(value.isMissingNode() && place.parent.isArray() ? JSON.nullNode() : value);
      Preflight.Result result =
          Preflight.run(
              PLAN, "--state", save(state).toString(), "--format", "json", "--fail-on", "never");
      assertThat(result.status()).as("%s = %s%n%s", place.path, value, result.err()).isIn(0, 2);
      assertThat(result.out() + result.err()).doesNotContain("\tat ", "CANARY");
      statuses.add(result.status());
    }
    assertThat(statuses).containsExactlyInAnyOrder(0, 2);
  }

  @Test
  void aMutatedListingIsCheckedOrRefused() {
    checkMutationsOf(
        JSON.readTree(LISTING), Integer.getInteger("seed", 1), Integer.getInteger("runs", 60));
  }

  @Test
  void aMutatedSnapshotIsCheckedOrRefused() {
    Path snapshot = folder.resolve("snapshot.json");
    Snapshot.write(
        StateFiles.read(List.of(LISTING, LISTING.resolveSibling("subnets.json"))),
        Secrets.NONE,
        snapshot);
    checkMutationsOf(
        JSON.readTree(snapshot), Integer.getInteger("seed", 2), Integer.getInteger("runs", 30));
  }

  @Test
  void aFieldOfAnotherTypeNeverChangesWhatIsReadUnnoticed() {
    for (JsonNode object : Listings.everyKind().get("items")) {
      List<ClusterState> original = ClusterFacts.states(StateFiles.read(List.of(save(object))));
      for (Place place : places(object, "")) {
        JsonNode kept = place.value();
        place.set(JSON.readTree(kept.isArray() ? "{\"x\": 1}" : "[1]"));
        try {
          assertThat(ClusterFacts.states(StateFiles.read(List.of(save(object)))))
              .as("%s %s", object.get("kind"), place.path)
              .isEqualTo(original);
        } catch (InputException refusal) {
          assertThat(refusal).hasMessageContaining("state.json").hasMessageNotContaining("CANARY");
        }
        place.set(kept);
      }
    }
  }
}
