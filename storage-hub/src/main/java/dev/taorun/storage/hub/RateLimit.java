package dev.taorun.storage.hub;

import dev.taorun.StorageException;
import dev.taorun.model.Durations;
import dev.taorun.model.Location;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.StorageContext;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Holds back every request to a service for as long as its last 429 asked. Core's own retries would
 * come within seconds, from many threads, and each would count against the limit.
 */
final class RateLimit {
  /** Hugging Face counts requests in windows of five minutes. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(6);

  /**
   * A server's caller is waiting for a reply, and its request holds one of the server's threads.
   */
  private static final Duration LONGEST_WAIT_ON_A_SERVER = Duration.ofSeconds(5);

  /** Every reply has this header, so it is the cause of a 429 only if no request remains. */
  private static final Pattern USED_UP =
      Pattern.compile(";\\s*r\\s*=\\s*0\\s*;\\s*t\\s*=\\s*(\\d{1,9})");

  private final String service;
  private final StorageContext context;
  private Instant reopensAt = Instant.EPOCH;

  RateLimit(String service, StorageContext context) {
    this.service = service;
    this.context = context;
  }

  /** Returns when a request may be sent, or fails if that is too far off. */
  void await(Location about) {
    Duration left = timeLeft();
    if (!left.isNegative() && (isTooLong(left) || !Deadline.sleep(left))) {
      throw exceeded(about);
    }
  }

  /** Takes note of a 429. Of the threads that meet it together, only the first tells the user. */
  synchronized void hit(Duration pause) {
    Duration left = timeLeft();
    if (left.isNegative() && !isTooLong(pause)) {
      context.notice(
          "The rate limit of %s is reached; waiting %s.".formatted(service, inSeconds(pause)));
    }
    if (pause.compareTo(left) > 0) {
      reopensAt = Instant.now().plus(pause);
    }
  }

  StorageException exceeded(Location about) {
    return StorageException.unreachable(
        "Cannot read %s: the rate limit of %s is reached (HTTP 429). Try again in %s, or copy the files to your own store."
            .formatted(about, service, inSeconds(timeLeft())),
        null);
  }

  /** The pause that a reply's headers ask for. */
  static Optional<Duration> pauseIn(Function<String, Optional<String>> headers) {
    Matcher usedUp = USED_UP.matcher(headers.apply("RateLimit").orElse(""));
    // The time until the window ends is rounded, so one more second is needed to be past it.
    return usedUp.find()
        ? Optional.of(Duration.ofSeconds(Long.parseLong(usedUp.group(1)) + 1))
        : headers.apply("Retry-After").map(String::strip).flatMap(RateLimit::secondsOrDate);
  }

  private static Optional<Duration> secondsOrDate(String text) {
    if (text.matches("\\d{1,9}")) {
      return Optional.of(Duration.ofSeconds(Long.parseLong(text)));
    }
    try {
      return Optional.of(
          Duration.between(
              Instant.now(), ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME)));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  private synchronized Duration timeLeft() {
    return Duration.between(Instant.now(), reopensAt);
  }

  private boolean isTooLong(Duration pause) {
    return pause.compareTo(context.isForRemoteCaller() ? LONGEST_WAIT_ON_A_SERVER : LONGEST_WAIT)
        > 0;
  }

  private static String inSeconds(Duration pause) {
    return Durations.format(Duration.ofSeconds(Math.max(1, pause.plusMillis(999).toSeconds())));
  }
}
