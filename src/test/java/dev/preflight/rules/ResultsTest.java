package dev.preflight.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.catalogue.Catalogue;
import dev.preflight.testing.Case;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultsTest {
  private record Throwing(String id) implements Rule {
    @Override
    public List<Outcome> check(Scene scene) {
      throw new IllegalStateException("hunter2");
    }
  }

  @Test
  void aRuleThatThrowsIsAFaultAndTheOthersStillRun() {
    List<Rule> rules = new ArrayList<>(List.of(new Throwing("broken")));
    rules.addAll(Catalogue.rules());
    Results results = Results.of(rules, Case.of("demo").scene());
    assertThat(results.faults())
        .singleElement()
        .satisfies(
            fault ->
                assertThat(fault.error())
                    .contains("IllegalStateException")
                    .doesNotContain("hunter2"));
    assertThat(results.checked()).contains("pdb-missing").doesNotContain("broken");
    assertThat(results.notChecked()).map(NotChecked::rule).contains("broken");
    assertThat(results.findings()).map(Finding::rule).contains("subnet-ips-exhausted");
  }
}
