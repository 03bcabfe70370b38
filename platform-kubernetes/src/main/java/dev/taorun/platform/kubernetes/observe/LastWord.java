package dev.taorun.platform.kubernetes.observe;

import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.spi.Observation;
import io.kubernetes.client.openapi.models.V1Job;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Job's final state from its deletion event. A Job can end and be deleted between two
 * reads, and then only that event shows how it ended.
 */
final class LastWord {
  private record Deletion(@Nullable V1Job object) {}

  private LastWord() {}

  /** Returns the final state of the Job in a DELETED watch event, or empty for any other event. */
  static Optional<Observation> in(String event) {
    return Optional.of(event)
        .filter(line -> line.startsWith("{\"type\":\"DELETED\""))
        .map(line -> KubeJson.parse(line, Deletion.class))
        .map(Deletion::object)
        .map(JobView::new)
        .filter(job -> job.isOurs() && job.hasKnownFormat())
        .map(job -> Snapshot.of(job, List.of(), Instant.now()).toObservation());
  }
}
