package dev.preflight.cli;

import dev.preflight.io.InputException;
import dev.preflight.report.render.Escape;
import dev.preflight.report.render.Terminal;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.Map;
import java.util.function.Consumer;

/** The process's surroundings. {@code interactive} means that a person sees standard output. */
public record Streams(
    InputStream in,
    PrintWriter out,
    PrintWriter err,
    boolean interactive,
    Map<String, String> environment) {

  /** The launcher knows better than Java, whose console is gone once a plan is piped in. */
  @SuppressWarnings(
      "SystemConsoleNull") // Newer JDKs may always have one; the launcher decides there.
  static boolean isAttached() {
    String told = System.getProperty("preflight.terminal");
    return told == null ? System.console() != null : Boolean.parseBoolean(told);
  }

  Terminal terminal() {
    return Terminal.detect(interactive, environment);
  }

  void print(String text) {
    write(to -> to.print(text));
  }

  void write(Consumer<PrintWriter> writing) {
    writing.accept(out);
    if (out.checkError()) {
      throw new InputException("cannot write to standard output");
    }
  }

  /** Messages may quote a plan or a cluster, so they go through the same escaping as reports. */
  void say(String message) {
    message.lines().map(Escape::line).forEach(err::println);
  }
}
