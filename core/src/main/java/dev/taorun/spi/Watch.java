package dev.taorun.spi;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** The changing state of one job. For one thread. */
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

  /** A watch for platforms that have no notice of changes. */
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
