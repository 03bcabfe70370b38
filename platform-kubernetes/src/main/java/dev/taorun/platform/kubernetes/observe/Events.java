package dev.taorun.platform.kubernetes.observe;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import dev.taorun.model.Reason;
import io.kubernetes.client.openapi.models.CoreV1Event;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds, among an object's events, the one that says what it is waiting for. */
final class Events {
  private Events() {}

  /**
   * Returns the latest image pull or warning, unless a pull has finished since then. Scheduling
   * warnings are ignored.
   */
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

  static Optional<Reason> latest(List<CoreV1Event> events, Set<String> codes) {
    return events.stream()
        .filter(event -> codes.contains(String.valueOf(event.getReason())))
        .max(comparing(Events::lastSeen))
        .map(event -> JobView.reason(event.getReason(), event.getMessage()));
  }

  /**
   * Returns the names of the pods that, according to its events, a Job created and did not delete.
   */
  static List<String> podsNotDeletedBy(List<CoreV1Event> jobEvents) {
    // Kubernetes merges events once there are more than ten of a kind, which loses the pod names.
    if (jobEvents.stream()
        .anyMatch(event -> String.valueOf(event.getMessage()).startsWith("(combined"))) {
      return List.of();
    }
    List<String> pods = new ArrayList<>(podsNamed(jobEvents, "Created pod: "));
    pods.removeAll(podsNamed(jobEvents, "Deleted pod: "));
    return pods;
  }

  private static List<String> podsNamed(List<CoreV1Event> events, String prefix) {
    return events.stream()
        .map(event -> String.valueOf(event.getMessage()))
        .filter(text -> text.startsWith(prefix))
        .map(text -> text.substring(prefix.length()))
        .toList();
  }

  private static Instant lastSeen(CoreV1Event event) {
    return JobView.instant(event.getLastTimestamp())
        .or(() -> JobView.instant(event.getEventTime()))
        .orElse(Instant.EPOCH);
  }
}
