package dev.preflight.io;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Work on another thread, which never keeps the program from ending. Failures come back as they
 * were thrown.
 */
public final class Parallel<T> {
  private final FutureTask<T> task;

  private Parallel(Supplier<T> work, Executor executor) {
    task = new FutureTask<>(work::get);
    executor.execute(task);
  }

  public static <T> Parallel<T> start(Supplier<T> work) {
    return new Parallel<>(work, task -> daemon(task).start());
  }

  /** Applies the work to each input, so many at a time, and keeps their order. */
  public static <I, R> List<R> map(List<I> inputs, int threads, Function<I, R> work) {
    try (Pool pool = new Pool(threads)) {
      return pool.map(inputs, work);
    }
  }

  /** Runs work a few at a time, and waits for it until one deadline. */
  public static final class Pool implements AutoCloseable {
    private final ExecutorService threads;
    private final long deadline;
    private final String whenLate;

    /** For work that cannot hang. */
    public Pool(int width) {
      this(width, Duration.ofDays(1), "reading did not end");
    }

    public Pool(int width, Duration limit, String whenLate) {
      this.threads = Executors.newFixedThreadPool(width, Parallel::daemon);
      this.deadline = System.nanoTime() + limit.toNanos();
      this.whenLate = whenLate;
    }

    public <R> Parallel<R> start(Supplier<R> work) {
      return new Parallel<>(work, threads);
    }

    /** Throws {@link ReadFailure} when the work is not done by the deadline. */
    public <R> R await(Parallel<R> work) {
      try {
        return work.await(Duration.ofNanos(deadline - System.nanoTime()));
      } catch (TimeoutException e) {
        throw new ReadFailure(whenLate);
      }
    }

    public <I, R> List<R> map(Collection<I> inputs, Function<I, R> work) {
      List<Parallel<R>> started =
          inputs.stream().map(input -> start(() -> work.apply(input))).toList();
      return started.stream().map(this::await).toList();
    }

    public <I> void forEach(Collection<I> inputs, Consumer<I> work) {
      map(
          inputs,
          input -> {
            work.accept(input);
            return input;
          });
    }

    @Override
    public void close() {
      threads.shutdownNow();
    }
  }

  public T await() {
    try {
      return task.get();
    } catch (ExecutionException | InterruptedException e) {
      throw unwrapped(e);
    }
  }

  public T await(Duration limit) throws TimeoutException {
    try {
      return task.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | InterruptedException e) {
      throw unwrapped(e);
    }
  }

  private static RuntimeException unwrapped(Exception failure) {
    if (failure.getCause() instanceof Error error) {
      throw error;
    }
    if (failure.getCause() instanceof RuntimeException cause) {
      return cause;
    }
    Thread.currentThread().interrupt();
    return new CancellationException("the wait was interrupted");
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "preflight-read");
    thread.setDaemon(true);
    return thread;
  }
}
