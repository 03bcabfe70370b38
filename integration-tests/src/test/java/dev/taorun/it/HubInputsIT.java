package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.taorun.it.harness.LocalOutputs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Jobs that read a stand-in for Hugging Face, whose only file holds the id of its commit. */
class HubInputsIT extends LocalOutputs {
  private static final String FIRST = "1".repeat(40);
  private static final String SECOND = "2".repeat(40);
  private static final String SCRIPT = "cat ../net/commit; echo; echo x >out";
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
    boolean known =
        ("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"));
    exchange.sendResponseHeaders(known ? 200 : 401, body.length());
    exchange.getResponseBody().write(body.getBytes(UTF_8));
    exchange.close();
  }

  @Test
  void everyRankAndAResumeGetTheCommitOfTheSubmit() {
    String id = run("num_nodes: 2");

    assertThat(logOf(id, 0)).contains(FIRST);
    assertThat(logOf(id, 1)).contains(FIRST);
    assertThat(afterResume(id, 0, SCRIPT, "--set", "num_nodes=1")).contains(FIRST);
    assertThat(user.history()).doesNotContain(TOKEN);
  }

  @Tag("slow")
  @Test
  void anotherMachineFindsThePinAmongTheResultsAndANewJobGetsTheNewCommit() {
    String id = run("");
    user = user.elsewhere();

    assertThat(logOf(run("resume_from: ['file://" + stored(id, "") + "']"), 0)).contains(FIRST);
    assertThat(logOf(run(""), 0)).contains(SECOND);
  }

  private String run(String keys) {
    String id = submit("inputs: {net/: 'hf_model://org/net'}\n" + keys, SCRIPT);
    user.taorun("wait", id).ok();
    return id;
  }

  private List<String> logOf(String id, int rank) {
    return user.taorun("logs", id, "--rank", Integer.toString(rank)).ok().commandLines();
  }
}
