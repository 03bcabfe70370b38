package dev.taorun.runner;

import java.time.Duration;
import java.time.Instant;

/** A clock that moves only when a test advances it, or when the code under test sleeps on it. */
final class FakeClock implements Ticker {
  private static final Duration LONGEST_TEST = Duration.ofHours(1);

  private volatile Duration elapsed = Duration.ZERO;
  private Runnable whileSleeping = () -> {};

  @Override
  public long nanos() {
    return elapsed.toNanos();
  }

  /** Sleeps in steps of a second, so that a wait of minutes takes few steps. */
  @Override
  public void sleep(Duration length) {
    if (elapsed.compareTo(LONGEST_TEST) > 0) {
      throw new AssertionError("the wait never ends");
    }
    advance(1);
    whileSleeping.run();
  }

  /** Sets what the other threads and nodes do each time the code under test sleeps. */
  void whileSleeping(Runnable others) {
    whileSleeping = others;
  }

  void advance(long seconds) {
    elapsed = elapsed.plusSeconds(seconds);
  }

  long seconds() {
    return elapsed.toSeconds();
  }

  /** This time is far in the past, so code that compares it with a node's clock fails its test. */
  Instant instant() {
    return Instant.parse("2001-01-01T00:00:00Z").plus(elapsed);
  }
}
