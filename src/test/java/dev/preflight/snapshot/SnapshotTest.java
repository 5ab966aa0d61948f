package dev.preflight.snapshot;

import static dev.preflight.testing.Listings.known;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.preflight.azure.AzureTopic;
import dev.preflight.fact.Facts;
import dev.preflight.io.InputException;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Pod;
import dev.preflight.terraform.plan.Secrets;
import dev.preflight.testing.Listings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.output.BrokenOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class SnapshotTest {
  private static final JsonMapper SORTING =
      JsonMapper.builder().enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED).build();

  @TempDir Path folder;

  private Path saved(Facts facts) {
    Path file = folder.resolve("snapshot.json");
    Snapshot.write(facts, Secrets.NONE, file);
    return file;
  }

  private Facts readEdited(Consumer<ObjectNode> edit) throws ReflectiveOperationException {
    Path file = saved(SampleFacts.everything());
    ObjectNode snapshot = (ObjectNode) SORTING.readTree(file);
    edit.accept(snapshot);
    SORTING.writeValue(file, snapshot);
    return StateFiles.read(List.of(file));
  }

  private static ObjectNode cluster(ObjectNode snapshot) {
    return snapshot.withObject("/state/clusters/0");
  }

  @Test
  void everyFactComesBackAndNoSecretIsStored() throws Exception {
    Facts facts = SampleFacts.everything();
    Path file = saved(facts);
    JsonNode written = SORTING.readTree(file);
    Facts replayed = StateFiles.read(List.of(file));

    assertThat(written.toString()).doesNotContain("CANARY");
    assertThat(ClusterFacts.states(replayed)).isEqualTo(ClusterFacts.states(facts));
    assertThat(replayed.failures()).map(Object::toString).containsExactly("denied", "unreachable");
    AzureTopic.AZURE
        .topics()
        .forEach(topic -> assertThat((Object) replayed.table(topic)).isEqualTo(facts.table(topic)));
    assertThat(SORTING.readTree(saved(replayed)).at("/state/aws"))
        .isNotEmpty()
        .isEqualTo(written.at("/state/aws"));
  }

  /**
   * Users keep snapshots, so this file is never rewritten: a failure here means a broken promise.
   */
  @Test
  void aStoredSnapshotOfFormatOneStillOpensWithEveryValue() {
    Path frozen = Path.of("fixtures/state/snapshot-v1.json");
    ObjectNode stored = (ObjectNode) SORTING.readTree(frozen);
    // These two only word a message, and a replay has its own.
    stored.withObject("/state").remove("whyNoCluster");
    stored.withObject("/state/azure").remove("whyUnread");
    stored.remove("formatVersion");
    assertHolds(SORTING.readTree(saved(StateFiles.read(List.of(frozen)))), stored, "");
  }

  private static void assertHolds(JsonNode today, JsonNode stored, String place) {
    if (stored.isObject()) {
      stored.forEachEntry(
          (name, value) -> assertHolds(today.path(name), value, place + "/" + name));
    } else if (stored.isArray()) {
      assertThat(today).as(place).hasSameSizeAs(stored);
      IntStream.range(0, stored.size())
          .forEach(i -> assertHolds(today.get(i), stored.get(i), place + "/" + i));
    } else {
      assertThat((Object) today).as(place).isEqualTo(stored);
    }
  }

  @Test
  void equalSpecsAreStoredOnceAndSharedAgain() throws IOException {
    ClusterState state = Listings.stateOf(Listings.pod("a", "", ""), Listings.pod("b", "", ""));
    Path file = saved(ClusterFacts.with(Facts.none(""), List.of(state)));
    List<Pod> pods = known(Listings.stateOf(file).pods());
    assertThat(SORTING.readTree(file).get("podSpecs")).hasSize(1);
    assertThat(pods.get(0).spec()).isSameAs(pods.get(1).spec());
  }

  @Test
  void aFactThatAnOlderReleaseDidNotStoreIsUnavailable() throws Exception {
    ClusterState state =
        ClusterFacts.states(readEdited(snapshot -> cluster(snapshot).remove("budgets"))).get(0);
    assertThat(state.budgets().whyUnavailable().orElseThrow()).contains("take a new one");
    assertThat(known(state.pods())).hasSize(2);
  }

  @Test
  void fieldsThatANewerReleaseAddedAreSkipped() throws Exception {
    Facts facts =
        readEdited(
            snapshot ->
                Stream.of(snapshot, cluster(snapshot))
                    .forEach(object -> object.putObject("later").put("x", 1)));
    assertThat(ClusterFacts.states(facts)).isEqualTo(ClusterFacts.states(SampleFacts.everything()));
  }

  @Test
  void aCopyWithOtherObjectsHasItsOwnIndexAndNeverFillsAGap() throws IOException {
    ClusterState state = Listings.stateOf(Listings.pod("a", "", "nodeName: n"));
    ClusterState copy = state.with(Kind.PODS, pods -> List.of()).with(Kind.PDBS, none -> List.of());

    assertThat(known(state.index()).podsOn("n")).hasSize(1);
    assertThat(known(state.index())).isSameAs(known(state.index()));
    assertThat(known(copy.index()).podsOn("n")).isEmpty();
    assertThat(copy.budgets().whyUnavailable()).isPresent();
    assertThat(Listings.stateOf(Listings.node("n", "1")).index().whyUnavailable()).isPresent();
  }

  @Test
  void aNewerFormatIsRefused() {
    assertThatThrownBy(() -> readEdited(snapshot -> snapshot.put("formatVersion", 2)))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("format 2", "upgrade preflight");
  }

  @Test
  void damageIsRefusedWithItsPlace() {
    assertThatThrownBy(
            () ->
                readEdited(
                    snapshot -> cluster(snapshot).withObject("/pods/value/1").put("spec", 99)))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("damaged snapshot", "state.clusters[0].pods[1].spec");
  }

  @Test
  void aCutOffSnapshotIsRefused() throws Exception {
    Path file = saved(SampleFacts.everything());
    String whole = Files.readString(file).strip();
    for (int length : List.of(20, whole.length() / 8, whole.length() / 2, whole.length() - 1)) {
      Files.writeString(file, whole.substring(0, length));
      assertThatThrownBy(() -> StateFiles.read(List.of(file)))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("cut off");
    }
  }

  @Test
  void aFullDiskIsAnIoErrorForTheCallerToName() throws Exception {
    Facts facts = SampleFacts.everything();
    Throwable noSpace = new IOException("No space left on device");
    OutputStream full = new BrokenOutputStream(noSpace);
    assertThatThrownBy(() -> Snapshot.write(facts, Secrets.NONE, full))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("No space");
  }
}
