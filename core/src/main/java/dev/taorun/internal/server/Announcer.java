package dev.taorun.internal.server;

import dev.taorun.Monitor;
import dev.taorun.internal.history.Receipts;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;

/**
 * Tells a listener of each end, on a thread of its own, until the listener has taken it. An end
 * gets its receipt only then, so one that was not told before a restart is told after it.
 */
final class Announcer implements Runnable {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  private final Receipts receipts;
  private final Monitor.Listener listener;
  private final Guard guard;
  private final Set<JobId> withoutReceipt = ConcurrentHashMap.newKeySet();
  private final DelayQueue<Try> queue = new DelayQueue<>();

  /** One try to tell of an end, and the pause that follows if it fails. */
  private record Try(String owner, JobStatus end, long dueNanos, Duration pause)
      implements Delayed {
    Try next() {
      Duration doubled = pause.multipliedBy(2);
      return new Try(
          owner,
          end,
          System.nanoTime() + pause.toNanos(),
          doubled.compareTo(LONGEST_PAUSE) < 0 ? doubled : LONGEST_PAUSE);
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      return Long.signum(dueNanos - ((Try) other).dueNanos);
    }
  }

  Announcer(Receipts receipts, Monitor.Listener listener, Guard guard) {
    this.receipts = receipts;
    this.listener = listener;
    this.guard = guard;
  }

  /** Does nothing for a job whose end has been told, or is waiting to be. */
  void announce(String owner, JobStatus end) {
    if (!receipts.wasAnnounced(end.jobId()) && withoutReceipt.add(end.jobId())) {
      queue.add(new Try(owner, end, System.nanoTime(), FIRST_PAUSE));
    }
  }

  @Override
  public void run() {
    try {
      while (true) {
        attempt(queue.take());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void attempt(Try next) {
    JobId id = next.end().jobId();
    // Another server with the same history may have told it meanwhile.
    if (!receipts.wasAnnounced(id)) {
      Optional<String> refusal = guard.failureOf(() -> listener.onEnd(next.owner(), next.end()));
      if (refusal.isPresent()) {
        queue.add(next.next());
        guard.notice("The end of " + id + " was not announced; trying again. " + refusal.get());
        return;
      }
    }
    guard
        .failureOf(() -> receipts.markAnnounced(id))
        .ifPresentOrElse(
            why ->
                guard.notice(
                    "The end of " + id + " will be announced again after a restart. " + why),
            () -> withoutReceipt.remove(id));
  }
}
