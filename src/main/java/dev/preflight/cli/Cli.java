package dev.preflight.cli;

import dev.preflight.io.InputException;
import dev.preflight.rules.Results;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Runs a command line, and turns whatever goes wrong into a message and an exit status. */
public final class Cli {
  private Cli() {}

  public static int run(Streams streams, String... args) {
    try {
      return commandLine(streams, args).execute(args);
    } catch (OutOfMemoryError e) {
      streams.say(
          "preflight: the inputs do not fit in memory; allow more with PREFLIGHT_JAVA_OPTS=-Xmx4g");
      return ExitStatus.BAD_INPUT;
    } catch (LinkageError | StackOverflowError e) {
      return failed(e, streams);
    }
  }

  static String version() {
    return Objects.requireNonNullElse(
        Cli.class.getPackage().getImplementationVersion(), "development");
  }

  private static CommandLine commandLine(Streams streams, String[] args) {
    CommandLine line = new CommandLine(new RootCommand(streams).syntax.spec());
    Map<String, Supplier<Syntax>> commands = new LinkedHashMap<>();
    commands.put("ready", () -> new ReadyCommand(streams).syntax);
    commands.put("verify", () -> new VerifyCommand(streams).syntax);
    commands.put("snapshot", () -> new SnapshotCommand(streams).syntax);
    commands.put("runbook", () -> new RunbookCommand(streams).syntax);
    commands.put("fix", () -> new FixCommand(streams).syntax);
    commands.put("rules", () -> ReferenceCommands.rules(streams));
    commands.put("explain", () -> ReferenceCommands.explain(streams));
    commands.put("completion", () -> ReferenceCommands.completion(streams, line));
    // A plain check need not wait for these to be built.
    if (Stream.of(args)
        .anyMatch(it -> commands.containsKey(it) || it.equals("-h") || it.equals("--help"))) {
      commands.forEach((name, command) -> line.addSubcommand(name, command.get().spec()));
    }
    return line.setOut(streams.out())
        .setErr(streams.err())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setExecutionStrategy(Cli::execute)
        .setParameterExceptionHandler((error, unused) -> misused(error, streams))
        .setExecutionExceptionHandler((error, unused, parsed) -> failed(error, streams));
  }

  /** Picocli would drop what stands before a command, such as the --context to read. */
  private static int execute(ParseResult parsed) {
    if (parsed.hasSubcommand()
        && !parsed.isUsageHelpRequested()
        && !parsed.matchedArgs().isEmpty()) {
      CommandSpec command = parsed.subcommand().commandSpec();
      throw new ParameterException(
          command.commandLine(),
          "put the command first, and its plans and options after it: "
              + command.qualifiedName()
              + " ...");
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  private static int misused(ParameterException error, Streams streams) {
    streams.say("preflight: " + error.getMessage());
    UnmatchedArgumentException.printSuggestions(error, streams.err());
    streams.say("See: " + error.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return ExitStatus.BAD_INPUT;
  }

  private static int failed(Throwable error, Streams streams) {
    if (error instanceof InputException) {
      streams.say("preflight: " + error.getMessage());
      return ExitStatus.BAD_INPUT;
    }
    streams.say(
        "preflight: a fault in preflight itself; please report it: " + Results.describe(error));
    if (streams.environment().containsKey("PREFLIGHT_DEBUG")) {
      error.printStackTrace(streams.err());
    }
    return ExitStatus.FAULT;
  }
}
