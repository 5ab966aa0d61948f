package dev.preflight.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;

/** The program's entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    // Picocli would load these modules for option types that we do not have: a fifth of a short
    // run.
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    System.setProperty("picocli.disable.closures", "true");
    Streams streams =
        new Streams(
            System.in,
            utf8(FileDescriptor.out),
            utf8(FileDescriptor.err),
            Streams.isAttached(),
            System.getenv());
    System.exit(Cli.run(streams, args));
  }

  private static PrintWriter utf8(FileDescriptor stream) {
    return new PrintWriter(new FileOutputStream(stream), true, StandardCharsets.UTF_8);
  }
}
