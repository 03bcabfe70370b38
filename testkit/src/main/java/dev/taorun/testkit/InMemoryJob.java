package dev.taorun.testkit;

import static java.util.Objects.requireNonNull;

import dev.taorun.model.JobState;
import dev.taorun.model.Reason;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * One job of an {@link InMemoryPlatform}. A rank starts when anything is first done to it. Safe for
 * many threads.
 */
public final class InMemoryJob {
  /**
   * The real wrapper prints this line first. Without it, core would report that the log's start is
   * missing.
   */
  private static final String FIRST_LINE = "taorun: the log begins";

  private final Launch launch;
  private final Instant createdAt = now();
  private final Map<Integer, RankObservation.Builder> ranks = new TreeMap<>();
  private final Map<Integer, List<String>> logs = new HashMap<>();
  private Optional<Reason> wait = Optional.empty();
  private boolean canceled;

  InMemoryJob(Launch launch) {
    this.launch = launch;
  }

  /** What was submitted: the job after its policies, and each rank's command and variables. */
  public Launch launch() {
    return launch;
  }

  /** Gives the ranks that have not started a reason, such as {@code Unschedulable}. */
  public synchronized InMemoryJob waitFor(Reason reason) {
    wait = Optional.of(reason);
    return this;
  }

  /** Starts every rank. */
  public synchronized InMemoryJob start() {
    IntStream.range(0, launch.job().numNodes()).forEach(this::started);
    return this;
  }

  public synchronized InMemoryJob print(int rank, String line) {
    started(rank);
    requireNonNull(logs.get(rank)).add(line);
    return this;
  }

  public synchronized InMemoryJob exit(int rank, int code) {
    started(rank).exitCode(code).finishedAt(now()).active(false);
    // As on a cluster, one failure stops the rest.
    if (code != 0) {
      stopRunning();
    }
    return this;
  }

  /** Makes every rank exit 0. */
  public synchronized InMemoryJob complete() {
    IntStream.range(0, launch.job().numNodes()).forEach(rank -> exit(rank, 0));
    return this;
  }

  /**
   * Ends the rank as the platform would, for a reason such as {@code Evicted} or {@code OOMKilled}.
   */
  public synchronized InMemoryJob lose(int rank, Reason reason) {
    started(rank).failure(reason);
    return exit(rank, 137);
  }

  synchronized void cancel() {
    canceled = true;
    stopRunning();
  }

  synchronized boolean isRunning(int rank) {
    return started(rank).build().active();
  }

  synchronized List<String> lines(int rank) {
    return List.copyOf(logs.getOrDefault(rank, List.of()));
  }

  synchronized Observation observe() {
    Observation.Builder job =
        Observation.builder(launch.id(), launch.job().numNodes(), createdAt)
            .labels(launch.job().labels())
            .origin(launch.origin());
    launch.resultsDir().ifPresent(job::resultsDir);
    wait.ifPresent(job::reason);
    ranks.values().forEach(rank -> job.rank(rank.build()));
    return (canceled ? job.verdict(JobState.CANCELED) : job).build();
  }

  private void stopRunning() {
    ranks.values().stream()
        .filter(rank -> rank.build().active())
        .forEach(rank -> rank.stopRequested(true).exitCode(143).finishedAt(now()).active(false));
  }

  private RankObservation.Builder started(int rank) {
    Objects.checkIndex(rank, launch.job().numNodes());
    logs.computeIfAbsent(rank, unused -> new ArrayList<>(List.of(FIRST_LINE)));
    return ranks.computeIfAbsent(
        rank,
        unused ->
            RankObservation.builder(rank, launch.id() + "-" + rank)
                .node("node-" + rank)
                .startedAt(now())
                .active(true));
  }

  private static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.SECONDS);
  }
}
