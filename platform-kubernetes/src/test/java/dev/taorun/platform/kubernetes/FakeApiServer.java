package dev.taorun.platform.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.taorun.Taorun;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An API server on loopback, for faults that the real one cannot be made to show. */
final class FakeApiServer implements AutoCloseable {
  final List<String> requests = new CopyOnWriteArrayList<>();
  private final Map<String, HttpHandler> routes = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  FakeApiServer() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::dispatch);
    server.setExecutor(threads);
    server.start();
  }

  /** Handles requests whose {@code METHOD /path} matches the pattern. */
  void on(String pattern, HttpHandler handler) {
    routes.put(pattern, handler);
  }

  void on(String pattern, String json) {
    on(pattern, exchange -> reply(exchange, 200, json));
  }

  static void reply(HttpExchange exchange, int code, String json) throws IOException {
    exchange.sendResponseHeaders(code, 0);
    exchange.getResponseBody().write(json.getBytes(UTF_8));
    exchange.close();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /**
   * Builds a facade whose kubeconfig points to this server, with the given YAML as its user entry.
   */
  Taorun.Builder facade(Path home, String user) throws IOException {
    Path config =
        Files.writeString(
            home.resolve("kubeconfig"),
            """
            current-context: fake
            contexts: [{name: fake, context: {cluster: fake, user: fake}}]
            clusters: [{name: fake, cluster: {server: "%s"}}]
            users: [{name: fake, user: %s}]
            """
                .formatted(url(), user));
    return Taorun.builder()
        .environment(
            Map.of(
                "HOME",
                home.toString(),
                "KUBECONFIG",
                config.toString(),
                "TAO_SKILL_BANK_PATH",
                home.toString(),
                "PATH",
                System.getenv("PATH")))
        .notices(notice -> {});
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void dispatch(HttpExchange exchange) throws IOException {
    String request =
        exchange.getRequestMethod()
            + " "
            + exchange
                .getRequestURI()
                .getPath()
                .replace("/namespaces/default", "")
                .replaceFirst("^/apis?(/batch)?/v1", "");
    requests.add(request);
    Optional<HttpHandler> handler =
        routes.entrySet().stream()
            .filter(route -> request.matches(route.getKey()))
            .map(Map.Entry::getValue)
            .findFirst();
    handler.orElse(unknown -> reply(unknown, 404, "{\"message\": \"not found\"}")).handle(exchange);
  }
}
