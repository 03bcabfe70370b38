package dev.taorun.internal.tracking;

import static java.util.Comparator.comparing;

import dev.taorun.PlatformException;
import dev.taorun.internal.outcome.Ranks;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.model.Durations;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Platform;
import dev.taorun.spi.RankObservation;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Tells how long ago a running job last printed, once that is long enough to be worth knowing. */
record Silence(Platform.Session session, Observation job, Instant now) {
  private static final Duration LONG = Duration.ofMinutes(1);

  /** The last rank is asked too, since some frameworks print only there. */
  private static final int FIRST_RANKS_ASKED = 7;

  JobStatus addedTo(JobStatus status) {
    if (status.state() != JobState.RUNNING
        || status.startedAt().filter(this::isLongAgo).isEmpty()) {
      return status;
    }
    List<RankObservation> running =
        job.ranks().stream()
            .filter(Ranks::isKnownToRun)
            .sorted(comparing(RankObservation::rank))
            .toList();
    List<RankObservation> asked =
        running.stream()
            .filter(rank -> rank.rank() < FIRST_RANKS_ASKED || rank.rank() == job.numNodes() - 1)
            .toList();
    String who =
        asked.size() == running.size()
            ? "It"
            : Ranks.name(asked.stream().map(RankObservation::rank).toList());
    return lastOutputOf(asked)
        .map(time -> Durations.format(Duration.between(time, now).truncatedTo(ChronoUnit.MINUTES)))
        .map(ago -> Statuses.adding(status, who + " last printed " + ago + " ago"))
        .orElse(status);
  }

  /** Empty as soon as a rank turns out to have printed lately, or cannot be asked. */
  private Optional<Instant> lastOutputOf(List<RankObservation> ranks) {
    List<Instant> times = new ArrayList<>();
    for (RankObservation rank : ranks) {
      Optional<Instant> time = lastOutputOf(rank).filter(this::isLongAgo);
      if (time.isEmpty()) {
        return time;
      }
      times.add(time.get());
    }
    return times.stream().max(Instant::compareTo);
  }

  private Optional<Instant> lastOutputOf(RankObservation rank) {
    try {
      return session.lastOutputAt(job.jobId(), rank);
    } catch (PlatformException e) {
      return Optional.empty();
    }
  }

  private boolean isLongAgo(Instant time) {
    return time.plus(LONG).isBefore(now);
  }
}
