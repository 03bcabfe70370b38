package dev.taorun.internal.tracking;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.outcome.Ranks;
import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.RankObservation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Follows a job's logs with one thread for each started rank, and passes them all to one sink. */
final class Followers implements AutoCloseable {
  private final TrackedJob job;
  private final LogQuery query;
  private final Set<Integer> wanted;
  private final SharedSink sink;

  /**
   * The logs are known by the ranks' names, since a rank that is replaced gets a new name and a new
   * log.
   */
  private final Map<String, Thread> threads = new HashMap<>();

  /** The rank that each name has, or had last. It changes when an elastic job does. */
  private final Map<String, Integer> ranks = new ConcurrentHashMap<>();

  private final Set<Integer> stillRunning = new HashSet<>();
  private final Set<String> notFound = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private final Set<String> present = new HashSet<>();
  private boolean replacing;

  Followers(TrackedJob job, LogQuery query, LogSink sink, Set<Integer> wanted) {
    this.job = job;
    this.query = query;
    this.sink = new SharedSink(sink);
    this.wanted = wanted;
  }

  /**
   * Starts to follow the ranks that have started since the last call, and rethrows any failure of a
   * follower thread.
   */
  void update(Observation observation) {
    rethrowFailure();
    stillRunning.clear();
    present.clear();

    replacing = observation.restartsTogether();
    for (RankObservation rank : observation.ranks()) {
      present.add(rank.name());
      ranks.put(rank.name(), rank.rank());
      if (Ranks.hasLog(rank) && wanted.contains(rank.rank())) {
        threads.computeIfAbsent(
            rank.name(),
            name -> Parallel.daemon("taorun-log-" + name, () -> follow(observation, rank)));
      }
      if ((Ranks.isRunning(rank) && !rank.stopRequested()) || rank.lostContact().isPresent()) {
        stillRunning.add(rank.rank());
      }
    }
  }

  /**
   * Waits for the last lines of the ranks that have ended, and returns the ranks that were read.
   */
  Set<Integer> finish() throws InterruptedException {
    for (Map.Entry<String, Thread> follower : threads.entrySet()) {
      // A replaced rank may have been on a dead node, whose log never ends.
      boolean replaced = replacing && !present.contains(follower.getKey());
      if (!replaced && !stillRunning.contains(rankOf(follower.getKey()))) {
        follower.getValue().join();
      }
    }
    rethrowFailure();
    close();
    return threads.keySet().stream()
        .filter(name -> !notFound.contains(name))
        .map(this::rankOf)
        .collect(toSet());
  }

  @Override
  public void close() {
    sink.close();
    threads.values().forEach(Thread::interrupt);
  }

  private void follow(Observation observation, RankObservation rank) {
    try {
      if (!LiveLog.read(
          job.session(),
          observation,
          rank,
          query.withFollow(true),
          labelling(rank.name()),
          () -> job.noticeRotation(rank))) {
        notFound.add(rank.name());
      }
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
    }
  }

  private int rankOf(String name) {
    return requireNonNull(ranks.get(name));
  }

  /** Gives each line the rank that its log has by now, and drops it if that rank is not wanted. */
  private LogSink labelling(String name) {
    return new LogSink() {
      @Override
      public void accept(LogLine line) {
        int rank = rankOf(name);
        if (wanted.contains(rank)) {
          sink.accept(LogLine.of(rank, line.text()));
        }
      }

      @Override
      public void flush() {
        sink.flush();
      }
    };
  }

  private void rethrowFailure() {
    RuntimeException first = failure.get();
    if (first != null) {
      throw first;
    }
  }

  /**
   * Lets only one thread use the sink at a time, and none after the call that supplied it has
   * returned.
   */
  private static final class SharedSink implements LogSink {
    private final LogSink sink;
    private boolean closed;

    SharedSink(LogSink sink) {
      this.sink = sink;
    }

    @Override
    public synchronized void accept(LogLine line) {
      if (closed) {
        throw new CancellationException("nobody reads this log any more");
      }
      sink.accept(line);
    }

    @Override
    public synchronized void flush() {
      if (!closed) {
        sink.flush();
      }
    }

    synchronized void close() {
      closed = true;
    }
  }
}
