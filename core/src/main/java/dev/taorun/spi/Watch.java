package dev.taorun.spi;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Follows the changes of one job. Only one thread may use it. */
public interface Watch extends AutoCloseable {
  /**
   * Waits until the job may have changed, for at most the given time, and observes it. The first
   * call does not wait. After a failure it can be called again.
   *
   * @return empty if the job is gone
   */
  Optional<Observation> next(Duration patience) throws InterruptedException;

  @Override
  default void close() {}

  /** Creates a watch that polls, for platforms that cannot report changes. */
  static Watch polling(Supplier<Optional<Observation>> observer, Duration interval) {
    AtomicBoolean looked = new AtomicBoolean();
    return patience -> {
      if (looked.getAndSet(true)) {
        Thread.sleep(Math.min(patience.toMillis(), interval.toMillis()));
      }
      return observer.get();
    };
  }
}
