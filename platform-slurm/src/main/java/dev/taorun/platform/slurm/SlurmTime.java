package dev.taorun.platform.slurm;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as Slurm prints them. */
final class SlurmTime {
  private static final Pattern FORM =
      Pattern.compile("(?:(\\d{1,5})-)?(\\d{1,6}):(\\d\\d):(\\d\\d)");

  private SlurmTime() {}

  /**
   * Reads {@code [DAYS-]HOURS:MINUTES:SECONDS}. The result is empty for anything else, such as
   * {@code UNLIMITED}.
   */
  static Optional<Duration> parse(String text) {
    Matcher parts = FORM.matcher(text);
    return parts.matches()
        ? Optional.of(
            Duration.parse(
                "P%sDT%sH%sM%sS"
                    .formatted(
                        requireNonNullElse(parts.group(1), "0"),
                        parts.group(2),
                        parts.group(3),
                        parts.group(4))))
        : Optional.empty();
  }
}
