package dev.preflight.terraform.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  private static final String SECRET = "canary-7f3a-s3cret";

  static Stream<String> places() {
    String before =
        "{'actions': ['delete'], 'before': {'a': [@]}, 'before_sensitive': {'a': [true]}}";
    String after =
        "{'actions': ['create'], 'after': {'a': {'b': @}}, 'after_sensitive': {'a': true}}";
    String prior =
        "'prior_state': {'values': {'root_module': {'child_modules': [{'resources':"
            + " [{'address': 'pool.a', 'values': {'a': @}, 'sensitive_values': {'a': true}}]}]}}}";
    return Stream.of(
        "'resource_changes': [" + Plans.entry(before) + "]",
        "'resource_changes': [" + Plans.entry(after) + "]",
        "'resource_changes': [" + Plans.entry(before.replace("[true]", "{'x': true}")) + "]",
        "'resource_changes': ["
            + Plans.entry(
                "{'actions': ['no-op'], 'before': {'a': @}, 'after': {'a': @}, 'after_sensitive': {'a': true}}")
            + "]",
        "'resource_drift': [" + Plans.entry(before) + "]",
        "'deferred_changes': [{'resource_change': " + Plans.entry(after) + "}]",
        "'output_changes': {'o': {'before': @, 'before_sensitive': true}}",
        "'output_changes': {'o': " + after + "}",
        prior,
        "'resource_changes': [" + Plans.entry("{'actions': ['read']}") + "], " + prior,
        "'prior_state': {'values': {'outputs': {'o': {'sensitive': true, 'value': @}}}}",
        "'variables': {'v': {'value': [@]}}, " + root("'variables': {'v': {'sensitive': true}}"),
        root("'variables': {'v': {'sensitive': true, 'default': @}}"),
        root("'outputs': {'o': {'sensitive': true, 'expression': {'constant_value': @}}}"),
        root(
            "'module_calls': {'m': {'expressions': {'v': {'constant_value': @}},"
                + " 'module': {'variables': {'v': {'sensitive': true}}}}}"),
        "'configuration': {'provider_config': {'azurerm':"
            + " {'expressions': {'client_secret': {'constant_value': @}}}}}");
  }

  @ParameterizedTest
  @MethodSource("places")
  void findsASecretInEveryPlaceThatMarksOne(String sections) {
    Plan plan = Plans.read(Plans.json(sections.replace("@", "'" + SECRET + "'")));

    assertThat(plan.secrets().mask("is " + SECRET + "!")).isEqualTo("is (sensitive)!");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a", "ab"})
  void masksACopyInsideBase64(String prefix) {
    String masked = new Secrets(List.of(SECRET)).mask(base64(prefix + SECRET + "tail"));

    assertThat(masked).matches(".{0,3}\\(sensitive\\).{0,9}");
  }

  @Test
  void masksWhatSensitiveUserDataDecodesTo() {
    Secrets secrets = new Secrets(List.of(base64("#!/bin/sh\nlogin --token " + SECRET + "\n")));

    assertThat(secrets.mask("runs login --token " + SECRET)).isEqualTo("runs (sensitive)");
  }

  @Test
  void masksAQuotedCopyAndSecretsThatOverlap() {
    Secrets secrets = new Secrets(List.of("say \"when\"", "abcdefgh", "efghijkl"));

    assertThat(secrets.mask("v = say \\\"when\\\"")).isEqualTo("v = (sensitive)");
    assertThat(secrets.mask("<abcdefghijkl>")).isEqualTo("<(sensitive)>");
  }

  @Test
  void masksAShortSecretOnlyAsAWord() {
    assertThat(new Secrets(List.of("1")).mask("1.31 and 11, pin 1."))
        .isEqualTo("1.31 and 11, pin (sensitive).");
  }

  @Test
  void leavesAwsPublishedParametersReadable() {
    String change =
        "{'actions': ['read'], 'after': {'name': '/aws/service/eks/x', 'value': 'ami-0123456'},"
            + " 'after_sensitive': {'value': true}}";
    String plan = Plans.withChange(change).replace("pool", "aws_ssm_parameter");

    assertThat(Plans.read(plan).secrets().isEmpty()).isTrue();
    assertThat(Plans.read(plan.replace("/aws/service", "/team")).secrets().isEmpty()).isFalse();
  }

  @Test
  void onlyAPlanWithTheSameSecretOpensASeal() {
    Secrets secrets = new Secrets(List.of(SECRET, "a$1"));
    String sealed = secrets.seal(SECRET + " a$1");

    assertThat(sealed).doesNotContain("canary", "a$1");
    assertThat(secrets.unseal(sealed)).isEqualTo(SECRET + " a$1");
    assertThat(new Secrets(List.of("another")).unseal(sealed)).isEqualTo(sealed);
  }

  private static String root(String module) {
    return "'configuration': {'root_module': {" + module + "}}";
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
