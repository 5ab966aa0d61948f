package dev.preflight.testing.aws;

import dev.preflight.testing.RealCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** A moto server on a free loopback port. */
public final class Moto implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(2);
  private static final Set<String> PASSED_ON =
      Set.of("authorization", "content-type", "x-amz-target", "x-amzn-errortype");

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI address;
  private final Process process;

  public Moto() throws IOException {
    int port = RealCluster.freePort();
    address = URI.create("http://127.0.0.1:" + port);
    process =
        new ProcessBuilder("moto_server", "-H", "127.0.0.1", "-p", String.valueOf(port))
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    long deadline = System.nanoTime() + START_LIMIT.toNanos();
    while (!isUp()) {
      if (!process.isAlive() || System.nanoTime() - deadline > 0) {
        close();
        throw new IOException("moto_server did not start");
      }
      LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
    }
  }

  private boolean isUp() {
    try {
      return send(HttpRequest.newBuilder(address.resolve("/moto-api/"))).status() == 200;
    } catch (UncheckedIOException notListeningYet) {
      return false;
    }
  }

  public AwsReply forward(AwsRequest request) {
    HttpRequest.Builder copy =
        HttpRequest.newBuilder(address.resolve(request.uri()))
            .method(request.method(), HttpRequest.BodyPublishers.ofString(request.body()));
    passedOn(request.headers()).forEach(copy::header);
    return send(copy);
  }

  private AwsReply send(HttpRequest.Builder request) {
    try {
      HttpResponse<String> response =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      return new AwsReply(
          response.statusCode(), passedOn(response.headers().map()), response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  private static Map<String, String> passedOn(Map<String, List<String>> headers) {
    return headers.entrySet().stream()
        .filter(header -> PASSED_ON.contains(header.getKey().toLowerCase(Locale.ROOT)))
        .collect(Collectors.toMap(Map.Entry::getKey, header -> header.getValue().get(0)));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
