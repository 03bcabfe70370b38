package dev.taorun.platform.kubernetes.logs;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * Remembers how far a log was read, by the kubelet's timestamps, so that a new stream can continue
 * where the last one broke off. The API can resume only at a whole second, so it repeats some
 * lines, which this class skips.
 */
final class LogCursor {
  private static final int SHORTEST_TIMESTAMP = "2026-01-01T00:00:00Z".length();
  private static final int LONGEST_TIMESTAMP = "2026-01-01T00:00:00.000000000+00:00".length();

  private String last = "";
  private int linesAtLast;
  private int replaysToSkip;
  private boolean replaying;

  /**
   * Prepares for a new stream, and returns the time at which it should start. Empty if nothing has
   * been read yet.
   */
  Optional<Instant> resume() {
    replaying = !last.isEmpty();
    replaysToSkip = linesAtLast;
    return replaying ? Optional.of(timeOf(last).truncatedTo(ChronoUnit.SECONDS)) : Optional.empty();
  }

  boolean hasRead() {
    return !last.isEmpty();
  }

  /** Returns the line without its timestamp, or empty if it was already passed on. */
  Optional<String> advance(String line) {
    int space = line.indexOf(' ');
    if (space < SHORTEST_TIMESTAMP
        || space > LONGEST_TIMESTAMP
        || line.charAt(4) != '-'
        || line.charAt(10) != 'T') {
      // This has no timestamp, so it is the rest of a line that was too long and was split.
      return replaying ? Optional.empty() : Optional.of(line);
    }
    String timestamp = line.substring(0, space);
    if (replaying) {
      if (timestamp.equals(last) ? replaysToSkip-- > 0 : timeOf(timestamp).isBefore(timeOf(last))) {
        return Optional.empty();
      }
      replaying = false;
    }
    linesAtLast = timestamp.equals(last) ? linesAtLast + 1 : 1;
    last = timestamp;
    return Optional.of(line.substring(space + 1));
  }

  private static Instant timeOf(String timestamp) {
    return OffsetDateTime.parse(timestamp).toInstant();
  }
}
