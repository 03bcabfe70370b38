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

  /** Changes a canceled observation to complete if its ranks show that they all finished. */
  static Observation overruledByRanks(Observation job) {
    boolean late =
        job.verdict().filter(JobState.CANCELED::equals).isPresent()
            && job.ranks().stream().filter(LateCancel::finishedUnstopped).count() >= job.numNodes();
    return late ? job.toBuilder().verdict(JobState.COMPLETE).build() : job;
  }

  /**
   * Changes a canceled outcome to complete if the stored exit records show that the job completed.
   * Those records outlast the ranks, and a client with no history relies on them.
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
      // After an outage the outcome stays unsettled, so that the next read tries again. A store
      // that refuses access would only refuse again.
      return isOutage(e) ? seen.withSettled(false) : seen;
    }
  }

  /**
   * An outage of the platform counts too, because a remote caller's credentials are read from it.
   */
  private static boolean isOutage(TaorunException failure) {
    return (failure instanceof StorageException storage && storage.isUnreachable())
        || (failure instanceof PlatformException platform && platform.isUnreachable());
  }

  private static boolean finishedUnstopped(RankObservation rank) {
    return rank.exitCode().orElse(-1) == 0 && rank.failure().isEmpty() && !rank.stopRequested();
  }
}
