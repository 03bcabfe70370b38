package dev.taorun.platform.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.openapi.models.V1Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job whose pod was given a sidecar and a memory limit when it was admitted. */
@Timeout(60)
class OutlivedJobTest {
  private static final JobId ID = new JobId("job");
  private static final String ENDING = "taorun.dev/ending";
  private static final String RUNNING = "{running: {startedAt: '2026-01-01T00:00:00Z'}}";

  @TempDir Path homes;

  private final FakeApiServer server = new FakeApiServer();
  private final List<V1Job> patches = new CopyOnWriteArrayList<>();

  @BeforeEach
  void serveJob() {
    job(Map.of(), "[]");
    server.on("GET /events", "{}");
    server.on("GET /pods/pod/log", "");
    acceptPatches();
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private void acceptPatches() {
    server.on(
        "PATCH /jobs/job",
        exchange -> {
          String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          patches.add(KubeJson.parse(body, V1Job.class));
          FakeApiServer.reply(exchange, 200, "{}");
        });
  }

  private void job(Map<String, String> annotations, String conditions) {
    V1Job job =
        KubeJson.parse(
            """
            {metadata: {name: job, uid: u, labels: {'taorun.dev/format-version': '1'}},
             status: {startTime: '2026-01-01T00:00:00Z', conditions: %s}}"""
                .formatted(conditions),
            V1Job.class);
    job.getMetadata().annotations(annotations);
    server.on("GET /jobs/job", KubeJson.toTree(job).toString());
  }

  private void pod(String mainState, String guestState, String defaults) {
    server.on(
        "GET /pods",
        """
        {items: [{metadata: {name: pod, ownerReferences: [{uid: u}], annotations: {'kubernetes.io/limit-ranger': '%s'}},
          spec: {nodeName: n, containers: [{name: main, resources: {limits: {memory: '512Mi'}}}]},
          status: {phase: Running, containerStatuses: [{name: guest, state: %s}, {name: main, state: %s}]}}]}"""
            .formatted(defaults, guestState, mainState));
  }

  private static String ended(int code, String reason) {
    return """
        {terminated: {exitCode: %d, reason: %s, startedAt: '2026-01-01T00:00:00Z', finishedAt: '2026-01-01T00:01:00Z'}}"""
        .formatted(code, reason);
  }

  private <T> T ask(String machine, Function<Taorun, T> question) throws IOException {
    Path home = Files.createDirectories(homes.resolve(machine));
    try (Taorun taorun = server.facade(home, "{token: t}").build()) {
      return question.apply(taorun);
    }
  }

  private JobStatus status(String machine) throws IOException {
    return ask(machine, taorun -> taorun.status(ID));
  }

  @ParameterizedTest
  @CsvSource({"0, Completed, COMPLETE", "7, Error, ERROR", "137, OOMKilled, ERROR"})
  void theFirstClientStopsTheJobAndLaterOnesLearnHowItEnded(int code, String reason, JobState state)
      throws IOException {
    pod(ended(code, reason), RUNNING, "");

    JobStatus first = status("first");

    assertThat(first.state()).isEqualTo(state);
    assertThat(patches).hasSize(1);
    assertThat(patches.get(0).getSpec().getActiveDeadlineSeconds()).isEqualTo(65);
    assertThat(patches.get(0).getSpec().getTemplate()).isNull();
    server.on("GET /pods", "{}");
    job(
        patches.get(0).getMetadata().getAnnotations(),
        "[{type: Failed, status: 'True', reason: DeadlineExceeded}]");
    assertThat(status("second")).isEqualTo(first);
    assertThat(patches).hasSize(1);
  }

  @Test
  void aStopThatWasRefusedIsTriedAgain() throws IOException {
    pod(ended(0, "Completed"), RUNNING, "");
    server.on("PATCH /jobs/job", exchange -> FakeApiServer.reply(exchange, 403, "{}"));
    assertThat(status("first").state()).isEqualTo(JobState.COMPLETE);

    acceptPatches();
    status("first");

    assertThat(patches).hasSize(1);
  }

  @Test
  void aJobIsLeftAloneWhileItRunsAndWhenItsSidecarHasEndedToo() throws IOException {
    pod(RUNNING, RUNNING, "");
    assertThat(status("first").state()).isEqualTo(JobState.RUNNING);

    pod(ended(0, "Completed"), ended(0, "Completed"), "");
    assertThat(status("first").state()).isEqualTo(JobState.COMPLETE);

    assertThat(patches).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"not JSON", "{}", "{\"ranks\": [null]}", "{\"ranks\": [{\"rank\": 0}]}"})
  void aDamagedRecordOfTheEndIsIgnored(String record) throws IOException {
    job(Map.of(ENDING, record), "[]");
    pod(RUNNING, RUNNING, "");

    assertThat(status("first").state()).isEqualTo(JobState.RUNNING);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "LimitRanger plugin set: cpu, memory request for container main; cpu, memory limit for container main | the namespace's LimitRange sets by default",
        "LimitRanger plugin set: memory limit for container main-proxy | the cluster's admission rules gave its pod"
      })
  void anOutOfMemoryKillSaysWhoseLimitItWas(String defaults, String source) throws IOException {
    pod(ended(137, "OOMKilled"), RUNNING, defaults);

    assertThat(ask("first", taorun -> taorun.failureAnalysis(ID).orElseThrow()).toString())
        .contains("ERR_PROGRAM", "memory limit of 512Mi that " + source, "Set 'memory'");
  }
}
