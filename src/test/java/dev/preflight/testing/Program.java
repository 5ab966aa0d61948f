package dev.preflight.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs another program to its end, with nothing on standard input. */
public final class Program {
  private static final int MINUTES_ALLOWED = 5;

  public record Result(int status, String out, String err) {}

  private Program() {}

  public static Result run(String... command) throws IOException {
    return run(Path.of("."), Map.of(), command);
  }

  /** {@code variables} are set on top of this process's own. */
  public static Result run(Path folder, Map<String, String> variables, String... command)
      throws IOException {
    Path out = Files.createTempFile("preflight", ".out");
    Path err = Files.createTempFile("preflight", ".err");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(variables);
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(MINUTES_ALLOWED, TimeUnit.MINUTES))
          .as("%s ends", command[0])
          .isTrue();
      return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }
}
