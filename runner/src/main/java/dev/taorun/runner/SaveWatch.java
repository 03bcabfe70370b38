package dev.taorun.runner;

import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Notices that the command has finished a save, so that its upload need not wait for the next pass.
 * A save counts as finished when two looks in a row find the same new checkpoint files, and no
 * process has one of them open.
 */
final class SaveWatch {
  private static final Duration LEAST_PAUSE = Duration.ofMillis(500);

  /**
   * The pause after a look is this many times as long as the look took, because outputs may hold a
   * million files.
   */
  private static final int PAUSE_PER_LOOK = 50;

  private final Ticker ticker;
  private final Supplier<Map<String, Stamp>> unstoredCheckpoints;
  private final Writers writers;
  private Ticker.Timer nextLook;
  private Map<String, Stamp> lastSeen = Map.of();
  private Map<String, Stamp> reported = Map.of();

  SaveWatch(Ticker ticker, Supplier<Map<String, Stamp>> unstoredCheckpoints, Writers writers) {
    this.ticker = ticker;
    this.unstoredCheckpoints = unstoredCheckpoints;
    this.writers = writers;
    this.nextLook = ticker.after(LEAST_PAUSE);
  }

  /** Looks if a look is due. Each save is reported once, whether or not it is then stored. */
  boolean seesFinishedSave() {
    if (!nextLook.hasPassed()) {
      return false;
    }
    long began = ticker.nanos();
    Map<String, Stamp> seen = unstoredCheckpoints.get();
    Duration took = Duration.ofNanos(ticker.nanos() - began);
    nextLook = ticker.after(LEAST_PAUSE.plus(took.multipliedBy(PAUSE_PER_LOOK)));
    boolean finished =
        !seen.isEmpty()
            && seen.equals(lastSeen)
            && !seen.equals(reported)
            && seen.values().stream().noneMatch(writers::wasLastSeenOpen);
    lastSeen = seen;
    if (finished) {
      reported = seen;
    }
    return finished;
  }
}
