package dev.taorun.runner;

import java.time.Duration;

/** A monotonic clock. Tests replace it, so that they can let minutes pass without waiting. */
interface Ticker {
  Ticker SYSTEM = System::nanoTime;

  /** A timeout that was started on a ticker. */
  interface Timer {
    boolean hasPassed();
  }

  long nanos();

  default void sleep(Duration length) throws InterruptedException {
    Thread.sleep(length.toMillis());
  }

  default Timer after(Duration length) {
    long start = nanos();
    return () -> nanos() - start >= length.toNanos();
  }
}
