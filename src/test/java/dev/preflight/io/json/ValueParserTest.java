package dev.preflight.io.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.io.Inputs;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JsonParser;

class ValueParserTest {
  @Test
  void sharesEqualValues() {
    List<Value> items = shared("[{\"a\": [\"größe\", 1.30]}, {\"a\": [\"größe\", 1.30]}]").items();

    assertThat(items.get(1)).isSameAs(items.get(0));
  }

  @Test
  void keepsApartLongTextsThatDifferInAnyOneCharacter() {
    List<String> texts =
        IntStream.range(0, 300)
            .mapToObj(at -> "a".repeat(at) + "b" + "a".repeat(299 - at))
            .toList();

    Value read = shared(texts.stream().collect(Collectors.joining("\",\"", "[\"", "\"]")));

    assertThat(read.texts()).isEqualTo(texts);
  }

  @Test
  void keepsTheSpellingOfANumber() {
    assertThat(shared("[1.3, 1.30, \"1.3\"]").texts()).containsExactly("1.3", "1.30", "1.3");
  }

  private static Value shared(String json) {
    try (JsonParser parser = Inputs.json(json)) {
      parser.nextToken();
      return ValueParser.sharing(parser).next();
    }
  }
}
