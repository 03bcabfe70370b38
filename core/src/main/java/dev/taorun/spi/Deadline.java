package dev.taorun.spi;

import java.time.Duration;

/** A moment to give up, which changes of the wall clock do not move. */
public final class Deadline {
  private final long start = System.nanoTime();
  private final Duration length;

  private Deadline(Duration length) {
    this.length = length;
  }

  public static Deadline after(Duration length) {
    return new Deadline(length);
  }

  /** Sleeps. Returns false if the thread was interrupted, which it then still is. */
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
