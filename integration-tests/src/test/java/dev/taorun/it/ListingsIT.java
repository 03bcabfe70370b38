package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.taorun.it.harness.User;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The packaged product, on the local platform, against a stand-in for what the real store cannot be
 * made to hold: a million objects, or an archived one.
 */
class ListingsIT {
  private static final int PAGE = 1000;
  private static final Pattern TOKEN = Pattern.compile("continuation-token=(\\d+)");
  private static final String OBJECT =
      "<Contents><Key>set/train/class-%04d/a-picture-with-a-long-name-%07d.jpg</Key><Size>%d</Size><StorageClass>%s</StorageClass>"
          + "<ETag>\"d41d8cd98f00b204e9800998ecf8427e\"</ETag><LastModified>2026-01-01T00:00:00Z</LastModified></Contents>";

  private HttpServer store;
  private User user;
  private volatile int pages;
  private volatile int archived = -1;

  @BeforeEach
  void start(@TempDir Path home) throws IOException {
    store = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    store.createContext("/", this::answer);
    store.start();
    user =
        User.at(home)
            .packaged()
            .with("S3_ENDPOINT_URL", "http://127.0.0.1:" + store.getAddress().getPort())
            .with("S3_ANONYMOUS_BUCKETS", "*");
  }

  @AfterEach
  void stop() {
    store.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    String query = String.valueOf(exchange.getRequestURI().getQuery());
    boolean lists = query.contains("list-type");
    byte[] body =
        (lists ? page(query) : "<Error><Code>InvalidObjectState</Code></Error>").getBytes(UTF_8);
    exchange.sendResponseHeaders(lists ? 200 : 403, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  private String page(String query) {
    int page =
        TOKEN
            .matcher(query)
            .results()
            .mapToInt(token -> Integer.parseInt(token.group(1)))
            .findFirst()
            .orElse(0);
    String next =
        "<IsTruncated>true</IsTruncated><NextContinuationToken>%d</NextContinuationToken>";
    return IntStream.range(page * PAGE, (page + 1) * PAGE)
        .mapToObj(
            n ->
                OBJECT.formatted(
                    page, n, n == archived ? 1 : 0, n == archived ? "GLACIER" : "STANDARD"))
        .collect(
            joining(
                "",
                "<ListBucketResult>" + (page + 1 < pages ? next.formatted(page + 1) : ""),
                "</ListBucketResult>"));
  }

  private String job() {
    return user.write(
        "job.yaml",
        "platform: local\ngpu_count: 0\ninputs: {data: 's3://sets/set/'}\ncommand: find data/ -type f | wc -l");
  }

  @Test
  void anArchivedObjectRefusesTheSubmit() {
    pages = 3;
    archived = 2500;

    assertThat(user.taorun("submit", job()).exits(2).err())
        .contains("inputs.data", "0002500.jpg is archived");
    assertThat(user.history()).isEmpty();
  }

  /** The runner has the same heap here as in a pod. */
  @Tag("slow")
  @Test
  void aMillionObjectsFitInTheRunnersMemory() {
    pages = 1000;

    assertThat(user.taorun("run", job()).ok().lines()).contains("1000000");
  }
}
