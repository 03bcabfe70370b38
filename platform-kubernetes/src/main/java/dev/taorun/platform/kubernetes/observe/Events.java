package dev.taorun.platform.kubernetes.observe;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import dev.taorun.model.Reason;
import io.kubernetes.client.openapi.models.CoreV1Event;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Finds, among an object's events, the one that says what it is waiting for. */
final class Events {
  private Events() {}

  /** A pull in progress, else the latest warning that no later progress has overtaken. */
  static Optional<Reason> obstacle(List<CoreV1Event> events) {
    Optional<Reason> obstacle = Optional.empty();
    for (CoreV1Event event : events.stream().sorted(comparing(Events::lastSeen)).toList()) {
      String code = requireNonNullElse(event.getReason(), "");
      if (code.equals("Pulling")
          || ("Warning".equals(event.getType()) && !code.equals("FailedScheduling"))) {
        obstacle = Optional.of(JobView.reason(code, event.getMessage()));
      } else if (code.equals("Pulled")) {
        obstacle = Optional.empty();
      }
    }
    return obstacle;
  }

  private static Instant lastSeen(CoreV1Event event) {
    return JobView.instant(event.getLastTimestamp())
        .or(() -> JobView.instant(event.getEventTime()))
        .orElse(Instant.EPOCH);
  }
}
