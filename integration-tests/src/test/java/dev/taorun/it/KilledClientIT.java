package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KilledClientIT extends OnCluster {
  /**
   * Each step but the last is a POST: the Job, then its Service, Secret and ConfigMap, then the
   * release.
   */
  @ParameterizedTest(name = "before change {0}")
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void aClientThatIsKilledHoldsNoGpuAndLeavesAReadableHistory(int step) throws Exception {
    assumeScriptCluster();
    AtomicInteger changes = new AtomicInteger();
    CountDownLatch reached = new CountDownLatch(1);
    HttpServer gate =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    gate.createContext(
        "/",
        exchange -> {
          if (!exchange.getRequestMethod().equals("GET") && changes.incrementAndGet() >= step) {
            reached.countDown();
          } else {
            pass(exchange);
          }
        });
    gate.start();
    User gated =
        withKubeconfig("server: 'http://127.0.0.1:" + gate.getAddress().getPort() + "'", "");
    try (Child submit =
        gated.start(
            "submit", job("num_nodes: 2\ngpu_count: 1\nkeep_logs: true\ncommand: sleep 600"))) {
      assertThat(reached.await(2, TimeUnit.MINUTES)).as(submit.err()).isTrue();
      submit.kill();
    } finally {
      gate.stop(0);
    }

    String id =
        user.home()
            .resolve(".taorun/history")
            .toFile()
            .list((folder, name) -> name.endsWith(".json"))[0]
            .replace(".json", "");
    assertThat(user.taorun("status", id).ok().out())
        .contains(step == 1 ? "Unknown" : "submit is not finished");
    assertThat(user.taorun("doctor").ok().out().contains("taorun cancel " + id))
        .isEqualTo(step > 1);
    assertThat(objects()).noneMatch(name -> name.startsWith("pod/"));
    user.taorun("cancel", id).ok();
    Patiently.until(() -> assertThat(objects()).isEmpty());
  }

  private void pass(HttpExchange exchange) throws IOException {
    Path body =
        Files.write(
            Files.createTempFile(user.home(), "request", ".json"),
            exchange.getRequestBody().readAllBytes());
    String path = exchange.getRequestURI().toString();
    Run reply =
        exchange.getRequestMethod().equals("GET")
            ? kubectl("get", "--raw", path)
            : kubectl(body, "create", "--raw", path, "-f", "-");
    exchange.sendResponseHeaders(reply.exitCode() == 0 ? 200 : 400, 0);
    exchange.getResponseBody().write(reply.out().getBytes(UTF_8));
    exchange.close();
  }
}
