package dev.preflight.cli;

import dev.preflight.plan.Plan;
import dev.preflight.plan.PlanReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Reads the plan on a second core while the command line is parsed. The two take about as long, and
 * together a third of a short run.
 */
final class ReadAhead {
  static final ReadAhead NONE = new ReadAhead("");

  /** A plan that turns out to be unusable is read again, for the error, so it must not be huge. */
  private static final long LARGEST_BYTES = 128 << 20;

  private final String file;
  private final FutureTask<Plan> reading = new FutureTask<>(this::read);

  private ReadAhead(String file) {
    this.file = file;
  }

  /** Starts if the first argument is a JSON file, as it usually is. */
  static ReadAhead of(String... args) {
    if (args.length == 0 || !args[0].endsWith(".json") || !isSmallFile(new File(args[0]))) {
      return NONE;
    }
    ReadAhead ahead = new ReadAhead(args[0]);
    Thread thread = new Thread(ahead.reading, "read-ahead");
    thread.setDaemon(true);
    thread.start();
    return ahead;
  }

  /** Empty for any other file, and for one that could not be read. */
  Optional<Plan> plan(Path wanted) {
    try {
      return file.isEmpty() || !wanted.equals(Path.of(file))
          ? Optional.empty()
          : Optional.of(reading.get());
    } catch (ExecutionException unusable) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }

  private Plan read() throws IOException {
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      return PlanReader.read(in, file);
    }
  }

  private static boolean isSmallFile(File candidate) {
    return candidate.isFile() && candidate.length() <= LARGEST_BYTES;
  }
}
