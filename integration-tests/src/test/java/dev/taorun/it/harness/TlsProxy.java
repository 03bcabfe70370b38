package dev.taorun.it.harness;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * Stands in for an ingress. It ends TLS, serves under a path of its own, and passes each request to
 * the next of its servers in turn.
 */
public final class TlsProxy implements AutoCloseable {
  private static final String PREFIX = "/tools/taorun";
  private static final String PASSWORD = "of-no-worth";
  private static final Pattern OF_ONE_CONNECTION =
      Pattern.compile("(?i)connection|content-length|host|transfer-encoding");

  private final List<URI> servers;
  private final AtomicInteger turn = new AtomicInteger();
  private final AtomicIntegerArray answered;
  private final HttpClient upstream =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpsServer listener;

  /** Makes its self-signed certificate in the folder. */
  public TlsProxy(Path folder, URI... servers) throws IOException, GeneralSecurityException {
    this.servers = List.of(servers);
    this.answered = new AtomicIntegerArray(servers.length);
    listener = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    listener.setHttpsConfigurator(new HttpsConfigurator(selfSigned(folder.resolve("proxy.p12"))));
    listener.createContext(PREFIX + "/", this::pass);
    listener.setExecutor(threads);
    listener.start();
  }

  public URI url() {
    return URI.create("https://127.0.0.1:" + listener.getAddress().getPort() + PREFIX);
  }

  /** How many requests each server has answered. */
  public List<Integer> answered() {
    return IntStream.range(0, servers.size()).mapToObj(answered::get).toList();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    listener.stop(0);
  }

  private void pass(HttpExchange exchange) throws IOException {
    int server = turn.getAndIncrement() % servers.size();
    String path = exchange.getRequestURI().toString().substring(PREFIX.length());
    try (exchange) {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(URI.create(servers.get(server) + path))
              .method(
                  exchange.getRequestMethod(),
                  HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()));
      copy(exchange.getRequestHeaders(), request::header);
      HttpResponse<byte[]> reply =
          upstream.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
      answered.incrementAndGet(server);
      copy(reply.headers().map(), exchange.getResponseHeaders()::add);
      exchange.sendResponseHeaders(reply.statusCode(), reply.body().length);
      exchange.getResponseBody().write(reply.body());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void copy(Map<String, List<String>> headers, BiConsumer<String, String> target) {
    headers.forEach(
        (name, values) -> {
          if (!OF_ONE_CONNECTION.matcher(name).matches()) {
            values.forEach(value -> target.accept(name, value));
          }
        });
  }

  private static SSLContext selfSigned(Path file) throws IOException, GeneralSecurityException {
    Child.run(
            System.getProperty("java.home") + "/bin/keytool",
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=proxy",
            "-storepass",
            PASSWORD,
            "-keystore",
            file.toString())
        .ok();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }
}
