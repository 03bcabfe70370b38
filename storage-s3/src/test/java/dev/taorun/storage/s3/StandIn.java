package dev.taorun.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.taorun.model.Location;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** A server with scripted replies, for what only Amazon's S3 does, and a caller who uses it. */
final class StandIn implements StorageContext, AutoCloseable {
  final List<Request> requests = new CopyOnWriteArrayList<>();
  final List<String> notices = new CopyOnWriteArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private final HttpServer server;
  private volatile Function<Request, Reply> script = request -> new Reply(200, "");

  record Request(String method, String uri, Headers headers) {}

  record Reply(int status, String body) {}

  /** A runner on a cluster. */
  record Pod(boolean ownIdentity, List<Location> locations) implements RunnerSite {
    @Override
    public boolean remote() {
      return true;
    }
  }

  StandIn(Path home) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
          Request request =
              new Request(
                  exchange.getRequestMethod(),
                  exchange.getRequestURI().toString(),
                  exchange.getRequestHeaders());
          requests.add(request);
          Reply reply = script.apply(request);
          byte[] body = reply.body().getBytes(UTF_8);
          exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    environment.put("HOME", home.toString());
    environment.put("PATH", home + "/bin");
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  StandIn with(String name, String value) {
    environment.put(name, value);
    return this;
  }

  void answer(Function<Request, Reply> replies) {
    script = replies;
  }

  StorageBackend.Store open() {
    return new S3Backend().open(this);
  }

  @Override
  public Map<String, String> environment() {
    return environment;
  }

  @Override
  public void notice(String message) {
    notices.add(message);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
