package dev.preflight.plan;

import dev.preflight.io.InputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Reads a saved plan through {@code show -json}. A plan opens only in the tool and version that
 * made it, so each tool is tried in turn. The JSON is piped, so its secrets never reach the disk.
 */
record BinaryPlan(List<String> tools, Duration limit) {
  static final BinaryPlan INSTALLED =
      new BinaryPlan(List.of("terraform", "tofu"), Duration.ofMinutes(5));

  private static final int MAX_ERROR_BYTES = 16 << 10;

  Plan show(Path file, Path terraformRoot) {
    List<String> failures = new ArrayList<>();
    for (String tool : tools) {
      Optional<Plan> plan = attempt(tool, file, terraformRoot, failures);
      if (plan.isPresent()) {
        return plan.get();
      }
    }
    throw new InputException(
        "%s is a binary plan, and it could not be shown in %s: %s. Give --source the folder where it"
                .formatted(file, terraformRoot.toAbsolutePath(), String.join("; ", failures))
            + " was planned, or run there: terraform show -json tfplan > plan.json");
  }

  private Optional<Plan> attempt(String tool, Path file, Path root, List<String> failures) {
    ProcessBuilder command =
        new ProcessBuilder(tool, "show", "-json", "-no-color", file.toAbsolutePath().toString())
            .directory(root.toAbsolutePath().toFile());
    command.environment().put("CHECKPOINT_DISABLE", "1");
    Process process;
    try {
      process = command.start();
      process.getOutputStream().close();
    } catch (IOException absent) {
      failures.add(Files.isDirectory(root) ? tool + " is not on the PATH" : "no such folder");
      return Optional.empty();
    }
    try {
      return inBackground(() -> output(process, tool, file, failures))
          .get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException | InterruptedException stalled) {
      throw new InputException(
          "`%s show -json` did not finish with %s in %s s. Run it yourself, and give its output."
              .formatted(tool, file, limit.toSeconds()));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof InputException refusal ? refusal : new IllegalStateException(e);
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.toHandle().destroyForcibly();
    }
  }

  private static Optional<Plan> output(
      Process process, String tool, Path file, List<String> failures)
      throws InterruptedException, ExecutionException {
    Future<Optional<String>> error = inBackground(() -> firstError(process.getErrorStream()));
    try {
      return Optional.of(PlanReader.read(process.getInputStream(), file.toString()));
    } catch (InputException refusal) {
      failures.add(tool + " says \"" + error.get().orElseThrow(() -> refusal) + "\"");
      return Optional.empty();
    }
  }

  /** Only the headline: the lines under it may quote the configuration, and so a secret. */
  private static Optional<String> firstError(InputStream errors) throws IOException {
    String start = new String(errors.readNBytes(MAX_ERROR_BYTES), StandardCharsets.UTF_8);
    errors.transferTo(OutputStream.nullOutputStream());
    return start.lines().filter(line -> line.startsWith("Error: ")).findFirst();
  }

  private static <T> Future<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, "show-plan");
    thread.setDaemon(true);
    thread.start();
    return task;
  }
}
