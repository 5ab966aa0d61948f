package dev.preflight.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Serves a kubectl listing on loopback as an API server would, in small pages, and misbehaves on
 * request.
 */
public final class MockApiServer implements AutoCloseable {
  public record Request(String method, String path, String query, String token) {}

  public record Reply(int status, String body) {
    /** Sends the headers and then nothing. */
    public static final Reply STALL = new Reply(200, "stall");

    /** Closes the connection halfway through the body. */
    public static final Reply CUT_OFF = new Reply(200, "cut off");

    /** A 429 whose Retry-After asks for this wait. */
    public static Reply throttled(int seconds) {
      return new Reply(429, RETRY_AFTER + seconds);
    }

    public static Reply status(int status) {
      return new Reply(status, "{\"kind\": \"Status\", \"message\": \"CANARY-error-body\"}");
    }
  }

  private static final String RETRY_AFTER = "retry after ";

  public final List<Request> requests = new CopyOnWriteArrayList<>();

  private final List<JsonNode> objects;
  private final int pageSize;
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile Function<Request, Reply> fault = request -> null;

  public MockApiServer(JsonNode listing, int pageSize) throws IOException {
    this.objects = listing.path("items").valueStream().toList();
    this.pageSize = pageSize;
    server.createContext("/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  /** The function gives the reply to a request, or null for the usual one. */
  public void misbehave(Function<Request, Reply> replacement) {
    fault = replacement;
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** A kubeconfig with one context, "mock", whose user has these YAML fields. */
  public Path kubeconfig(Path folder, String user) throws IOException {
    return Files.writeString(
        folder.resolve("kubeconfig"),
        """
        current-context: mock
        clusters: [{name: mock, cluster: {server: "%s"}}]
        contexts: [{name: mock, context: {cluster: mock, user: mock}}]
        users: [{name: mock, user: {%s}}]
        """
            .formatted(url(), user));
  }

  private void handle(HttpExchange exchange) throws IOException {
    Request request =
        new Request(
            exchange.getRequestMethod(),
            exchange.getRequestURI().getPath(),
            Objects.toString(exchange.getRequestURI().getQuery(), ""),
            Objects.toString(exchange.getRequestHeaders().getFirst("Authorization"), "")
                .replace("Bearer ", ""));
    requests.add(request);
    Reply reply = Objects.requireNonNullElseGet(fault.apply(request), () -> usual(request));
    byte[] body = reply.body().getBytes(UTF_8);
    boolean unfinished = reply.equals(Reply.STALL) || reply.equals(Reply.CUT_OFF);
    exchange.getResponseHeaders().add("Connection", "close");
    if (reply.body().startsWith(RETRY_AFTER)) {
      exchange.getResponseHeaders().add("Retry-After", reply.body().replace(RETRY_AFTER, ""));
    }
    exchange.sendResponseHeaders(reply.status(), body.length + (unfinished ? 1 : 0));
    exchange.getResponseBody().write(body);
    exchange.getResponseBody().flush();
    if (!reply.equals(Reply.STALL)) {
      exchange.close();
    }
  }

  private Reply usual(Request request) {
    String last = request.path().substring(request.path().lastIndexOf('/') + 1);
    if (request.path().contains("/configmaps/")) {
      return objects.stream()
          .filter(
              object ->
                  object.path("kind").asString().equals("ConfigMap")
                      && object.at("/metadata/name").asString().equals(last))
          .findFirst()
          .map(object -> new Reply(200, object.toString()))
          .orElse(Reply.status(404));
    }
    return switch (last) {
      case "version" -> new Reply(200, "{\"gitVersion\": \"v1.30.9\"}");
      case "openid-configuration" ->
          new Reply(200, "{\"issuer\": \"https://kubernetes.default.svc\"}");
      case "metrics" ->
          new Reply(
              200,
              """
          # TYPE apiserver_requested_deprecated_apis gauge
          apiserver_requested_deprecated_apis{group="",removed_release="",resource="endpoints",subresource="",version="v1"} 1
          apiserver_requested_deprecated_apis{group="flowcontrol.apiserver.k8s.io",removed_release="1.32",resource="flowschemas",subresource="",version="v1beta3"} 1
          """);
      default -> page(request.path().replaceAll("^/apis?/|/[^/]+$", ""), last, request.query());
    };
  }

  private Reply page(String apiVersion, String resource, String query) {
    List<JsonNode> all =
        objects.stream()
            .filter(object -> object.path("apiVersion").asString().equals(apiVersion))
            .filter(object -> resource.matches("(?i)" + object.path("kind").asString() + "e?s"))
            .toList();
    if (all.isEmpty() && !apiVersion.matches("v1|\\w+/.*|.*\\.k8s\\.io/.*")) {
      return Reply.status(404);
    }
    int from =
        query.contains("continue=")
            ? Integer.parseInt(query.replaceFirst(".*continue=from&", ""))
            : 0;
    int to = Math.min(all.size(), from + pageSize);
    ObjectNode list =
        JsonNodeFactory.instance.objectNode().put("kind", "List").put("apiVersion", apiVersion);
    list.putObject("metadata").put("continue", to < all.size() ? "from&" + to : "");
    list.putArray("items").addAll(all.subList(from, to));
    return new Reply(200, list.toString());
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
