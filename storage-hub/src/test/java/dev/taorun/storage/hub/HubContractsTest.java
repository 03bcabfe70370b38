package dev.taorun.storage.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpServer;
import dev.taorun.model.Location;
import dev.taorun.spi.StorageBackend;
import dev.taorun.testkit.StorageBackendContract;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;

/** Runs the storage contract for both hubs, against a stand-in that has one repository. */
class HubContractsTest {
  private abstract static class OnStandIn extends StorageBackendContract {
    private final Map<String, byte[]> files = new ConcurrentHashMap<>();
    private HttpServer server;

    /** The part of a file's URL that comes before the file's path. */
    abstract String filesUrl();

    /** The reply to a request that is not for a file's content. */
    String answer(URI request) {
      return listing(this::entries);
    }

    /**
     * Builds the reply that lists the files. {@code entries} expands the format of one entry, which
     * takes a file's path and then its size.
     */
    abstract String listing(UnaryOperator<String> entries);

    @BeforeEach
    void start() throws IOException {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.createContext(
          "/",
          exchange -> {
            String path = exchange.getRequestURI().getPath();
            byte[] body =
                path.startsWith(filesUrl())
                    ? files.get(path.substring(filesUrl().length()))
                    : answer(exchange.getRequestURI()).getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
          });
      server.start();
    }

    @AfterEach
    void stop() {
      server.stop(0);
    }

    private String entries(String format) {
      return files.entrySet().stream()
          .map(file -> format.formatted(file.getKey(), file.getValue().length))
          .collect(joining(",", "[", "]"));
    }

    @Override
    protected Map<String, String> environment() {
      String url = "http://127.0.0.1:" + server.getAddress().getPort();
      return Map.of("HF_ENDPOINT", url, "NGC_API_ENDPOINT", url, "NGC_KEY", "nvapi-key");
    }

    @Override
    protected boolean isWritable() {
      return false;
    }

    @Override
    protected void put(Location location, byte[] content) {
      files.put(newFolder().relativize(location), content);
    }
  }

  @Nested
  class HuggingFace extends OnStandIn {
    @Override
    protected StorageBackend plugin() {
      return new HuggingFaceBackend();
    }

    @Override
    protected Location newFolder() {
      return Location.parse("hf_model://org/net");
    }

    @Override
    String filesUrl() {
      return "/org/net/resolve/main/";
    }

    @Override
    String listing(UnaryOperator<String> entries) {
      return entries.apply("{\"type\": \"file\", \"path\": \"%s\", \"size\": %d}");
    }
  }

  @Nested
  class Ngc extends OnStandIn {
    @Override
    protected StorageBackend plugin() {
      return new NgcBackend();
    }

    @Override
    protected Location newFolder() {
      return Location.parse("ngc://org/net:1");
    }

    @Override
    String filesUrl() {
      return "/signed/";
    }

    @Override
    String answer(URI request) {
      return request.getPath().equals("/v2/org/org/models/net/1/files")
          ? "{\"urls\": [\"%s\"]}"
              .formatted(signed(request.getRawQuery().substring("path=".length())))
          : super.answer(request);
    }

    private String signed(String encodedPath) {
      return environment().get("NGC_API_ENDPOINT") + filesUrl() + encodedPath.replace("+", "%20");
    }

    @Override
    String listing(UnaryOperator<String> entries) {
      return "{\"modelFiles\": " + entries.apply("{\"path\": \"%s\", \"sizeInBytes\": %d}") + "}";
    }
  }
}
