package dev.taorun.it;

import org.junit.jupiter.api.AfterEach;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import dev.taorun.it.harness.LocalOutputs;
import dev.taorun.it.harness.Run;
import org.junit.jupiter.api.Test;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** Jobs that read a stand-in for Hugging Face, whose only file holds the id of its commit. */
class HubInputsIT extends LocalOutputs {
  private static final String FIRST = "1".repeat(40);
  private static final String SECOND = "2".repeat(40);
  private static final String INPUTS = "inputs: {net/: 'hf_model://org/net'}\n";
  private static final String TOKEN = "hf_from_the_file";

  /** The branch moves as soon as its commit has been asked for. */
  private final AtomicReference<String> main = new AtomicReference<>(FIRST);

  private HttpServer hub;

  @BeforeEach
  void startHub() throws IOException {
    hub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    hub.createContext("/", this::answer);
    hub.start();
    user = user.with("HF_ENDPOINT", "http://127.0.0.1:" + hub.getAddress().getPort());
    user = user.with("HF_TOKEN_PATH", user.write("login/token", TOKEN + "\n"));
  }

  @AfterEach
  void stopHub() {
    hub.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    String body;
    if (path.contains("/revision/")) {
      body = "{\"sha\": \"" + main.getAndSet(SECOND) + "\"}";
    } else if (path.contains("/tree/")) {
      body = "[{\"type\": \"file\", \"path\": \"commit\", \"size\": 40}]";
    } else {
      body = path.replaceFirst(".*/resolve/(\\w+)/commit", "$1").replace("main", main.get());
    }
    boolean known = ("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"));
    exchange.sendResponseHeaders(known ? 200 : 401, body.length());
    exchange.getResponseBody().write(body.getBytes(UTF_8));
    exchange.close();
  }

  @Test
  void everyRankAndEveryResumeGetsTheCommitOfTheSubmit() {
    String script = "cat ../net/commit; echo; echo x >out";
    String id = submit(INPUTS + "num_nodes: 2", script);
    user.taorun("wait", id).ok();

    for (String rank : List.of("0", "1")) {
      assertThat(user.taorun("logs", id, "--rank", rank).ok().commandLines()).contains(FIRST);
    }
    assertThat(stored(id, ".taorun/pins.json")).content().contains("hf_model://org/net@" + FIRST);
    String resumed = resume(id, script, "--set", "num_nodes=1");
    assertThat(user.taorun("logs", resumed).ok().commandLines()).contains(FIRST);
    assertThat(user.history()).doesNotContain(TOKEN);

    user = user.elsewhere();
    String moved =
        submit(INPUTS + "resume_from: ['file://" + stored(resumed, "") + "']", script);
    user.taorun("wait", moved).ok();
    assertThat(user.taorun("logs", moved).ok().commandLines()).contains(FIRST);

    String fresh = submit(INPUTS, script);
    user.taorun("wait", fresh).ok();
    assertThat(user.taorun("logs", fresh).ok().commandLines()).contains(SECOND);
  }
}
