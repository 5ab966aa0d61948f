package dev.preflight.live;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Work on another thread, which never keeps the program from ending. Failures come back as they
 * were thrown.
 */
public final class Parallel<T> {
  private final CompletableFuture<T> result;

  private Parallel(CompletableFuture<T> result) {
    this.result = result;
  }

  public static <T> Parallel<T> start(Supplier<T> work) {
    return new Parallel<>(CompletableFuture.supplyAsync(work, task -> daemon(task).start()));
  }

  /** Applies the work to each input, so many at a time, and keeps their order. */
  public static <I, R> List<R> map(List<I> inputs, int threads, Function<I, R> work) {
    ExecutorService pool = Executors.newFixedThreadPool(threads, Parallel::daemon);
    try {
      List<Parallel<R>> started =
          inputs.stream()
              .map(
                  input ->
                      new Parallel<>(CompletableFuture.supplyAsync(() -> work.apply(input), pool)))
              .toList();
      return started.stream().map(Parallel::await).toList();
    } finally {
      pool.shutdownNow();
    }
  }

  public T await() {
    try {
      return result.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  public T await(Duration limit) throws TimeoutException {
    boolean ended =
        result
            .handle((value, failure) -> true)
            .completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS)
            .join();
    if (!ended) {
      throw new TimeoutException();
    }
    return await();
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "preflight-read");
    thread.setDaemon(true);
    return thread;
  }
}
