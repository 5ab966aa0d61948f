package dev.preflight.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
  @TempDir Path folder;

  @Test
  void makesMissingFolders() {
    AtomicFile.write(folder.resolve("a/b.txt"), out -> out.write('x'));

    assertThat(folder.resolve("a/b.txt")).hasContent("x");
  }

  @Test
  void aFailedWriteLeavesTheOldFileAndNoDraft() throws IOException {
    Path file = Files.writeString(folder.resolve("report.json"), "old");
    AtomicFile.Content failing =
        out -> {
          out.write(new byte[100_000]);
          throw new IOException("No space left on device");
        };

    assertThatThrownBy(() -> AtomicFile.write(file, failing))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("report.json", "No space left");
    assertThat(file).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("report.json");
  }
}
