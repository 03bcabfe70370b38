package dev.taorun.platform.kubernetes.logs;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * Remembers how far a log was read, by the kubelet's timestamps, so that a second stream can go on
 * where the first broke off. The API resumes only at whole seconds, so it replays some lines.
 */
final class LogCursor {
  private static final int SHORTEST_TIMESTAMP = "2026-01-01T00:00:00Z".length();
  private static final int LONGEST_TIMESTAMP = "2026-01-01T00:00:00.000000000+00:00".length();

  private String last = "";
  private int linesAtLast;
  private int replaysToSkip;
  private boolean replaying;

  /** Begins a new stream. Returns the time at which it should start, unless nothing was read. */
  Optional<Instant> resume() {
    replaying = !last.isEmpty();
    replaysToSkip = linesAtLast;
    return replaying ? Optional.of(timeOf(last).truncatedTo(ChronoUnit.SECONDS)) : Optional.empty();
  }

  boolean hasRead() {
    return !last.isEmpty();
  }

  /** The line without its timestamp, or nothing if it was passed on before. */
  Optional<String> advance(String line) {
    int space = line.indexOf(' ');
    if (space < SHORTEST_TIMESTAMP
        || space > LONGEST_TIMESTAMP
        || line.charAt(4) != '-'
        || line.charAt(10) != 'T') {
      // The rest of a line that was too long to hold.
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
