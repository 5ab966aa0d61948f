package dev.preflight.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrelinkTest {
  private static final String PACKAGE = "dev/preflight/build";

  @TempDir Path compiled;
  @TempDir Path linked;

  @Test
  void linkedCodeDoesWhatTheJdkWould() throws Exception {
    Path tests = Path.of(Shapes.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    FileUtils.copyDirectory(tests.resolve(PACKAGE).toFile(), compiled.resolve(PACKAGE).toFile());
    Path stale = Files.writeString(linked.resolve("Removed.class"), "");

    Prelink.main(new String[] {compiled.toString(), linked.toString()});

    try (URLClassLoader loader = new URLClassLoader(new URL[] {linked.toUri().toURL()}, null)) {
      Object shapes = loader.loadClass(Shapes.class.getName()).getConstructor().newInstance();
      assertThat(((Supplier<?>) shapes).get()).isEqualTo(new Shapes().get());
    }
    assertThat(linked.resolve(PACKAGE).resolve("Shapes.class"))
        .content(StandardCharsets.ISO_8859_1)
        .doesNotContain("LambdaMetafactory");
    assertThat(stale).doesNotExist();
  }
}
