package dev.preflight.testing;

import dev.preflight.cli.Cli;
import dev.preflight.cli.Streams;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;

/** Runs the command line in this process. */
public final class Preflight {
  public record Result(int status, String out, String err) {}

  private Preflight() {}

  public static Result run(String... args) {
    return run(new byte[0], args);
  }

  public static Result run(byte[] standardInput, String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Streams streams =
        new Streams(
            new ByteArrayInputStream(standardInput),
            new PrintWriter(out),
            new PrintWriter(err),
            false,
            Map.of("PREFLIGHT_DEBUG", "1"));
    int status = Cli.run(streams, args);
    return new Result(status, out.toString(), err.toString());
  }
}
