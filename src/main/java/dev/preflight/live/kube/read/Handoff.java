package dev.preflight.live.kube.read;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** Passes items, in order, to a consumer on a second core while the next ones are being parsed. */
final class Handoff<T> implements AutoCloseable {
  /** More than a page from an API server, so that only a large file starts a thread. */
  private static final int BATCH = 1024;

  private final Consumer<T> consumer;
  private List<T> batch = new ArrayList<>();
  private CompletableFuture<Void> consuming = CompletableFuture.completedFuture(null);

  Handoff(Consumer<T> consumer) {
    this.consumer = consumer;
  }

  void add(T item) {
    batch.add(item);
    if (batch.size() == BATCH) {
      awaitConsumer();
      List<T> full = batch;
      batch = new ArrayList<>();
      consuming = CompletableFuture.runAsync(() -> full.forEach(consumer));
    }
  }

  /** Consumes what is left, and throws what the consumer threw. */
  @Override
  public void close() {
    awaitConsumer();
    batch.forEach(consumer);
  }

  private void awaitConsumer() {
    CompletableFuture<Void> awaited = consuming;
    consuming = CompletableFuture.completedFuture(null);
    try {
      awaited.join();
    } catch (CompletionException e) {
      batch.clear();
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }
}
