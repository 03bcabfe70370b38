package example.plugin;

import com.sun.net.httpserver.HttpServer;
import dev.taorun.model.Location;
import dev.taorun.spi.StorageBackend;
import dev.taorun.testkit.StorageBackendContract;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Runs the contract against a plain HTTP server that ignores Range headers. */
class WebStorageTest extends StorageBackendContract {
  private final Map<String, byte[]> files = new ConcurrentHashMap<>();
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          byte[] file = files.get(exchange.getRequestURI().getPath().substring(1));
          if (file == null) {
            exchange.sendResponseHeaders(404, -1);
          } else if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseHeaders().set("Content-Length", Integer.toString(file.length));
            exchange.sendResponseHeaders(200, -1);
          } else {
            exchange.sendResponseHeaders(200, file.length);
            exchange.getResponseBody().write(file);
          }
          exchange.close();
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Override
  protected StorageBackend plugin() {
    return new WebStorage();
  }

  @Override
  protected Location newFolder() {
    return Location.parse("http://127.0.0.1:" + server.getAddress().getPort() + "/files");
  }

  @Override
  protected boolean isWritable() {
    return false;
  }

  @Override
  protected boolean hasFolders() {
    return false;
  }

  @Override
  protected void put(Location location, byte[] content) {
    files.put(location.path(), content);
  }
}
