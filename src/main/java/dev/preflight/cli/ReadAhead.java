package dev.preflight.cli;

import dev.preflight.io.InputException;
import dev.preflight.io.Parallel;
import dev.preflight.plan.Plan;
import dev.preflight.plan.PlanReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * Reads the plan on a second core while the command line is parsed. The two take about as long, and
 * together a third of a short run.
 */
record ReadAhead(Map<Path, Parallel<Optional<Plan>>> started) {
  static final ReadAhead NONE = new ReadAhead(Map.of());

  /** A plan that turns out to be unusable is read again, for the error, so it must not be huge. */
  private static final long LARGEST_BYTES = 128 << 20;

  /** Starts if the first argument is a JSON file, as it usually is. */
  static ReadAhead of(String... args) {
    File first = new File(args.length == 0 ? "" : args[0]);
    return first.getName().endsWith(".json") && first.isFile() && first.length() <= LARGEST_BYTES
        ? new ReadAhead(Map.of(first.toPath(), Parallel.start(() -> read(first.toPath()))))
        : NONE;
  }

  /** Empty for any other file, and for one that could not be read. */
  Optional<Plan> plan(Path wanted) {
    return Optional.ofNullable(started.get(wanted)).flatMap(Parallel::await);
  }

  private static Optional<Plan> read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return Optional.of(PlanReader.read(in, file.toString()));
    } catch (IOException | InputException unusable) {
      return Optional.empty();
    }
  }
}
