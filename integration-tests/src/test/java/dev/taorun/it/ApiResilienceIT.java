package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.taorun.it.harness.Api;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Server;
import dev.taorun.it.harness.WithServer;
import dev.taorun.spi.Parallel;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ApiResilienceIT extends WithServer {
  /**
   * Returns a job that stays pending and uses no resources, because no node matches its selector.
   */
  private String waiting(String keys) {
    return body("command: 'true'\nnode_selector: {pool: none}\n" + keys);
  }

  @Test
  void racingSubmitsWithOneKeyMakeOneJobAcrossReplicasAndRestarts() {
    String job = waiting("num_nodes: 2\nsecrets: {A: b}");
    String id;
    try (Server first = new Server(operator());
        Server second = new Server(operator().elsewhere())) {
      List<Api> racers =
          IntStream.range(0, 20)
              .mapToObj(
                  n -> (n % 2 == 0 ? first : second).as("ada").with("Idempotency-Key", "once"))
              .toList();
      Set<String> paths =
          Set.copyOf(Parallel.map(racers, racers.size(), racer -> racer.submit(job)));

      assertThat(paths).hasSize(1);
      id = idOf(paths.iterator().next());
      assertThat(jobNames()).containsExactly(id);
      assertThat(kubectl("get", "job", id, "-o", "jsonpath={.spec.suspend}").out())
          .isEqualTo("false");
      racers.get(0).post("/v1/jobs", job.replace("A: b", "A: c")).is(422);
      assertThat(idOf(first.as("bob").with("Idempotency-Key", "once").submit(job)))
          .as("a key is its caller's")
          .isNotEqualTo(id);

      List<Integer> answers =
          Parallel.map(
              List.of(first, second),
              2,
              server ->
                  server
                      .as("ada")
                      .with("Idempotency-Key", "contested")
                      .post("/v1/jobs", waiting("name: on-" + server.url().getPort()))
                      .status());
      assertThat(answers).containsExactlyInAnyOrder(201, 422);
      Patiently.until(
          () -> assertThat(jobNames()).filteredOn(name -> name.startsWith("on-")).hasSize(1));
      first.as("ada").post("/v1/jobs/" + id + "/cancel", "").is(200);
    }
    Patiently.until(() -> assertThat(jobNames()).doesNotContain(id));
    try (Server again = new Server(operator())) {
      JsonNode replay =
          again.as("ada").with("Idempotency-Key", "once").post("/v1/jobs", job).is(201).json();

      assertThat(replay.path("job_id").asText() + " " + replay.path("status").asText())
          .isEqualTo(id + " Canceled");
      assertThat(jobNames()).doesNotContain(id);
    }
  }

  @Tag("slow")
  @Test
  void aKilledServerHasEveryJobThatItAcknowledgedAndFinishesTheRest() throws InterruptedException {
    Map<Integer, String> acknowledged = new ConcurrentHashMap<>();
    AtomicInteger begun = new AtomicInteger();
    String job = waiting("secrets: {A: b}");
    try (Server server = new Server(operator())) {
      Runnable submitter =
          () ->
              assertThatThrownBy(
                      () -> {
                        while (true) {
                          int number = begun.incrementAndGet();
                          acknowledged.put(
                              number,
                              server
                                  .as("ada")
                                  .with("Idempotency-Key", "job-" + number)
                                  .submit(job));
                        }
                      })
                  .isInstanceOf(UncheckedIOException.class);
      List<Thread> submitters =
          Stream.generate(() -> Parallel.daemon("submitter", submitter)).limit(4).toList();
      Patiently.until(() -> assertThat(acknowledged).hasSizeGreaterThan(5));
      server.process().kill();
      for (Thread thread : submitters) {
        thread.join();
      }
    }

    try (Server server = new Server(operator(), "--rate", "1000")) {
      Api ada = server.as("ada");
      acknowledged
          .values()
          .forEach(
              path ->
                  assertThat(ada.get(path).is(200).json().path("status").asText())
                      .isEqualTo("Pending"));
      for (int number = 1; number <= begun.get(); number++) {
        String path = ada.with("Idempotency-Key", "job-" + number).submit(job);
        assertThat(acknowledged.getOrDefault(number, path)).isEqualTo(path);
      }

      assertThat(kubectl("get", "jobs", "-o", "jsonpath={..spec.suspend}").out().split(" "))
          .hasSize(begun.get())
          .containsOnly("false");
      List<String> paged = new ArrayList<>();
      for (Optional<String> next = Optional.of("/v1/jobs?limit=4"); next.isPresent(); ) {
        Api.Reply page = ada.get(next.get()).is(200);
        paged.addAll(page.json().findValuesAsText("job_id"));
        next = page.headers().firstValue("Link").map(link -> link.substring(1, link.indexOf('>')));
      }
      assertThat(paged).containsExactlyInAnyOrderElementsOf(jobNames());
    }
  }

  @Test
  void anEndIsRecordedBeforeTheTtlAndPostedUntilTheWebhookTakesIt() throws IOException {
    List<String> posts = new CopyOnWriteArrayList<>();
    HttpServer hook =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    hook.createContext(
        "/",
        exchange -> {
          posts.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.sendResponseHeaders(posts.size() == 1 ? 500 : 204, -1);
          exchange.close();
        });
    hook.start();
    try (Server server =
        new Server(
            operator()
                .with(
                    "TAORUN_WEBHOOK_URL",
                    "http://127.0.0.1:" + hook.getAddress().getPort() + "/hook-secret"))) {
      String job =
          server
              .as("ada")
              .submit(body("command: echo last words; exit 4\noptions: {kubernetes: {ttl: 15s}}"));
      Patiently.until(() -> assertThat(objects()).isEmpty());

      assertThat(server.as("ada").get(job).is(200).json().path("message").asText())
          .contains("code 4");
      assertThat(server.as("ada").get(job + "/logs").is(200).body()).isEqualTo("last words\n");
      assertThat(posts)
          .hasSize(2)
          .allSatisfy(
              post -> assertThat(post).contains(idOf(job), "\"Error\"", "\"user\": \"ada\""));
      assertThat(server.process().err()).contains("HTTP 500").doesNotContain("hook-secret");
    } finally {
      hook.stop(0);
    }
  }

  @Test
  void streamsAreLimitedFreedWhenTheCallerLeavesAndCutByADrain()
      throws IOException, InterruptedException {
    try (Server server = new Server(operator(), "--streams", "1")) {
      Api ada = server.as("ada");
      String job = ada.submit(body("command: echo one; sleep 600"));
      String follow = job + "/logs?follow=true";
      try (BufferedReader log =
          new BufferedReader(new InputStreamReader(ada.open(follow).body(), UTF_8))) {
        assertThat(log.readLine()).isEqualTo("one");
        assertThat(ada.get(follow).is(429).headers().firstValue("Retry-After")).isPresent();
      }
      Patiently.until(
          () -> assertThat(ada.get("/metrics").body()).contains("taorun_http_streams 0"));

      try (InputStream log = ada.open(follow).body()) {
        server.process().terminate();
        assertThatThrownBy(log::readAllBytes).isInstanceOf(IOException.class);
      }
      assertThat(server.process().finish().err()).doesNotContain("Fault");
      assertThat(user.state(idOf(job))).isEqualTo("Running");
    }
  }

  @Test
  void everyErrorIsAProblem() {
    try (Server server = Server.inThisJvm(operator(), "--rate", "10")) {
      Api ada = server.as("ada");
      Patiently.until(() -> new Api(server.url(), Map.of()).get("/readyz").is(200));
      new Api(server.url(), Map.of()).get("/metrics").is(401);
      assertThat(
              server.as("nobody").get("/v1/jobs").is(401).headers().firstValue("WWW-Authenticate"))
          .contains("Bearer");
      assertThat(ada.post("/v1/jobs", "{\"gpus\": 1, \"num_nodes\": 0}").is(400).wrongFields())
          .contains("gpus", "num_nodes", "image", "command");
      assertThat(ada.post("/v1/jobs?dryrun=true", body("command: id")).is(400).wrongFields())
          .containsExactly("dryrun");
      assertThat(ada.get("/v1/jobs?limit=0").is(400).wrongFields()).containsExactly("limit");
      ada.post("/v1/jobs", "{\"image\": ").is(400);
      ada.post("/v1/jobs", "#".repeat((1 << 20) + 1)).is(413);
      ada.post("/v1/jobs", "image: a\ncommand: id\ngpu_count: 99").is(409);
      ada.get("/v1/jobs/NOT_AN_ID").is(404);
      ada.get("/v2").is(404);
      ada.post("/healthz", "").is(405);
      ada.get("/v1/jobs/a/results/%2e%2e/b").is(400);
      ada.with("Padding", "x".repeat(20_000)).get("/healthz").is(431);

      assertThat(
              Parallel.map(
                  Collections.nCopies(200, ada), 8, caller -> caller.get("/v1/jobs").status()))
          .containsOnly(200, 429);
      server.as("bob").get("/v1/jobs").is(200);
      assertThat(
              user.packaged().taorun("serve", "--port", "" + server.url().getPort()).exits(3).err())
          .contains("Cannot listen");
    }
  }

  /** Jetty gives up on an idle connection after 30 s. */
  @Test
  @Tag("slow")
  void aFollowedLogOutlastsALongSilence() {
    try (Server server = new Server(operator())) {
      String job = server.as("ada").submit(body("command: echo before; sleep 70; echo after"));
      assertThat(server.as("ada").get(job + "/logs?follow=true").is(200).body())
          .isEqualTo("before\nafter\n");
    }
  }

  @Tag("slow")
  @Test
  void itServesFromTheModulePath() {
    List<String> command =
        List.of(
            System.getProperty("java.home") + "/bin/java",
            "-p",
            Product.INSTALLED.resolve("lib").toString(),
            "-m",
            "dev.taorun.cli/dev.taorun.cli.Main",
            "serve",
            "--port",
            "0");
    try (Server server = new Server(new Child(operator().shell(command)))) {
      Api ada = server.as("ada");
      String job =
          ada.submit(body("outputs: [/results/]\ncommand: echo made >/results/a\n" + ownKeys()));
      ada.get(job + "/logs?follow=true").is(200);
      assertThat(ada.get(job + "/results/results/a").is(200).body()).isEqualTo("made\n");
      ada.get("/metrics").is(200);
      assertThat(user.bash("curl -fsS --noproxy '*' " + server.url()).ok().out()).contains("<html");
    }
  }

  @Test
  void aHugeRecordAndAJobOfANewerFormatHarmNobodyElse() {
    try (Server server = Server.inThisJvm(operator())) {
      Api ada = server.as("ada");
      String job = ada.submit(body("keep_logs: true\ncommand: sleep 600\n" + ownKeys()));
      put(result(idOf(job), ".taorun/metrics.json"), new byte[3 << 20]);
      assertThat(ada.get(job + "/metrics").is(409).body()).contains("over 2 MiB");

      String newer = idOf(server.as("bob").submit(waiting("")));
      kubectl("label", "job", newer, "taorun.dev/format-version=1000", "--overwrite").ok();
      Patiently.until(
          () ->
              assertThat(server.as("bob").get("/v1/jobs").is(200).body())
                  .doesNotContain("Pending"));
      assertThat(ada.get("/v1/jobs").is(200).body()).contains(idOf(job));
    }
  }

  @Test
  void aKeyWhoseJobWasCanceledStartsNothingEvenWithoutItsReceipt() {
    try (Server server = Server.inThisJvm(operator())) {
      Api ada = server.as("ada").with("Idempotency-Key", "once");
      String job = ada.submit(waiting(""));
      server.as("ada").post(job + "/cancel", "").is(200);
      Patiently.until(() -> assertThat(jobNames()).isEmpty());
      user.bash("sleep 2; rm -r .taorun/requests").ok();

      assertThat(ada.submit(waiting(""))).isEqualTo(job);
      assertThat(jobNames()).isEmpty();
    }
  }
}
