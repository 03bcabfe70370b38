package dev.taorun.internal.tracking;

import dev.taorun.PlatformException;
import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.model.JobState;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;

/**
 * Tells whether a cancel came too late. If every rank finished before a stop reached it, the job is
 * complete, whatever the platform or the history says of a cancel.
 */
final class LateCancel {
  private LateCancel() {}

  static boolean hasCompleted(Observation job) {
    return Statuses.of(overruledByRanks(job)).state() == JobState.COMPLETE;
  }

  /** The observation, as complete if its ranks show that. */
  static Observation overruledByRanks(Observation job) {
    boolean late =
        job.verdict().filter(JobState.CANCELED::equals).isPresent()
            && job.ranks().stream().filter(LateCancel::finishedUnstopped).count() >= job.numNodes();
    return late ? job.toBuilder().verdict(JobState.COMPLETE).build() : job;
  }

  /**
   * The outcome, or that of the exit records if it is a cancel and they show a completion. They
   * outlast the ranks, and are what a client with no history goes by.
   */
  static JobRecord.Outcome overruledByResults(JobRecord.Outcome seen, TrackedJob job) {
    if (seen.status().state() != JobState.CANCELED) {
      return seen;
    }
    try {
      return seen.status()
          .resultsDir()
          .flatMap(job.results()::at)
          .flatMap(StoredJob::observe)
          .filter(LateCancel::hasCompleted)
          .map(new Outcomes(job)::ofStored)
          .orElse(seen);
    } catch (TaorunException e) {
      // The next look asks again after an outage. A store that refuses would only refuse again.
      return isOutage(e) ? seen.withSettled(false) : seen;
    }
  }

  /** The platform counts too, since a remote caller's keys are read from it. */
  private static boolean isOutage(TaorunException failure) {
    return (failure instanceof StorageException storage && storage.isUnreachable())
        || (failure instanceof PlatformException platform && platform.isUnreachable());
  }

  private static boolean finishedUnstopped(RankObservation rank) {
    return rank.exitCode().orElse(-1) == 0 && rank.failure().isEmpty() && !rank.stopRequested();
  }
}
