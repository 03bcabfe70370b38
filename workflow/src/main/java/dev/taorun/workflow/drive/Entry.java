package dev.taorun.workflow.drive;

import dev.taorun.workflow.plan.Standing;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * A group's state as a driver stored it.
 *
 * @param promisedAt when it was last certain that the group had a driver, or was about to get one.
 *     It is empty once the driver has left
 */
public record Entry(Standing standing, Optional<Instant> promisedAt, Optional<Instant> finishedAt) {
  static final Duration HEARTBEAT = Duration.ofSeconds(10);

  private static final Duration LONGEST_SILENCE = HEARTBEAT.multipliedBy(3);

  public static Entry now(Standing standing) {
    Optional<Instant> now = Optional.of(Instant.now().truncatedTo(ChronoUnit.SECONDS));
    return standing.state().hasEnded()
        ? new Entry(standing, Optional.empty(), now)
        : new Entry(standing, now, Optional.empty());
  }

  public boolean isDriven() {
    return promisedAt.filter(time -> time.plus(LONGEST_SILENCE).isAfter(Instant.now())).isPresent();
  }
}
