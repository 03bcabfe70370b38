package dev.taorun.storage.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.taorun.CredentialException;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Uses two stand-ins on loopback: the service, and another host that it redirects to. */
class HubsTest {
  private static final String SHA256_OF_HELLO =
      "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";
  private static final String GIT_ID_OF_HELLO = "b6fc4c620b67d95f953a5c1c1230aaab5db5a1b0";

  private final Map<String, String> replies = new HashMap<>();
  private final List<String> seenByOtherHost = new CopyOnWriteArrayList<>();
  private HttpServer service;
  private HttpServer otherHost;

  private record Context(Map<String, String> environment) implements StorageContext {
    @Override
    public void notice(String message) {}
  }

  @BeforeEach
  void start() throws IOException {
    service = serve(this::answer);
    otherHost =
        serve(
            exchange -> {
              seenByOtherHost.add(
                  exchange.getRequestHeaders().getFirst("Authorization")
                      + " "
                      + exchange.getRequestHeaders().getFirst("Range"));
              reply(exchange, 200, "hello");
            });
  }

  @AfterEach
  void stop() {
    service.stop(0);
    otherHost.stop(0);
  }

  private static HttpServer serve(HttpHandler handler) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", handler);
    server.start();
    return server;
  }

  private static String urlOf(HttpServer server) {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private static void reply(HttpExchange exchange, int code, String body) throws IOException {
    exchange.sendResponseHeaders(code, body.isEmpty() ? -1 : body.length());
    exchange.getResponseBody().write(body.getBytes(UTF_8));
    exchange.close();
  }

  private void answer(HttpExchange exchange) throws IOException {
    String request = exchange.getRequestURI().toString();
    String login = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
    String body = replies.get(request);
    if (!login.equals(
        request.startsWith("/token") ? "Basic JG9hdXRodG9rZW46b2xk" : "Bearer good")) {
      reply(exchange, 401, "");
    } else if ("redirect".equals(body)) {
      exchange.getResponseHeaders().add("Location", urlOf(otherHost) + "/signed");
      reply(exchange, 302, "");
    } else {
      if (replies.containsKey(request + "&cursor=2")) {
        exchange
            .getResponseHeaders()
            .add("Link", "<" + urlOf(service) + request + "&cursor=2>; rel=\"next\"");
      }
      reply(exchange, body == null ? 404 : 200, requireNonNullElse(body, ""));
    }
  }

  private StorageBackend.Store open(StorageBackend backend, String variable, String value) {
    String url = urlOf(service);
    return backend.open(
        new Context(
            Map.of(
                "HF_ENDPOINT",
                url,
                "NGC_API_ENDPOINT",
                url,
                "NGC_AUTH_ENDPOINT",
                url,
                variable,
                value)));
  }

  @Test
  void huggingFaceIsPagedResumedAndChecked() throws IOException {
    String tree = "/api/datasets/org/set/tree/refs%2Fpr%2F1?recursive=true";
    replies.put(
        tree,
        "[{\"type\": \"directory\", \"path\": \"d\"}, {\"type\": \"file\", \"path\": \"d/a b\", \"size\": 5, \"oid\": \""
            + GIT_ID_OF_HELLO
            + "\"}]");
    replies.put(
        tree + "&cursor=2",
        "[{\"type\": \"file\", \"path\": \"big\", \"size\": 5, \"oid\": \"0\", \"lfs\": {\"oid\": \""
            + SHA256_OF_HELLO
            + "\"}}]");
    replies.put("/datasets/org/set/resolve/refs%2Fpr%2F1/d/a%20b", "redirect");
    StorageBackend.Store store = open(new HuggingFaceBackend(), "HF_TOKEN", "good");

    List<StoredObject> files =
        store.list(Location.parse("hf_dataset://org/set@refs%2Fpr%2F1")).toList();

    assertThat(files)
        .hasSize(2)
        .allMatch(file -> store.matches(file, Content.of("hello".getBytes(UTF_8))))
        .noneMatch(file -> store.matches(file, Content.of("jello".getBytes(UTF_8))));
    assertThat(store.read(files.get(0), 2, 3)).hasContent("llo");
    assertThat(seenByOtherHost).containsExactly("null bytes=2-4");
    assertThat(store.list(Location.parse("hf_model://org/absent"))).isEmpty();
  }

  @Test
  void ngcExchangesAnOldKeyAndReadsBothKindsOfListing() throws IOException {
    String files = "/v2/org/nvidia/team/tao/models/net/versions/v1.0/files";
    replies.put("/token?service=ngc&scope=group%2Fngc%3Anvidia%2Ftao", "{\"token\": \"good\"}");
    replies.put(
        files + "?page-size=1000&page-number=1",
        "{\"paginationInfo\": {\"totalPages\": 2}, \"modelFiles\": [{\"path\": \"net.pth\", \"sizeInBytes\": 5}]}");
    replies.put(
        files + "?page-size=1000&page-number=2",
        "{\"paginationInfo\": {\"totalPages\": 2}, \"urls\": [\""
            + urlOf(otherHost)
            + "/signed\"], \"filepath\": [\"labels\"]}");
    replies.put(files + "/net.pth", "redirect");
    StorageBackend.Store store = open(new NgcBackend(), "NGC_KEY", "old");

    List<StoredObject> listed = store.list(Location.parse("ngc://nvidia/tao/net:v1.0")).toList();

    assertThat(listed)
        .hasSize(2)
        .allSatisfy(file -> assertThat(store.read(file, 0, file.size())).hasContent("hello"));
    assertThat(seenByOtherHost).isNotEmpty().allMatch(request -> request.startsWith("null "));
  }

  @Test
  void aMissingOrRefusedCredentialIsNamedAndNotShown() {
    Location model = Location.parse("hf_model://org/gated");

    assertThatThrownBy(() -> open(new HuggingFaceBackend(), "OTHER", "").list(model))
        .isInstanceOf(CredentialException.class)
        .hasMessageContaining("set HF_TOKEN");
    assertThatThrownBy(() -> open(new HuggingFaceBackend(), "HF_TOKEN", "hunter2").list(model))
        .hasMessageContaining("refused HF_TOKEN")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> open(new NgcBackend(), "OTHER", ""))
        .isInstanceOf(CredentialException.class)
        .hasMessageContaining("Set NGC_KEY");
    assertThatThrownBy(
            () ->
                open(new NgcBackend(), "NGC_KEY", "nvapi-bad")
                    .list(Location.parse("ngc://org/net:1")))
        .hasMessageContaining("refused NGC_KEY");
  }
}
