package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.Taorun;
import dev.taorun.http.ApiServer;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.testkit.InMemoryJob;
import dev.taorun.testkit.InMemoryPlatform;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gives each test a server on the in-memory platform and store, with the callers ada and bob. The
 * server has a store key of its own, which it must never use.
 */
public abstract class WithFakeServer {
  protected static final String JOB = "image: any\ncommand: train\n";
  protected static final String ADAS_KEY = "adas-store-key";
  protected static final String OWN_KEY = "secrets: {ACCESS_KEY: " + ADAS_KEY + "}\n";
  protected static final String STORING_JOB =
      JOB + "outputs: [/results/]\nresults_root: memory://bucket/runs\n" + OWN_KEY;
  private static final String SERVERS_KEY = "servers-store-key";

  protected final InMemoryPlatform platform = new InMemoryPlatform();
  protected final GuardedStorage storage = new GuardedStorage(ADAS_KEY, SERVERS_KEY);
  protected final List<String> audit = new CopyOnWriteArrayList<>();
  @TempDir protected Path home;
  protected Taorun taorun;
  protected ApiServer server;
  protected Api ada;
  protected Api bob;

  @BeforeEach
  void start() {
    taorun =
        platform
            .facade(home)
            .environment(Map.of("TAORUN_HOME", home.toString(), "ACCESS_KEY", SERVERS_KEY))
            .storage(storage)
            .notices(notice -> {})
            .build();
    serve(settings -> settings);
  }

  @AfterEach
  void stop() {
    server.close();
    taorun.close();
  }

  protected void restart(UnaryOperator<ApiServer.Builder> settings) {
    server.close();
    serve(settings);
  }

  protected Api as(String user) {
    return new Api(server.url(), Map.of("Authorization", "Bearer " + user + "-token"));
  }

  protected static JobId idOf(String jobPath) {
    return new JobId(jobPath.substring(jobPath.lastIndexOf('/') + 1));
  }

  protected InMemoryJob jobAt(String jobPath) {
    return platform.job(idOf(jobPath));
  }

  /** Stores a file in the job's folder, as its runner would, and returns the URI. */
  protected String store(String jobPath, String path, String content) {
    String uri = "memory://bucket/runs/" + idOf(jobPath) + "/" + path;
    storage.put(uri, content);
    return uri;
  }

  /** Stores one of taorun's own records. Its keys are written as JSON with single quotes. */
  protected String storeRecord(String jobPath, String name, String keys) {
    return store(jobPath, ".taorun/" + name, recordOf(keys));
  }

  protected static String recordOf(String keys) {
    return ("{'format_version': 1, " + keys + "}").replace('\'', '"');
  }

  /** Waits until the server has saved the ended job's outcome, and then lets its TTL expire. */
  protected void expire(String jobPath) {
    Patiently.until(
        () -> assertThat(home.resolve("announced/" + idOf(jobPath) + ".json")).exists());
    platform.remove(idOf(jobPath));
    Patiently.until(() -> ada.get(jobPath + "/results").is(403));
  }

  /** The audit's lines, each as its user, action and status. */
  protected List<String> audited() {
    return audit.stream()
        .map(line -> new Run(0, line, "").json())
        .map(
            line ->
                String.join(
                    " ",
                    line.path("user").asText(),
                    line.path("action").asText(),
                    line.path("status").asText()))
        .toList();
  }

  private void serve(UnaryOperator<ApiServer.Builder> settings) {
    server =
        settings
            .apply(ApiServer.builder(taorun).port(0).requestsPerSecond(1000))
            .token("ada-token", Caller.builder("ada").build())
            .token("bob-token", Caller.builder("bob").build())
            .audit(audit::add)
            .notices(notice -> {})
            .start();
    ada = as("ada");
    bob = as("bob");
  }
}
