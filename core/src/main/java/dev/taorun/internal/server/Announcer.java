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
 * Reports the end of each job to a listener, on its own thread, and retries until the listener
 * accepts it. The receipt is written only then, so an end that was not reported before a restart is
 * reported after it.
 */
final class Announcer implements Runnable {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  private final Receipts receipts;
  private final Monitor.Listener listener;
  private final Guard guard;
  private final Set<JobId> withoutReceipt = ConcurrentHashMap.newKeySet();
  private final DelayQueue<Try> queue = new DelayQueue<>();

  /** One try at reporting a job's end, and the pause that follows if it fails. */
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

  /** Queues the report, unless the job's end has already been reported or queued. */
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
    // Another server that shares this history may have reported it in the meantime.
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
