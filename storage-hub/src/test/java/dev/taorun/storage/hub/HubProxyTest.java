package dev.taorun.storage.hub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.taorun.CredentialException;
import dev.taorun.model.Location;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class HubProxyTest {
  private record Context(Map<String, String> environment) implements StorageContext {
    @Override
    public void notice(String message) {}
  }

  @Test
  void aHubIsReachedThroughTheCallersProxy() throws IOException {
    List<String> hosts = new CopyOnWriteArrayList<>();
    HttpServer proxy =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    proxy.createContext(
        "/",
        exchange -> {
          hosts.add(exchange.getRequestURI().getHost());
          exchange.sendResponseHeaders(403, -1);
          exchange.close();
        });
    proxy.start();
    Context context =
        new Context(
            Map.of(
                "HOME", "/nonexistent",
                "HF_ENDPOINT", "http://hub.test",
                "HTTP_PROXY", "127.0.0.1:" + proxy.getAddress().getPort()));

    try (StorageBackend.Store store = new HuggingFaceBackend().open(context)) {
      assertThatThrownBy(() -> store.stat(Location.parse("hf_model://org/net/config.json")))
          .isInstanceOf(CredentialException.class);
    } finally {
      proxy.stop(0);
    }
    assertThat(hosts).containsOnly("hub.test");
  }
}
