package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * Passes a client's requests on to the real API server, and holds back those that a test names. So
 * a test decides who wins a race. A request is written as {@code DELETE /jobs/job-abcde}, without
 * its group and namespace, and a watch as {@code WATCH /jobs}.
 */
public final class ApiGate implements AutoCloseable {
  private final URI target;
  private final HttpClient upstream;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Hold> holds = new CopyOnWriteArrayList<>();
  private final List<String> answered = new CopyOnWriteArrayList<>();
  private final List<InputStream> watches = new CopyOnWriteArrayList<>();

  /** Requests that wait until they are released. */
  public static final class Hold {
    private final Predicate<String> selector;
    private final CountDownLatch reached = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);

    private Hold(Predicate<String> selector) {
      this.selector = selector;
    }

    /** Returns once a request is waiting. */
    public void awaitRequest() {
      Patiently.until(() -> assertThat(reached.getCount()).as("requests yet to come").isZero());
    }

    public void release() {
      released.countDown();
    }
  }

  ApiGate(URI target, byte[] certificateAuthority) throws IOException, GeneralSecurityException {
    this.target = target;
    this.upstream =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .sslContext(trusting(certificateAuthority))
            .build();
    this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  /** The keys of a kubeconfig's cluster that lead through the gate. */
  public String clusterKeys() {
    return "server: 'http://127.0.0.1:" + server.getAddress().getPort() + "'";
  }

  /** Holds every request from now on that matches the pattern. */
  public Hold hold(String pattern) {
    return hold(request -> request.matches(pattern));
  }

  public Hold hold(Predicate<String> selector) {
    Hold hold = new Hold(selector);
    holds.add(hold);
    return hold;
  }

  /** The requests that the API server has answered, oldest first. */
  public List<String> answered() {
    return List.copyOf(answered);
  }

  /** Ends the open watches, as a proxy's time limit does. */
  public void cutWatches() throws IOException {
    for (InputStream watch : watches) {
      watch.close();
    }
  }

  /** Requests that are still held never arrive. */
  @Override
  public void close() throws IOException {
    threads.shutdownNow();
    cutWatches();
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    String request = nameOf(exchange);
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      for (Hold hold : holds) {
        if (hold.selector.test(request)) {
          hold.reached.countDown();
          hold.released.await();
        }
      }
      pass(exchange, request, body);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void pass(HttpExchange exchange, String request, byte[] body)
      throws IOException, InterruptedException {
    HttpRequest.Builder copy =
        HttpRequest.newBuilder(URI.create(target + exchange.getRequestURI().toString()))
            .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body));
    for (String header : List.of("Authorization", "Accept", "Content-Type")) {
      exchange
          .getRequestHeaders()
          .getOrDefault(header, List.of())
          .forEach(value -> copy.header(header, value));
    }
    HttpResponse<InputStream> reply =
        upstream.send(copy.build(), HttpResponse.BodyHandlers.ofInputStream());
    answered.add(request);
    exchange.sendResponseHeaders(reply.statusCode(), 0);
    exchange.getResponseBody().flush();
    try (InputStream content = reply.body()) {
      if (request.startsWith("WATCH ")) {
        watches.add(content);
      }
      byte[] buffer = new byte[1 << 14];
      for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
        exchange.getResponseBody().write(buffer, 0, count);
        // A watch's events must arrive as they happen.
        exchange.getResponseBody().flush();
      }
    }
  }

  private static String nameOf(HttpExchange exchange) {
    URI uri = exchange.getRequestURI();
    boolean watch = String.valueOf(uri.getQuery()).contains("watch=true");
    return (watch ? "WATCH" : exchange.getRequestMethod())
        + " "
        + uri.getPath().replaceFirst(".*/namespaces/[^/]+", "");
  }

  private static SSLContext trusting(byte[] certificate)
      throws IOException, GeneralSecurityException {
    KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
    authorities.load(null, null);
    authorities.setCertificateEntry(
        "cluster",
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(certificate)));
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(authorities);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }
}
