package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.JobFile;
import dev.taorun.NotAllowedException;
import dev.taorun.Taorun;
import dev.taorun.it.harness.Api;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.WithFakeServer;
import dev.taorun.model.Caller;
import dev.taorun.model.JobQuery;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests the HTTP server's tokens, limits and audit on the in-memory platform and store. */
class ServerRulesTest extends WithFakeServer {
  @Test
  void aRequestWithoutAKnownTokenIsRefusedAndChangesNothing() {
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
    String job = ada.submit(STORING_JOB);
    jobAt(job).print(0, "training");
    store(job, "results/model", "weights");

    for (String part :
        List.of(
            "",
            "/logs",
            "/replicas",
            "/job-file",
            "/metrics",
            "/series",
            "/results",
            "/results/results/model")) {
      ada.get(job + part).is(200);
      bob.get(job + part).is(404);
    }
    bob.post(job + "/cancel", "").is(404);
    bob.post(job + "/resume", "").is(404);
    bob.post(job + "/rerun", "").is(404);
    bob.get(job + "/deletion").is(404);
    bob.delete(job).is(404);

    assertThat(bob.get("/v1/jobs").is(200).json()).isEmpty();
    ada.awaitState(job, "Running");
  }

  @Test
  void aRefusalNamesEachFieldAndCreatesNothing() {

    assertThat(ada.post("/v1/jobs", JOB + "workdir: .\nsecret_env: [A]").is(403).wrongFields())
        .containsExactly("workdir", "secret_env");
    assertThat(ada.post("/v1/jobs?dryrun=true", JOB).is(400).wrongFields())
        .containsExactly("dryrun");
    ada.post("/v1/jobs?dry_run=true", JOB).is(200);

    assertThat(taorun.list(JobQuery.all())).isEmpty();
  }

  @Test
  void aBodyMayHaveOneMebibyteAndNoMore() {
    String largest = JOB + ("#".repeat(1023) + "\n").repeat(1024).substring(JOB.length());

    ada.post("/v1/jobs", largest).is(201);
    ada.post("/v1/jobs", largest + "\n").is(413);
  }

  @Test
  void anIdempotencyKeyRepeatsItsJobAndRefusesAnother() {
    Api keyed = ada.with("Idempotency-Key", "once");

    String job = keyed.submit(JOB);

    assertThat(keyed.submit(JOB)).isEqualTo(job);
    keyed.post("/v1/jobs", JOB + "name: other").is(422);
    assertThat(bob.with("Idempotency-Key", "once").submit(JOB)).isNotEqualTo(job);
    assertThat(ada.get("/v1/jobs").json()).hasSize(1);
  }

  @Test
  void oneCallersRateLeavesTheOthersServed() {
    restart(settings -> settings.requestsPerSecond(1));

    assertThat(Collections.nCopies(100, ada).stream().map(caller -> caller.get("/v1/jobs")))
        .filteredOn(reply -> reply.status() == 429)
        .isNotEmpty()
        .allMatch(reply -> reply.headers().firstValue("Retry-After").isPresent());
    bob.get("/v1/jobs").is(200);
  }

  @Test
  void eachCallerHasItsOwnLimitOfOpenLogs() throws IOException, InterruptedException {
    restart(settings -> settings.streams(1));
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

    ada.post("/v1/jobs?dry_run=true", JOB).is(200);
    String job = ada.submit(JOB + "secrets: {MINE: adas-secret}");
    ada.get(job).is(200);
    bob.post(job + "/cancel", "").is(404);
    ada.post(job + "/cancel", "").is(200);

    Patiently.until(
        () ->
            assertThat(audited())
                .containsExactlyInAnyOrder("ada submit 201", "bob cancel 404", "ada cancel 200"));
    assertThat(audit + ada.get("/metrics").body()).doesNotContain("adas-secret", "ada-token");
  }

  @Test
  void aCallerLearnsItsOwnName() {
    assertThat(bob.get("/v1/caller").is(200).json().path("user").asText()).isEqualTo("bob");
    as("nobody").get("/v1/caller").is(401);
  }

  @Test
  void anErrorInTheBodyGivesItsLine() {
    assertThat(ada.post("/v1/jobs", JOB + "gpus: 2").is(400).json().at("/errors/0/line").asInt())
        .isEqualTo(3);
  }

  @Test
  void aFilterMayNotGiveOneLabelTwoValues() {
    ada.submit(JOB + "labels: {team: a}");

    assertThat(ada.get("/v1/jobs?label=team=b&label=team=a").is(400).wrongFields())
        .containsExactly("label");
    assertThat(ada.get("/v1/jobs?label=team=a,team=a").is(200).json()).hasSize(1);
  }

  @Test
  void aCallerCannotEnterARankAndMustGiveAWholeId() {
    String job = ada.submit(JOB);
    jobAt(job).start();
    String prefix = job.substring(0, job.length() - 1);
    Taorun adas = taorun.as(Caller.builder("ada").build());

    for (String route : List.of("/exec", "/forward")) {
      ada.get(job + route).is(404);
      ada.post(job + route, "").is(404);
    }
    assertThatThrownBy(() -> adas.rank(idOf(job), 0)).isInstanceOf(NotAllowedException.class);
    ada.get(prefix).is(404);
    ada.post(prefix + "/rerun", "").is(404);
    ada.delete(prefix).is(404);
    assertThatThrownBy(() -> adas.history().resolve(idOf(prefix).value()))
        .isInstanceOf(NotAllowedException.class);
  }

  @Test
  void aCallersJobInheritsNothingFromTheServersFiles() throws IOException {
    Path defaults = Files.writeString(home.resolve("defaults.yaml"), "env_vars: {OF: the-host}");
    String job = ada.submit(JOB);

    assertThat(taorun.load(JobFile.parseYaml(JOB)).envVars()).containsKey("OF");
    assertThat(jobAt(job).launch().job().envVars()).isEmpty();
    for (String route : List.of("/v1/jobs", job + "/rerun")) {
      assertThat(ada.post(route, JOB + "extends: " + defaults).is(403).wrongFields())
          .containsExactly("extends");
    }
  }
}
