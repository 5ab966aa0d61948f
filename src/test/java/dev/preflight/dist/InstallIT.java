package dev.preflight.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.testing.ClassArchives;
import dev.preflight.testing.Download;
import dev.preflight.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Installs outside the checkout, from the archive with a runtime and from a clone. */
class InstallIT {
  private static Program.Result expected;

  @TempDir Path elsewhere;

  @BeforeAll
  static void runTheCheckout() throws IOException {
    expected = Download.demoOfTheCheckout();
  }

  private Path install() throws IOException {
    Path home = Files.createDirectory(elsewhere.resolve("my tools"));
    Download.unpack(Download.archive(), home);
    return home;
  }

  @Test
  void theFirstRunUsesItsOwnJavaAndStartUpArchiveAndWritesNothing() throws IOException {
    Path home = install();
    Path bin = Files.createDirectory(elsewhere.resolve("bin"));
    Files.writeString(bin.resolve("java"), "#!/bin/sh\nexit 99\n").toFile().setExecutable(true);
    Path link = Files.createSymbolicLink(bin.resolve("preflight"), home.resolve("bin/preflight"));
    Path cache = elsewhere.resolve("cache");
    Map<String, String> variables =
        Map.of(
            "JAVA_HOME",
            elsewhere.toString(),
            "PATH",
            bin + ":" + System.getenv("PATH"),
            "PREFLIGHT_CACHE",
            cache.toString(),
            // Java then refuses to start without the archive.
            "PREFLIGHT_JAVA_OPTS",
            "-XX:AOTMode=on");

    assertThat(Download.demo(home.resolve("demo"), link, variables)).isEqualTo(expected);
    assertThat(cache).doesNotExist();
  }

  @Test
  void aPlanOnTheDescriptorThatTheLauncherWouldUseIsStillRead() throws IOException {
    Path home = install();
    Program.Result result =
        Program.run(
            home.resolve("demo"),
            Map.of("PREFLIGHT_JAVA_OPTS", "-XX:AOTMode=on"),
            "sh",
            "-c",
            "../bin/preflight --offline /dev/fd/9 9<plan.json");

    assertThat(result.err()).isEmpty();
    assertThat(result.out()).contains("aws_eks_node_group");
  }

  @Test
  void aDamagedStartUpArchiveCostsOnlySpeed() throws IOException {
    Path home = install();
    Path archive = home.resolve("lib/preflight.aot");
    Path launcher = home.resolve("bin/preflight");
    byte[] whole = Files.readAllBytes(archive);

    ClassArchives.damage(archive);
    assertThat(Download.demo(home.resolve("demo"), launcher, Map.of())).isEqualTo(expected);
    Files.write(archive, Arrays.copyOf(whole, whole.length / 2));
    assertThat(Download.demo(home.resolve("demo"), launcher, Map.of())).isEqualTo(expected);
  }

  @Test
  void customRulesRunWithoutAWarningFromJava() throws IOException {
    Path rules = Files.createDirectories(elsewhere.resolve(".preflight/rules"));
    Files.writeString(
        rules.resolve("any.yaml"),
        "{id: custom-any, severity: note, each: resource, when: size(resource.changed) > 0, message: Changes.}");
    Program.Result result =
        Program.run(
            install() + "/bin/preflight",
            "fixtures/demo/plan.json",
            "--offline",
            "--source=" + elsewhere);

    assertThat(result.err()).isEmpty();
    assertThat(result.out()).contains("custom-any");
  }

  @Test
  void aCloneBuildsItselfAndRunsTheDemo() throws IOException {
    // Committed afresh, so that the test sees uncommitted edits and needs no history.
    String publishAndClone =
        """
        git init -q --bare "$1/origin.git"
        git --git-dir "$1/origin.git" --work-tree . add --all
        git --git-dir "$1/origin.git" --work-tree . -c user.name=test -c user.email= -c commit.gpgSign=false commit -qm All
        git clone -q "file://$1/origin.git" "$1/a clone"
        """;
    Program.Result cloned = Program.run("sh", "-ec", publishAndClone, "sh", elsewhere.toString());
    assertThat(cloned.status()).as(cloned.err()).isZero();
    Path clone = elsewhere.resolve("a clone");

    Program.Result first =
        Download.demo(clone.resolve("fixtures/demo"), clone.resolve("bin/preflight"), Map.of());

    assertThat(first.err()).startsWith("Building preflight");
    assertThat(first.out()).as(first.err()).isEqualTo(expected.out());
  }
}
