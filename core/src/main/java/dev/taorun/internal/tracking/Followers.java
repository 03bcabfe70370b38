package dev.taorun.internal.tracking;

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

/** One thread per started rank, each passing that rank's log to a shared sink. */
final class Followers implements AutoCloseable {
  private final TrackedJob job;
  private final LogQuery query;
  private final Set<Integer> wanted;
  private final SharedSink sink;
  private final Map<Integer, Thread> threads = new HashMap<>();
  private final Set<Integer> stillRunning = new HashSet<>();
  private final Set<Integer> notFound = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

  Followers(TrackedJob job, LogQuery query, LogSink sink, Set<Integer> wanted) {
    this.job = job;
    this.query = query;
    this.sink = new SharedSink(sink);
    this.wanted = wanted;
  }

  /** Starts to follow the ranks that have started since. Throws what any follower has thrown. */
  void update(Observation observation) {
    rethrowFailure();
    stillRunning.clear();
    for (RankObservation rank : observation.ranks()) {
      if (Ranks.hasLog(rank) && wanted.contains(rank.rank())) {
        threads.computeIfAbsent(
            rank.rank(), index -> Parallel.daemon("taorun-log-" + index, () -> follow(rank)));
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
    for (Map.Entry<Integer, Thread> follower : threads.entrySet()) {
      if (!stillRunning.contains(follower.getKey())) {
        follower.getValue().join();
      }
    }
    rethrowFailure();
    close();
    return threads.keySet().stream().filter(rank -> !notFound.contains(rank)).collect(toSet());
  }

  @Override
  public void close() {
    sink.close();
    threads.values().forEach(Thread::interrupt);
  }

  private void follow(RankObservation rank) {
    try {
      if (!LiveLog.read(
          job.session(),
          job.id(),
          rank,
          query.withFollow(true),
          sink,
          () -> job.notice(LiveLog.rotated(rank)))) {
        notFound.add(rank.rank());
      }
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
    }
  }

  private void rethrowFailure() {
    RuntimeException first = failure.get();
    if (first != null) {
      throw first;
    }
  }

  /** Lets one thread in at a time, and none once the caller has its sink back. */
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
