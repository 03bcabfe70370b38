package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.Taorun;
import dev.taorun.http.ApiServer;
import dev.taorun.it.harness.Api;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Run;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.testkit.InMemoryJob;
import dev.taorun.testkit.InMemoryPlatform;
import dev.taorun.testkit.InMemoryStorage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the HTTP server's tokens, limits and audit on the in-memory platform and store. */
class ServerRulesTest {
  private static final String JOB = "image: any\ncommand: train\n";

  private final InMemoryPlatform platform = new InMemoryPlatform();
  private final InMemoryStorage storage = new InMemoryStorage();
  private final List<String> audit = new CopyOnWriteArrayList<>();

  @TempDir Path home;
  private Taorun taorun;
  private ApiServer server;
  private Api ada;
  private Api bob;

  @AfterEach
  void stop() {
    server.close();
    taorun.close();
  }

  @Test
  void aRequestWithoutAKnownTokenIsRefusedAndChangesNothing() {
    start(settings -> settings);
    Api anonymous = new Api(server.url(), Map.of());

    for (Api stranger :
        List.of(anonymous, as("nobody"), anonymous.with("Authorization", "Basic ada-token"))) {
      stranger.post("/v1/jobs", JOB).is(401);
      stranger.get("/v1/jobs").is(401);
      stranger.get("/metrics").is(401);
    }

    anonymous.get("/healthz").is(200);
    assertThat(taorun.list(JobQuery.all())).isEmpty();
  }

  @Test
  void onlyTheOwnerReachesAJobAndItsResults() {
    start(settings -> settings);
    String job = ada.submit(JOB + "outputs: [/results/]\nresults_root: memory://bucket/runs");
    String folder = jobAt(job).print(0, "training").launch().resultsDir().orElseThrow().toString();
    storage.put(folder.replaceFirst("/?$", "/results/model"), "weights".getBytes(UTF_8));

    for (String part :
        List.of("", "/logs", "/replicas", "/metrics", "/results", "/results/results/model")) {
      ada.get(job + part).is(200);
      bob.get(job + part).is(404);
    }
    bob.post(job + "/cancel", "").is(404);
    bob.post(job + "/resume", "").is(404);

    assertThat(bob.get("/v1/jobs").is(200).json()).isEmpty();
    ada.awaitState(job, "Running");
  }

  @Test
  void aRefusalNamesEachFieldAndCreatesNothing() {
    start(settings -> settings);

    assertThat(ada.post("/v1/jobs", JOB + "workdir: .\nsecret_env: [A]").is(403).wrongFields())
        .containsExactly("workdir", "secret_env");
    assertThat(ada.post("/v1/jobs?dryrun=true", JOB).is(400).wrongFields())
        .containsExactly("dryrun");
    ada.post("/v1/jobs?dry_run=true", JOB).is(200);

    assertThat(taorun.list(JobQuery.all())).isEmpty();
  }

  @Test
  void aBodyMayHaveOneMebibyteAndNoMore() {
    start(settings -> settings);
    String largest = JOB + ("#".repeat(1023) + "\n").repeat(1024).substring(JOB.length());

    ada.post("/v1/jobs", largest).is(201);
    ada.post("/v1/jobs", largest + "\n").is(413);
  }

  @Test
  void anIdempotencyKeyRepeatsItsJobAndRefusesAnother() {
    start(settings -> settings);
    Api keyed = ada.with("Idempotency-Key", "once");

    String job = keyed.submit(JOB);

    assertThat(keyed.submit(JOB)).isEqualTo(job);
    keyed.post("/v1/jobs", JOB + "name: other").is(422);
    assertThat(bob.with("Idempotency-Key", "once").submit(JOB)).isNotEqualTo(job);
    assertThat(ada.get("/v1/jobs").json()).hasSize(1);
  }

  @Test
  void oneCallersRateLeavesTheOthersServed() {
    start(settings -> settings.requestsPerSecond(1));

    assertThat(Collections.nCopies(100, ada).stream().map(caller -> caller.get("/v1/jobs")))
        .filteredOn(reply -> reply.status() == 429)
        .isNotEmpty()
        .allMatch(reply -> reply.headers().firstValue("Retry-After").isPresent());
    bob.get("/v1/jobs").is(200);
  }

  @Test
  void eachCallerHasItsOwnLimitOfOpenLogs() throws IOException, InterruptedException {
    start(settings -> settings.streams(1));
    String adas = ada.submit(JOB);
    String bobs = bob.submit(JOB);
    jobAt(adas).print(0, "one");
    jobAt(bobs).complete();

    try (InputStream log = ada.open(adas + "/logs?follow=true").body()) {
      assertThat(log.readNBytes(4)).asString(UTF_8).isEqualTo("one\n");
      ada.get(adas + "/logs?follow=true").is(429);
      bob.get(bobs + "/logs?follow=true").is(200);
    }

    Patiently.until(() -> assertThat(ada.get("/metrics").body()).contains("taorun_http_streams 0"));
  }

  @Test
  void theAuditHasEveryChangeThatWasAskedForAndNoSecret() {
    start(settings -> settings);

    ada.post("/v1/jobs?dry_run=true", JOB).is(200);
    String job = ada.submit(JOB + "secrets: {MINE: adas-secret}");
    ada.get(job).is(200);
    bob.post(job + "/cancel", "").is(404);
    ada.post(job + "/cancel", "").is(200);

    Patiently.until(
        () ->
            assertThat(audit)
                .map(line -> new Run(0, line, "").json())
                .map(
                    line ->
                        line.path("user").asText()
                            + " "
                            + line.path("action").asText()
                            + " "
                            + line.path("status"))
                .containsExactlyInAnyOrder("ada submit 201", "bob cancel 404", "ada cancel 200"));
    assertThat(audit + ada.get("/metrics").body()).doesNotContain("adas-secret", "ada-token");
  }

  private void start(UnaryOperator<ApiServer.Builder> settings) {
    taorun = platform.facade(home).storage(storage).notices(notice -> {}).build();
    server =
        settings
            .apply(ApiServer.builder(taorun))
            .port(0)
            .token("ada-token", Caller.builder("ada").build())
            .token("bob-token", Caller.builder("bob").build())
            .audit(audit::add)
            .notices(notice -> {})
            .start();
    ada = as("ada");
    bob = as("bob");
  }

  private Api as(String user) {
    return new Api(server.url(), Map.of("Authorization", "Bearer " + user + "-token"));
  }

  private InMemoryJob jobAt(String path) {
    return platform.job(new JobId(path.substring(path.lastIndexOf('/') + 1)));
  }
}
