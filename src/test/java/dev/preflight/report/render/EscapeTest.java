package dev.preflight.report.render;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class EscapeTest {
  @Test
  void leavesOrdinaryNamesAlone() {
    String name = "arn:aws:iam::123456789012:role/größe → module.a[\"b\"] 🚀";
    assertThat(Escape.line(name)).isEqualTo(name);
  }

  @Test
  void spellsOutWhatATerminalWouldObey() {
    assertThat(Escape.line("a\033[2Jb\r\nc\u009bd")).isEqualTo("a\\u{1b}[2Jb\\u{d}\\nc\\u{9b}d");
    assertThat(Escape.line(Character.toString(0x202e) + "x")).isEqualTo("\\u{202e}x");
  }

  @Test
  void disarmsRunnerCommands() {
    assertThat(Escape.line(" \t\u00a0::error::x")).isEqualTo("  \u00a0: :error::x");
    assertThat(Escape.line("a ###[error]b ##vso[task]")).isEqualTo("a ### [error]b ## vso[task]");
  }

  @Test
  void shortensWithoutSplittingACharacter() {
    assertThat(Escape.shorten("abcd", 4)).isEqualTo("abcd");
    assertThat(Escape.shorten("ab🚀cd", 4)).isEqualTo("ab…");
  }
}
