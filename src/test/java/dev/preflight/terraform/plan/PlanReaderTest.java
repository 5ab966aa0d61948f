package dev.preflight.terraform.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.preflight.io.InputException;
import dev.preflight.io.json.Value;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanReaderTest {

  @ParameterizedTest
  @CsvSource({"UTF-8,false", "UTF-8,true", "UTF-16LE,true", "UTF-16BE,true"})
  void readsAPlanAsAnyShellSavesIt(Charset charset, boolean byteOrderMark) {
    String text = (byteOrderMark ? "\uFEFF" : "") + Plans.withChange(Plans.UPDATE) + "\n";

    Plan plan = Plans.read(text.replace("\n", "\r\n").getBytes(charset));

    assertThat(plan.resources().get(0).describeChange("name")).isEqualTo("name größe → 名前");
  }

  @Test
  void keepsTheOrderAndTheSecretsOfThousandsOfChanges() {
    List<String> addresses = IntStream.range(0, 2200).mapToObj(n -> "pool.a[" + n + "]").toList();

    Plan plan = Plans.read(Plans.json(creating(addresses)));

    assertThat(plan.resources()).extracting(it -> it.address().text()).isEqualTo(addresses);
    assertThat(plan.secrets().mask("key-of-pool.a[0] key-of-pool.a[2199]"))
        .isEqualTo("(sensitive) (sensitive)");
  }

  @Test
  void refusesThousandsOfChangesForOneThatIsDamaged() {
    List<String> addresses =
        IntStream.range(0, 2200).mapToObj(n -> n == 7 ? "" : "pool.a[" + n + "]").toList();

    assertThatThrownBy(() -> Plans.read(Plans.json(creating(addresses))))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("without a resource address");
  }

  private static String creating(List<String> addresses) {
    return addresses.stream()
        .map(
            it ->
                """
                {'address': '%s', 'change': {'actions': ['create'],
                 'after': {'key': 'key-of-%s'}, 'after_sensitive': {'key': true}}}
                """
                    .formatted(it, it))
        .collect(Collectors.joining(",", "'resource_changes': [", "]"));
  }

  @Test
  void tellsUnknownFromAbsent() {
    Value after =
        only("{'actions': ['create'], 'after': {'a': null, 'ids': ['x', null], 'b': [{}]},"
                + " 'after_unknown': {'a': false, 'id': true, 'ids': [false, true],"
                + " 'b': [{'c': true}]}}")
            .after();

    assertThat(after.get("a")).isEqualTo(Value.ABSENT);
    assertThat(after.get("id")).isEqualTo(Value.UNKNOWN);
    assertThat(after.path("b.c.d")).isEqualTo(Value.UNKNOWN);
    assertThat(after.get("ids").shown()).isEqualTo("[x, (known after apply)]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "delete","create" | DELETE_THEN_CREATE | true
          "create","delete" | CREATE_THEN_DELETE | true
          "forget"          | FORGET             | false
          "forget","create" | CREATE_AND_FORGET  | false
          """)
  void readsActions(String verbs, Action expected, boolean destroys) {
    Action action = only("{'actions': [" + verbs + "], 'before': {}, 'after': {}}").action();

    assertThat(action).isEqualTo(expected);
    assertThat(action.destroys()).isEqualTo(destroys);
  }

  @Test
  void takesAMissingTypeAndModeFromTheAddress() {
    Plan plan =
        Plans.read(
            Plans.json(
                """
                'resource_changes': [
                  {'address': 'module.m.pool.a[0]', 'type': 7, 'change': %s},
                  {'address': 'data.image.b', 'change': {'actions': ['novel']}},
                  {'address': 'ephemeral.key.c', 'mode': 'ephemeral', 'change': {'actions': ['open']}}]
                """
                    .formatted(Plans.UPDATE)));

    assertThat(plan.resources()).hasSize(2);
    assertThat(plan.ofType("pool", "data.image"))
        .extracting(Resource::action)
        .containsExactly(Action.UPDATE, Action.READ);
  }

  @Test
  void addsWhatOnlyThePriorStateHasInEitherOrderOfSections() {
    String changes = "'resource_changes': [" + Plans.entry(Plans.UPDATE) + "]";
    String prior =
        """
        'prior_state': {'values': {'root_module': {
          'resources': [{'address': 'pool.a', 'values': {}}],
          'child_modules': [{'resources': [{'address': 'module.m.pool.b', 'values': {}}]}]}}}
        """;

    for (String sections : List.of(changes + "," + prior, prior + "," + changes)) {
      assertThat(Plans.read(Plans.json(sections)).ofType("pool"))
          .extracting(Resource::action)
          .containsExactly(Action.UPDATE, Action.UNPLANNED);
    }
  }

  @Test
  void sharesWhatAChangeLeavesAsItIs() {
    Resource pool =
        only(
            "{'actions': ['update'], 'before': {'tags': {'a': ['b']}, 'n': {'Aa': 1}},"
                + " 'after': {'tags': {'a': ['b']}, 'n': {'BB': 1}}}");

    assertThat(pool.after().get("tags")).isSameAs(pool.before().get("tags"));
    // "Aa" and "BB" have one hash code.
    assertThat(pool.before().changedFields(pool.after())).containsExactly("n");
  }

  private static Resource only(String change) {
    return Plans.read(Plans.withChange(change)).resources().get(0);
  }
}
