package dev.taorun.internal.tracking;

import dev.taorun.TaorunException;
import dev.taorun.internal.outcome.Membership;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Observation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads which ranks are the members of an elastic job's newest attempt, and applies that to
 * observations.
 */
final class Members {
  /**
   * A change of the members need not show on the platform, so the list is also read again after
   * this long.
   */
  private static final Duration FRESH = Duration.ofSeconds(2);

  private final Supplier<JobResults> results;
  private @Nullable Reading last;

  private record Reading(Observation ofPlatform, Observation ofMembers, Deadline staleAt) {}

  Members(Supplier<JobResults> results) {
    this.results = results;
  }

  /** While an attempt is still gathering its members, all ranks are shown. */
  synchronized Observation of(Observation job) {
    if (!Membership.appliesTo(job)) {
      return job;
    }
    if (last == null || !last.ofPlatform().equals(job) || last.staleAt().hasPassed()) {
      last =
          new Reading(
              job,
              indexesOf(job).map(indexes -> Membership.of(job, indexes)).orElse(job),
              Deadline.after(FRESH));
    }
    return last.ofMembers();
  }

  private Optional<List<Integer>> indexesOf(Observation job) {
    try {
      return job.resultsDir()
          .flatMap(results.get()::at)
          .map(stored -> stored.inNewestAttempt().members())
          .orElseGet(() -> Membership.guess(job));
    } catch (TaorunException e) {
      return Membership.guess(job);
    }
  }
}
