package dev.taorun.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Loads a server that has a heap of 256 MiB with callers who read statuses and follow logs. */
final class ServerLoad {
  private static final int READERS = 200;
  private static final int FOLLOWERS = 50;
  private static final int JOBS = 10;
  private static final Duration WINDOW = Duration.ofSeconds(30);
  private static final Duration READER_PAUSE = Duration.ofMillis(500);

  private final Lab lab;
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final List<String> jobs = new ArrayList<>();
  private final AtomicLong errors = new AtomicLong();
  private final AtomicLong logLines = new AtomicLong();
  private String url = "";

  ServerLoad(Lab lab) {
    this.lab = lab;
  }

  void run() throws IOException, InterruptedException {
    // Each simulated caller has its own token. Many tokens belong to the same user, because only a
    // job's owner may read it.
    lab.write(
        "tokens.yaml",
        IntStream.range(0, READERS)
            .mapToObj(n -> "- {user: user-" + n % JOBS + ", token: token-" + n + "}\n")
            .collect(joining()));
    Process server =
        lab.shell(
                "TAORUN_API_TOKENS=tokens.yaml TAORUN_JAVA_OPTS='-Xmx256m -XX:+ExitOnOutOfMemoryError' exec taorun serve --port 0 >audit 2>log")
            .start();
    try {
      url = lab.sh("timeout 60 bash -c 'until grep -so \"http://.*\" log; do sleep 0.2; done'");
      submitJobs();
      IntStream.range(0, FOLLOWERS)
          .forEach(caller -> Parallel.daemon("follower", () -> follow(caller)));
      Thread.sleep(5000);
      long few = window(JOBS);
      long many = window(READERS);
      lab.report(
          "API requests with %d readers / with %d: %.2f; %d errors; %d followers got %d lines; peak memory %s",
          READERS,
          JOBS,
          (double) many / few,
          errors.get(),
          FOLLOWERS,
          logLines.get(),
          lab.sh(
              "awk '/VmHWM/ {print int($2 / 1024), \"MiB\"}' /proc/" + server.pid() + "/status"));
    } finally {
      server.destroy();
      server.waitFor();
    }
  }

  private void submitJobs() throws IOException, InterruptedException {
    String job =
        "{image: " + Lab.BASE_IMAGE + ", gpu_count: 0, command: 'while sleep 1; do date; done'}";
    for (int caller = 0; caller < JOBS; caller++) {
      jobs.add(
          client
              .send(
                  request(caller, "/v1/jobs")
                      .POST(HttpRequest.BodyPublishers.ofString(job))
                      .build(),
                  HttpResponse.BodyHandlers.discarding())
              .headers()
              .firstValue("Location")
              .orElseThrow());
    }
    lab.sh("until [ $(kubectl get pods | grep -c Running) = " + JOBS + " ]; do sleep 1; done");
  }

  /** Returns the number of requests that Kubernetes got meanwhile. */
  private long window(int readers) {
    long before = lab.apiReads();
    Deadline end = Deadline.after(WINDOW);
    List<Long> times =
        Parallel.map(
                IntStream.range(0, readers).boxed().toList(), readers, caller -> read(caller, end))
            .stream()
            .flatMap(List::stream)
            .sorted()
            .toList();
    long requests = lab.apiReads() - before;
    lab.report(
        "%d readers: %d replies, median %d ms, 99th percentile %d ms, %d API requests",
        readers,
        times.size(),
        times.get(times.size() / 2),
        times.get(times.size() * 99 / 100),
        requests);
    return requests;
  }

  private List<Long> read(int caller, Deadline end) {
    List<Long> millis = new ArrayList<>();
    while (!end.hasPassed() && Deadline.sleep(READER_PAUSE)) {
      long start = System.nanoTime();
      boolean answered =
          client
              .sendAsync(
                  request(caller, jobs.get(caller % JOBS)).timeout(WINDOW).build(),
                  HttpResponse.BodyHandlers.ofString())
              .handle(
                  (reply, failure) ->
                      failure == null
                          && reply.statusCode() == 200
                          && reply.body().contains("\"Running\""))
              .join();
      millis.add((System.nanoTime() - start) / 1_000_000);
      errors.addAndGet(answered ? 0 : 1);
    }
    return millis;
  }

  /** The jobs never end, so any end of a log is an error. */
  private void follow(int caller) {
    client
        .sendAsync(
            request(caller, jobs.get(caller % JOBS) + "/logs?follow=true").build(),
            HttpResponse.BodyHandlers.ofLines())
        .thenAcceptAsync(
            reply -> reply.body().forEach(line -> logLines.incrementAndGet()),
            work -> Parallel.daemon("lines", work))
        .handle((done, failure) -> errors.incrementAndGet())
        .join();
  }

  private HttpRequest.Builder request(int caller, String path) {
    return HttpRequest.newBuilder(URI.create(url + path))
        .header("Authorization", "Bearer token-" + caller);
  }
}
