package dev.taorun.storage.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.taorun.CredentialException;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Uses two stand-ins on loopback: the service, and another host that it redirects to. */
class HubsTest {
  private static final String SHA256_OF_HELLO =
      "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";
  private static final String GIT_ID_OF_HELLO = "b6fc4c620b67d95f953a5c1c1230aaab5db5a1b0";

  private static final Location NET = Location.parse("hf_model://org/net");

  private final Map<String, String> replies = new HashMap<>();
  private final List<String> seenByOtherHost = new CopyOnWriteArrayList<>();
  private final List<String> notices = new CopyOnWriteArrayList<>();

  /** While this holds a header, the service answers 429 with it. */
  private final Queue<String> rateLimits = new ConcurrentLinkedQueue<>();

  @TempDir private Path home;
  private HttpServer service;
  private HttpServer otherHost;

  private record Context(
      Map<String, String> environment, List<String> notices, boolean isForRemoteCaller)
      implements StorageContext {
    @Override
    public void notice(String message) {
      notices.add(message);
    }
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
    } else if (!rateLimits.isEmpty()) {
      exchange.getResponseHeaders().add("RateLimit", rateLimits.remove());
      reply(exchange, 429, "");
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
    Map<String, String> environment = new HashMap<>(Map.of("HOME", home.toString()));
    Stream.of("HF_ENDPOINT", "NGC_API_ENDPOINT", "NGC_AUTH_ENDPOINT")
        .forEach(name -> environment.put(name, urlOf(service)));
    environment.put(variable, value);
    return backend.open(new Context(environment, notices, false));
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
  void ngcIsPagedByReferenceAndReadFromSignedUrls() throws IOException {
    String model = "/v2/org/nvidia/team/tao/models/net";
    String listing = model + "/versions/v1.0/files?page-size=1000";
    String signed = "{\"urls\": [\"" + urlOf(otherHost) + "/signed?key=a%2Bb\"]}";
    replies.put(
        "/token?service=ngc&scope=group%2Fngc%3Anvidia&scope=group%2Fngc%3Anvidia%2Ftao",
        "{\"token\": \"good\"}");
    replies.put(
        listing,
        """
        {"paginationInfo": {"nextPage": "two=", "totalPages": 1}, "modelFiles":
          [{"path": "net.pth", "sizeInBytes": 5, "sha256_base64": "LPJNul+wow4m6DsqxbninhsWHlwfp0JecwQzYpOLmCQ="}]}""");
    replies.put(
        listing + "&page-reference=two%3D",
        """
        {"paginationInfo": {"nextPage": null}, "modelFiles": [{"path": "d/a b", "sizeInBytes": 5}]}""");
    replies.put(model + "/v1.0/files?path=net.pth", signed);
    replies.put(model + "/v1.0/files?path=d%2Fa+b", signed);
    StorageBackend.Store store = open(new NgcBackend(), "NGC_KEY", "old");

    List<StoredObject> listed = store.list(Location.parse("ngc://nvidia/tao/net:v1.0")).toList();

    assertThat(listed)
        .hasSize(2)
        .allSatisfy(file -> assertThat(store.read(file, 0, file.size())).hasContent("hello"));
    assertThat(listed.get(0).version()).contains("SHA-256:" + SHA256_OF_HELLO);
    assertThat(seenByOtherHost).containsExactly("null bytes=0-4", "null bytes=0-4");
  }

  @Test
  void anNgcVersionIsRefusedUntilItsUploadIsComplete() {
    replies.put("/token?service=ngc&scope=group%2Fngc%3Aorg", "{\"token\": \"good\"}");
    replies.put(
        "/v2/org/org/models/net/versions/1/files?page-size=1000",
        "{\"modelVersion\": {\"status\": \"UPLOAD_PENDING\"}, \"modelFiles\": []}");

    assertThatThrownBy(
            () -> open(new NgcBackend(), "NGC_KEY", "old").list(Location.parse("ngc://org/net:1")))
        .hasMessageContaining("in the state UPLOAD_PENDING");
  }

  @Test
  void aRevisionIsPinnedToItsCommit() {
    String commit = "c".repeat(40);
    replies.put("/api/models/org/net/revision/main?expand=sha", "{\"sha\": \"" + commit + "\"}");
    replies.put(
        "/api/datasets/org/set/revision/refs%2Fpr%2F1?expand=sha", "{\"sha\": \"" + commit + "\"}");
    Map<Location, Location> expected = new HashMap<>();
    Map.of(
            "hf_model://org/net", "hf_model://org/net@%s",
            "hf_model://org/net:onnx/a@b:c", "hf_model://org/net@%s:onnx/a@b:c",
            "hf_dataset://org/set@refs%2Fpr%2F1/train/", "hf_dataset://org/set@%s/train/")
        .forEach(
            (from, to) ->
                expected.put(Location.parse(from), Location.parse(to.replace("%s", commit))));
    Set<Location> inputs = new HashSet<>(expected.keySet());
    inputs.add(Location.parse("hf_model://org/fixed@" + commit));
    inputs.add(Location.parse("hf_model://org/absent"));

    assertThat(open(new HuggingFaceBackend(), "HF_TOKEN", "good").pin(inputs)).isEqualTo(expected);
    assertThat(notices).isEmpty();
  }

  @Test
  void aMirrorThatTellsNoCommitGivesANotice() {
    replies.put("/api/models/org/net/tree/main?recursive=true", treeOf("config.json"));

    assertThat(open(new HuggingFaceBackend(), "HF_TOKEN", "good").pin(Set.of(NET))).isEmpty();
    assertThat(notices).singleElement().asString().contains("does not tell the commit");
  }

  @ParameterizedTest
  @CsvSource({
    "HOME, '', .cache/huggingface/token",
    "XDG_CACHE_HOME, cache, cache/huggingface/token",
    "HF_HOME, hf, hf/token",
    "HF_TOKEN_PATH, mine, mine"
  })
  void theTokenFileIsFoundWhereTheHubsClientWritesIt(String variable, String value, String file)
      throws IOException {
    Files.createDirectories(home.resolve(file).getParent());
    Files.writeString(home.resolve(file), "good\r\n");
    replies.put("/api/models/org/net/tree/main?recursive=true", treeOf("config.json"));

    assertThat(open(new HuggingFaceBackend(), variable, home.resolve(value).toString()).list(NET))
        .hasSize(1);
  }

  @Test
  void theTokenFileYieldsToAVariableAndIsNeverLentToARemoteCaller() throws IOException {
    String file = Files.writeString(home.resolve("token"), "stored").toString();

    assertThat(tokenOf(false, Map.of("HF_TOKEN_PATH", file))).contains("stored");
    assertThat(tokenOf(false, Map.of("HF_TOKEN_PATH", file, "HF_TOKEN", "set"))).contains("set");
    assertThat(tokenOf(false, Map.of("HF_TOKEN_PATH", file, "HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")))
        .isEmpty();
    assertThat(tokenOf(true, Map.of("HF_TOKEN_PATH", file))).isEmpty();
  }

  private Optional<String> tokenOf(boolean remote, Map<String, String> environment) {
    return HuggingFaceToken.find(new Context(environment, notices, remote))
        .map(HuggingFaceToken::value);
  }

  @Test
  void aRateLimitIsWaitedOut() {
    replies.put("/api/models/org/net/tree/main?recursive=true", treeOf("config.json"));
    rateLimits.add("\"api\";r=0;t=0");
    Deadline window = Deadline.after(Duration.ofMillis(900));

    assertThat(open(new HuggingFaceBackend(), "HF_TOKEN", "good").list(NET)).hasSize(1);
    assertThat(window.hasPassed()).isTrue();
    assertThat(notices).containsExactly("The rate limit of Hugging Face is reached; waiting 1s.");
  }

  @Test
  void aLongRateLimitFailsAndHoldsBackFurtherRequests() {
    rateLimits.addAll(List.of("\"api\";r=0;t=3599", "not sent"));
    StorageBackend.Store store = open(new HuggingFaceBackend(), "HF_TOKEN", "good");

    for (int call = 0; call < 2; call++) {
      assertThatThrownBy(() -> store.list(NET)).hasMessageContainingAll("HTTP 429", "Try again in");
    }
    assertThat(rateLimits).containsExactly("not sent");
  }

  @Test
  void retryAfterCountsWhileTheWindowHasRequestsLeft() {
    Map<String, String> headers = Map.of("RateLimit", "\"api\";r=9;t=200", "Retry-After", "7");

    assertThat(RateLimit.pauseIn(name -> Optional.ofNullable(headers.get(name))))
        .contains(Duration.ofSeconds(7));
  }

  @Test
  void aFormatLeavesOutOnlyTheWeightsThatItHoldsToo() {
    String[] kept = {
      "config.json",
      "model-00001-of-00002.safetensors",
      "model.safetensors.index.json",
      "training_args.bin",
      "2_Dense/pytorch_model.bin",
      "vae/sd.safetensors",
      "original/params.json"
    };
    String[] duplicates = {
      "pytorch_model-00001-of-00002.bin",
      "pytorch_model.bin.index.json",
      "tf_model.h5",
      "flax_model.msgpack",
      "onnx/model.onnx",
      "original/consolidated.00.pth",
      "vae/sd.ckpt"
    };
    replies.put(
        "/api/models/org/net/tree/main?recursive=true",
        treeOf(Stream.concat(Stream.of(kept), Stream.of(duplicates)).toArray(String[]::new)));
    StorageBackend.Store store = open(new HuggingFaceBackend(), "HF_TOKEN", "good");
    Location chosen = Location.parse(NET + ":safetensors");

    assertThat(store.list(chosen).map(file -> chosen.relativize(file.location())))
        .containsExactly(kept);
    assertThat(store.list(NET)).hasSize(kept.length + duplicates.length);
    assertThatThrownBy(() -> store.list(Location.parse(NET + ":gguf")))
        .hasMessageContaining("its formats are [safetensors, pytorch, tensorflow, flax, onnx]");
    assertThatThrownBy(() -> store.list(Location.parse(NET + ":v1.0")))
        .hasMessageContaining("a revision follows an @");
  }

  private static String treeOf(String... paths) {
    return Stream.of(paths)
        .map("{\"type\": \"file\", \"path\": \"%s\", \"size\": 5}"::formatted)
        .collect(joining(",", "[", "]"));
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
