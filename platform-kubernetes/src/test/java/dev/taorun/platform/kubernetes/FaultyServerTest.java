package dev.taorun.platform.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.Replica;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.submit.Capacity;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults that the real API server cannot be made to show. */
@Timeout(60)
class FaultyServerTest {
  private static final JobId ID = new JobId("job");
  private static final String JOB =
      "{\"metadata\": {\"name\": \"job\", \"uid\": \"u\", \"labels\": {\"taorun.dev/format-version\": \"1\"}}%s}";

  @TempDir Path home;
  private final FakeApiServer server = new FakeApiServer();
  private Taorun taorun;

  @BeforeEach
  void connect() throws IOException {
    server.on("GET /pods", "{}");
    server.on("GET /events", "{}");
    server.on("GET /jobs/.*", JOB.formatted(""));
    taorun = server.facade(home, "{token: t}").build();
  }

  @AfterEach
  void stop() {
    taorun.close();
    server.close();
  }

  private static JobSpec.Builder aJob() {
    return JobSpec.builder().image("image").command("train").gpuCount(0);
  }

  private static String pod(String name, String owner, int minute, String status) {
    return """
        {"metadata": {"name": "%s", "uid": "%1$s", "ownerReferences": [{"uid": "%s"}], "creationTimestamp": "2026-01-01T00:0%d:00Z"},
         "spec": {"nodeName": "n"}, "status": %s}"""
        .formatted(name, owner, minute, status);
  }

  @Test
  void throttlingAndServerErrorsAreRetried() {
    Iterator<Integer> codes = List.of(429, 503, 500, 200).iterator();
    server.on("GET /pods", exchange -> FakeApiServer.reply(exchange, codes.next(), "{}"));

    assertThat(taorun.status(ID).state()).isEqualTo(JobState.PENDING);
    assertThat(codes).isExhausted();
  }

  @Test
  void aSubmitWhoseReplyWasLostMakesNoSecondJob() {
    Set<String> created = ConcurrentHashMap.newKeySet();
    server.on(
        "POST /jobs",
        exchange -> {
          if (created.add(
              KubeJson.parse(
                      new String(exchange.getRequestBody().readAllBytes(), UTF_8), V1Job.class)
                  .getMetadata()
                  .getName())) {
            exchange.close();
          } else {
            FakeApiServer.reply(exchange, 409, "{}");
          }
        });

    server.on("PATCH /jobs/.*", JOB.formatted(""));

    JobId id = taorun.submit(aJob().build());

    assertThat(taorun.status(id).state()).isEqualTo(JobState.PENDING);
    assertThat(created).containsExactly(id.value());
    assertThat(server.requests).filteredOn("POST /jobs"::equals).hasSize(2);
  }

  /** A client that kept its first token for ever would be locked out during a long wait. */
  @ParameterizedTest
  @CsvSource({
    "2000-01-01T00:00:00Z, false, 7",
    "2999-01-01T00:00:00Z, false, 1",
    "2999-01-01T00:00:00Z, true, 2"
  })
  void anExecPluginRunsAgainOnlyWhenItsTokenExpiresOrIsRejected(
      String expiry, boolean rejectFirst, int runs) throws IOException {
    Path log = home.resolve("runs");
    Path plugin =
        Files.writeString(
            home.resolve("plugin.sh"),
            """
            echo "$KUBERNETES_EXEC_INFO" >>"$1"
            echo '{"status": {"token": "token-'$(wc -l <"$1")'", "expirationTimestamp": "%s"}}'
            """
                .formatted(expiry));
    server.on(
        "GET /pods",
        exchange ->
            FakeApiServer.reply(
                exchange,
                rejectFirst
                        && exchange
                            .getRequestHeaders()
                            .getFirst("Authorization")
                            .equals("Bearer token-1")
                    ? 401
                    : 200,
                "{}"));

    try (Taorun client =
        server
            .facade(home, "{exec: {command: sh, args: ['" + plugin + "', '" + log + "']}}")
            .build()) {
      client.status(ID);
      client.status(ID);
    }

    assertThat(Files.readAllLines(log))
        .hasSize(runs)
        .allMatch(info -> info.contains("ExecCredential"));
  }

  /** A long watch can end with a 410 event because its resource version is too old. */
  @Test
  void aWatchThatEndsInAnErrorIsNoFailureOfTheJob() throws InterruptedException {
    AtomicInteger watches = new AtomicInteger();
    server.on(
        "GET /jobs",
        exchange -> {
          if (watches.incrementAndGet() == 2) {
            server.on(
                "GET /jobs/.*",
                JOB.formatted(
                    ", \"status\": {\"conditions\": [{\"type\": \"Complete\", \"status\": \"True\"}]}"));
          }
          FakeApiServer.reply(
              exchange,
              200,
              "{\"type\":\"ERROR\",\"object\":{\"kind\":\"Status\",\"code\":410}}\n");
        });

    assertThat(taorun.await(ID).state()).isEqualTo(JobState.COMPLETE);
  }

  @Test
  void aJobThatADefaultQueueTookIsNotReleased() {
    List<String> patches = new CopyOnWriteArrayList<>();
    server.on(
        "POST /jobs",
        "{\"metadata\": {\"uid\": \"u\", \"labels\": {\"kueue.x-k8s.io/queue-name\": \"default\"}}}");
    server.on("POST /secrets", "{}");
    server.on(
        "PATCH /jobs/.*",
        exchange -> {
          patches.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          FakeApiServer.reply(exchange, 200, "{}");
        });

    taorun.submit(aJob().secret("A", "b").build());

    assertThat(patches)
        .containsExactly("{\"metadata\":{\"annotations\":{\"taorun.dev/submitting\":null}}}");
  }

  /** A rank can have both an old pod and its replacement, and the old one must not be reported. */
  @Test
  void ofSeveralPodsForOneRankTheNewestOfThisJobCounts() {
    server.on(
        "GET /pods",
        "{\"items\": ["
            + String.join(
                ",",
                pod("new", "u", 2, "{}"),
                pod("old", "u", 1, "{}"),
                pod("foreign", "other", 3, "{}"))
            + "]}");

    assertThat(taorun.replicas(ID)).extracting(Replica::name).containsExactly("new");
  }

  /**
   * The newest event is not always the reason for a wait; here the cause is in {@code lastState}.
   */
  @Test
  void aHarmlessEventDoesNotHideAnInitContainerThatRanOutOfMemory() {
    String status =
        """
        {"initContainerStatuses": [{"name": "taorun-runner", "state": {"waiting": {"reason": "CrashLoopBackOff"}},
          "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}}}]}""";
    server.on("GET /pods", "{\"items\": [" + pod("pod", "u", 1, status) + "]}");
    server.on(
        "GET /events",
        "{\"items\": [{\"type\": \"Normal\", \"reason\": \"SuccessfulAttachVolume\"}]}");

    assertThat(taorun.status(ID).message())
        .contains("OOMKilled", "taorun-runner")
        .doesNotContain("Attach");
  }

  /** An installed GPU Operator may be broken, so only the nodes' allocatable GPUs count. */
  @Test
  void aClusterWithNoGpusSaysHowToGetThem() {
    server.on(
        "GET /nodes",
        "{\"items\": [{\"metadata\": {\"labels\": {\"nvidia.com/gpu.present\": \"true\"}}, \"status\": {\"allocatable\": {\"nvidia.com/gpu\": \"0\"}}}]}");

    assertThatThrownBy(() -> taorun.submit(aJob().gpuCount(1).build()))
        .hasMessageStartingWith("No nvidia.com/gpu resources allocatable on the cluster")
        .hasMessageContainingAll("helm install", "--gpus 0");
  }

  @ParameterizedTest
  @CsvSource({
    "nvidia.com/gpu, NoSchedule, true",
    "dedicated, PreferNoSchedule, true",
    "dedicated, NoSchedule, false"
  })
  void aTaintKeepsAJobOffUnlessItIsTolerated(String key, String effect, boolean fits) {
    V1Node node =
        KubeJson.parse(
            "{metadata: {}, spec: {taints: [{key: '%s', effect: %s}]}, status: {allocatable: {'nvidia.com/gpu': '8'}}}"
                .formatted(key, effect),
            V1Node.class);

    assertThat(
            new Capacity(List.of(node)).shortfall(aJob().gpuCount(4).numNodes(2).build()).isEmpty())
        .isEqualTo(fits);
  }
}
