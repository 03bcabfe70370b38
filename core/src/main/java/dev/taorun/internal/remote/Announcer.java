package dev.taorun.internal.remote;

import dev.taorun.Monitor;
import dev.taorun.TaorunException;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.Receipts;
import dev.taorun.model.JobId;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Tells a listener of each end, on a thread of its own. What was not told before a restart is told
 * after it.
 */
final class Announcer implements Runnable {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final int MAX_TRIES = 12;

  private final History history;
  private final Receipts receipts;
  private final Monitor.Listener listener;
  private final Consumer<String> notices;
  private final Set<JobId> pending = ConcurrentHashMap.newKeySet();
  private final DelayQueue<Try> queue = new DelayQueue<>();

  private record Try(JobId id, int number, long dueNanos) implements Delayed {
    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      return Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
    }
  }

  Announcer(
      History history, Receipts receipts, Monitor.Listener listener, Consumer<String> notices) {
    this.history = history;
    this.receipts = receipts;
    this.listener = listener;
    this.notices = notices;
  }

  /** Announces the job, if it has ended and that has not been told. */
  void consider(JobId id) {
    if (!receipts.wasAnnounced(id) && pending.add(id)) {
      queue.add(new Try(id, 1, System.nanoTime()));
    }
  }

  @Override
  public void run() {
    try {
      history.all().stream()
          .filter(record -> record.origin().owner().isPresent() && record.outcome().isPresent())
          .forEach(record -> consider(record.id()));
    } catch (TaorunException e) {
      notices.accept(String.valueOf(e.getMessage()));
    }
    try {
      while (true) {
        attempt(queue.take());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void attempt(Try next) {
    try {
      announce(next.id());
      pending.remove(next.id());
    } catch (RuntimeException e) {
      boolean again = next.number() < MAX_TRIES;
      notices.accept(
          "The end of "
              + next.id()
              + " was not announced"
              + (again ? "; trying again. " : " until the next start. ")
              + e.getMessage());
      if (again) {
        queue.add(
            new Try(
                next.id(),
                next.number() + 1,
                System.nanoTime() + (FIRST_PAUSE.toNanos() << (next.number() - 1))));
      }
    }
  }

  private void announce(JobId id) {
    history
        .find(id)
        .filter(record -> !receipts.wasAnnounced(id))
        .ifPresent(
            record ->
                record
                    .outcome()
                    .ifPresent(
                        outcome -> {
                          listener.onEnd(record.origin().owner().orElse(""), outcome.status());
                          receipts.markAnnounced(id);
                        }));
  }
}
