package dev.preflight.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.io.Bundled;
import dev.preflight.io.json.Value;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApiConstraintsTest {
  @ParameterizedTest
  @ValueSource(strings = {"eks-constraints.tsv", "aks-constraints.tsv"})
  void everyRowIsWellFormedAndInTheManual(String table) throws IOException {
    String manual = Files.readString(Path.of("docs/constraints.md")).replace("`", "");
    assertThat(Bundled.table(table))
        .isNotEmpty()
        .allSatisfy(
            row -> {
              assertThat(row).hasSize(7);
              assertThat(new ApiConstraints(table).refusals(unchanged(row), Map.of())).isEmpty();
              assertThat(row.get(2)).isIn("blocker", "warning");
              assertThat(row.get(6)).startsWith("https://");
              assertThat(manual).containsIgnoringCase(row.get(4));
            });
  }

  /** An update that changes nothing, for which the row is parsed and does not hold. */
  private static Resource unchanged(List<String> row) {
    Value values = new Value.Fields(Map.of());
    String type = row.get(0).split(" ", -1)[0];
    return new Resource(
        new ResourceAddress(type + ".this"),
        false,
        type,
        Action.UPDATE,
        values,
        values,
        List.of(),
        Optional.empty(),
        false);
  }
}
