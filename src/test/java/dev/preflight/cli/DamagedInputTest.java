package dev.preflight.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.testing.Case;
import dev.preflight.testing.Preflight;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/**
 * Runs the whole program on damaged copies of every fixture. For a longer search, set the system
 * properties {@code mutation.rounds}, {@code mutation.seed} or {@code mutation.cases} (a folder).
 */
class DamagedInputTest {
  private static final int ROUNDS = Integer.getInteger("mutation.rounds", 3);
  private static final long SEED = Long.getLong("mutation.seed", 7);
  private static final List<String> FORMATS =
      List.of("text", "json", "markdown", "html", "sarif", "junit", "github");
  private static final List<String> ENVELOPE =
      List.of("/address", "/mode", "/type", "/change", "/change/actions", "/change/actions/0");

  @TempDir Path scratch;

  static List<Path> fixtures() throws IOException {
    try (Stream<Path> files =
        Files.walk(Path.of(System.getProperty("mutation.cases", "fixtures")))) {
      return files
          .filter(file -> file.endsWith("plan.json"))
          .map(Path::getParent)
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("fixtures")
  void damagedValuesGiveAReportOrARefusal(Path fixture) throws IOException {
    SoftAssertions softly = new SoftAssertions();
    for (int round = 0; round < ROUNDS; round++) {
      Random random =
          new Random(SEED + fixture.getFileName().toString().hashCode() * 1000L + round);
      Mutator mutator = new Mutator(random);
      JsonNode plan = read(fixture.resolve("plan.json"));
      for (JsonNode entry : plan.path("resource_changes")) {
        for (int hits = random.nextInt(5); hits > 0; hits--) {
          mutator.damageValues(entry.path("change"));
        }
      }
      Stream.of("prior_state", "configuration", "variables")
          .forEach(section -> mutator.damageAnywhere(plan.path(section)));
      List<Path> states = round % 3 == 2 ? damaged(states(fixture), mutator) : states(fixture);

      Preflight.Result result = run(fixture, plan, states, mutator.oneOf(FORMATS));

      softly.assertThat(result.status()).as("round %d: %s", round, result.err()).isBetween(0, 2);
    }
    softly.assertAll();
  }

  @ParameterizedTest
  @MethodSource("fixtures")
  void aChangeThatCannotBeReadDoesNotVanish(Path fixture) throws IOException {
    Mutator mutator = new Mutator(new Random(SEED + fixture.getFileName().toString().hashCode()));
    JsonNode plan = read(fixture.resolve("plan.json"));
    String verdict = verdict(run(fixture, plan, List.of(), "json"));
    JsonPointer field = JsonPointer.compile(mutator.oneOf(ENVELOPE));
    changed(plan).forEach(entry -> mutator.damage(entry, field));

    Preflight.Result result = run(fixture, plan, List.of(), "json");

    if (result.status() != ExitStatus.BAD_INPUT) {
      assertThat(verdict(result)).as("with %s damaged", field).isEqualTo(verdict);
    }
  }

  @ParameterizedTest
  @MethodSource("fixtures")
  void anAlarmIsNotClearedByMakingItsCauseUnknown(Path fixture) throws IOException {
    JsonNode plan = read(fixture.resolve("plan.json"));
    Preflight.Result sound = run(fixture, plan, List.of(), "json");
    for (JsonNode entry : changed(plan)) {
      JsonNode change = entry.path("change");
      for (JsonPointer place : Mutator.places(change.path("after"), JsonPointer.empty())) {
        JsonNode planned = change.path("after").at(place);
        JsonNode present = change.path("before").at(place);
        if (planned.isValueNode() && present.isValueNode() && !planned.equals(present)) {
          Mutator.makeUnknown(change, place);
        }
      }
    }

    Preflight.Result result = run(fixture, plan, List.of(), "json");

    assertThat(result.status()).as(result.err()).isBetween(0, 1);
    if (verdict(result).equals("pass") && !verdict(sound).equals("pass")) {
      assertThat(rules(result, "notChecked")).containsAnyElementsOf(rules(sound, "findings"));
    }
  }

  private static List<JsonNode> changed(JsonNode plan) {
    return plan.path("resource_changes")
        .valueStream()
        .filter(entry -> entry.path("mode").asString().equals("managed"))
        .filter(entry -> !entry.at("/change/actions/0").asString().equals("no-op"))
        .toList();
  }

  private List<Path> damaged(List<Path> states, Mutator mutator) throws IOException {
    List<Path> copies = new ArrayList<>();
    for (Path state : states) {
      JsonNode document = read(state);
      if (document.has("items")) {
        document.path("items").forEach(mutator::damageAnywhere);
      } else {
        mutator.damageAnywhere(document);
      }
      copies.add(Files.writeString(scratch.resolve(state.getFileName()), document.toString()));
    }
    return copies;
  }

  private static List<Path> states(Path fixture) {
    String[] names = fixture.resolve("state").toFile().list();
    return Stream.of(names == null ? new String[0] : names)
        .sorted()
        .map(fixture.resolve("state")::resolve)
        .toList();
  }

  private static Preflight.Result run(
      Path fixture, JsonNode plan, List<Path> states, String format) {
    List<String> arguments = new ArrayList<>(List.of("-", "--offline", "--format=" + format));
    Path code = fixture.resolve("tf");
    arguments.add("--source=" + (Files.isDirectory(code) ? code : fixture));
    states.forEach(state -> arguments.add("--state=" + state));
    return Preflight.run(plan.toString().getBytes(UTF_8), arguments.toArray(String[]::new));
  }

  private static String verdict(Preflight.Result result) {
    return Case.json(result.out()).path("verdict").asString();
  }

  private static List<String> rules(Preflight.Result result, String list) {
    return Case.json(result.out()).path(list).findValuesAsString("rule");
  }

  private static JsonNode read(Path file) throws IOException {
    return Case.json(Files.readString(file));
  }
}
