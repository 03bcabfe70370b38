package dev.taorun.spi;

import java.time.Duration;

/** A time at which to give up. Changes to the wall clock do not affect it. */
public final class Deadline {
  private final long start = System.nanoTime();
  private final Duration length;

  private Deadline(Duration length) {
    this.length = length;
  }

  public static Deadline after(Duration length) {
    return new Deadline(length);
  }

  /** Sleeps, and returns false if the thread was interrupted. The interrupt flag stays set. */
  public static boolean sleep(Duration length) {
    try {
      Thread.sleep(length.toMillis());
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  public boolean hasPassed() {
    return Duration.ofNanos(System.nanoTime() - start).compareTo(length) >= 0;
  }
}
