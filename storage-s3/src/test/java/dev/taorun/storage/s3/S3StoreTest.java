package dev.taorun.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Uses a stand-in, to cover stores that are stricter or more broken than the real test server. */
class S3StoreTest {
  private static final Location OBJECT = Location.parse("s3://sets/key");
  private static final String MD5_OF_HELLO = "\"5d41402abc4b2a76b9719d911017c592\"";

  private final Map<String, String> replyHeaders = new HashMap<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private HttpServer server;

  private record Context(Map<String, String> environment) implements StorageContext {
    @Override
    public void notice(String message) {}
  }

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          requests.add(
              (exchange.getRequestURI().getRawPath()
                      + " "
                      + exchange.getRequestHeaders().entrySet()
                      + " "
                      + body)
                  .toLowerCase(Locale.ROOT));
          replyHeaders.forEach(exchange.getResponseHeaders()::add);
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private StorageBackend.Store open(String... moreVariables) {
    Map<String, String> environment =
        new HashMap<>(
            Map.of(
                "HOME",
                "/nonexistent",
                "ACCESS_KEY",
                "a",
                "SECRET_KEY",
                "b",
                "S3_ENDPOINT_URL",
                "http://127.0.0.1:" + server.getAddress().getPort()));
    for (int i = 0; i < moreVariables.length; i += 2) {
      environment.put(moreVariables[i], moreVariables[i + 1]);
    }
    return new S3Backend().open(new Context(environment));
  }

  /**
   * Many compatible stores reject the SDK's default checksum trailers and chunked signing. A key
   * with a space, a plus or a percent sign must also be encoded exactly once.
   */
  @Test
  void anUploadToACustomEndpointIsPlain() {
    try (StorageBackend.Store store = open()) {
      store.write(
          Location.parse("s3://sets/day 1/a+b 50%.png"), Content.of("hello".getBytes(UTF_8)));
    }

    assertThat(requests)
        .singleElement()
        .asString()
        .startsWith("/sets/day%201/a%2bb%2050%25.png ")
        .endsWith(" hello")
        .doesNotContain("aws-chunked", "x-amz-trailer", "x-amz-checksum");
  }

  /**
   * A custom endpoint often has no host name for each bucket, yet some stores accept only that
   * form. Signing a URL contacts no server.
   */
  @ParameterizedTest
  @CsvSource({
    "auto, http://store.test:9000/sets/key?",
    "virtual, http://sets.store.test:9000/key?"
  })
  void theAddressingStyleCanBeSwitched(String style, String start) {
    try (StorageBackend.Store store =
        open("S3_ENDPOINT_URL", "http://store.test:9000", "S3_ADDRESSING_STYLE", style)) {
      assertThat(store.temporaryUrl(OBJECT, Duration.ofHours(1)).orElseThrow().toString())
          .startsWith(start)
          .contains("SignedHeaders=host&");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "hello, x-other, '', true",
    "jello, x-other, '', false",
    "jello, x-amz-server-side-encryption, aws:kms, true",
    "jello, x-amz-checksum-crc32, NhCmhg==, false",
  })
  void aCopyIsComparedWithWhateverChecksumThereIs(
      String copy, String header, String value, boolean matches) {
    replyHeaders.put(header, value);
    StoredObject hello = StoredObject.builder(OBJECT, 5).version(MD5_OF_HELLO).build();

    try (StorageBackend.Store store = open()) {
      assertThat(store.matches(hello, Content.of(copy.getBytes(UTF_8)))).isEqualTo(matches);
    }
  }
}
