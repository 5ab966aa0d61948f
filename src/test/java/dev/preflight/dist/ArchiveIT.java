package dev.preflight.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.testing.ClassArchives;
import dev.preflight.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive as a user gets it: unpacked outside the checkout, in a folder with a space. */
class ArchiveIT {
  private static final Path ARCHIVE = Path.of(System.getProperty("preflight.archive"));

  @TempDir static Path elsewhere;
  private static Path home;

  @BeforeAll
  static void unpack() throws IOException {
    home = Files.createDirectory(elsewhere.resolve("my tools"));
    assertThat(
            Program.run(
                    home, Map.of(), "tar", "-xzf", ARCHIVE.toString(), "--strip-components", "1")
                .status())
        .isZero();
  }

  @Test
  void matchesItsChecksum() throws IOException {
    assertThat(
            Program.run(ARCHIVE.getParent(), Map.of(), "sha256sum", "-c", ARCHIVE + ".sha256")
                .status())
        .isZero();
  }

  @Test
  void holdsTheLicenceAndAWindowsLauncher() {
    assertThat(home.resolve("LICENSE")).hasSameTextualContentAs(Path.of("LICENSE"));
    assertThat(home.resolve("bin/preflight.cmd")).content().startsWith("@echo off\r\n");
  }

  @Test
  void runsTheDemoThroughALinkAsTheCheckoutDoes() throws IOException {
    Path link =
        Files.createSymbolicLink(elsewhere.resolve("preflight"), home.resolve("bin/preflight"));

    Program.Result installed = demo(home.resolve("demo"), link.toString());

    assertThat(installed.err()).isEmpty();
    assertThat(installed.out()).contains("blocker");
    assertThat(installed.out())
        .isEqualTo(demo(Path.of("fixtures/demo"), System.getProperty("preflight.launcher")).out());
  }

  @Test
  void writesNothingIntoTheInstallationAndArchivesForEachJava() throws Exception {
    List<Path> installed = filesIn(home);
    Path cache = Files.createDirectory(elsewhere.resolve("cache"));
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Path other = Files.createDirectories(elsewhere.resolve("other jdk/bin")).resolve("java");
    Files.writeString(other, "#!/bin/sh\nexec '" + java + "' \"$@\"\n")
        .toFile()
        .setExecutable(true);

    for (Path each : List.of(java, other)) {
      Map<String, String> variables =
          Map.of(
              "PREFLIGHT_CACHE",
              cache.toString(),
              "JAVA_HOME",
              each.getParent().getParent().toString());
      Program.Result result = Program.run(home, variables, home + "/bin/preflight", "--version");
      assertThat(result.out()).matches("preflight \\S+\n");
    }

    assertThat(ClassArchives.await(cache, 2)).hasSize(2);
    assertThat(filesIn(home)).isEqualTo(installed);
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.sorted().toList();
    }
  }

  private static Program.Result demo(Path folder, String launcher) throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher, "plan.json", "--source=tf"));
    try (Stream<Path> state = Files.list(folder.resolve("state"))) {
      state.sorted().forEach(file -> command.add("--state=" + folder.relativize(file)));
    }
    return Program.run(folder, Map.of("PREFLIGHT_CACHE", "off"), command.toArray(String[]::new));
  }
}
