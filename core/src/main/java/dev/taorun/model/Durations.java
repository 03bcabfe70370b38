package dev.taorun.model;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses and formats durations as job files and flags write them: {@code 45s}, {@code 1h30m},
 * {@code 2d}.
 */
public final class Durations {
  private static final Pattern FORM =
      Pattern.compile("(?:(\\d{1,4})d)?(?:(\\d{1,5})h)?(?:(\\d{1,7})m)?(?:(\\d{1,9})s)?");
  private static final List<String> UNITS = List.of("d", "h", "m", "s");
  private static final List<Long> UNIT_SECONDS = List.of(86_400L, 3_600L, 60L, 1L);

  private Durations() {}

  /**
   * Parses a duration. A bare number means seconds. Throws {@link IllegalArgumentException} if the
   * text is not a duration.
   */
  public static Duration parse(String text) {
    String compact = text.replace(" ", "");
    Matcher parts = FORM.matcher(compact.matches("\\d+") ? compact + "s" : compact);
    if (compact.isEmpty() || !parts.matches()) {
      throw new IllegalArgumentException(
          "must be a time such as 45s, 90m, 1h30m or 2d, not '" + text + "'");
    }
    long seconds = 0;
    for (int unit = 0; unit < UNITS.size(); unit++) {
      seconds +=
          Long.parseLong(requireNonNullElse(parts.group(unit + 1), "0")) * UNIT_SECONDS.get(unit);
    }
    return Duration.ofSeconds(seconds);
  }

  /** Formats a duration so that {@link #parse} can read it. Fractions of a second are dropped. */
  public static String format(Duration duration) {
    StringBuilder text = new StringBuilder();
    long rest = duration.toSeconds();
    for (int unit = 0; unit < UNITS.size(); unit++) {
      if (rest >= UNIT_SECONDS.get(unit)) {
        text.append(rest / UNIT_SECONDS.get(unit)).append(UNITS.get(unit));
        rest %= UNIT_SECONDS.get(unit);
      }
    }
    return text.isEmpty() ? "0s" : text.toString();
  }
}
