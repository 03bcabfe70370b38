package dev.taorun.internal.tracking;

import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.internal.outcome.Ranks;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.TrainingState;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.results.StoredLog;
import dev.taorun.internal.transfer.FileStorage;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.spi.Observation;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Reads one job's results for its status and its logs, as far as this client can. If the store is
 * down, it gives a notice instead of failing.
 *
 * @param seesJobFolders whether the job's {@code file://} means this machine, and not a volume
 */
record JobResults(Supplier<Stores> stores, boolean seesJobFolders, Consumer<String> notices) {
  /**
   * Opens a results folder. The result is empty for a folder on a volume, which the client cannot
   * see.
   */
  Optional<StoredJob> at(Location folder) {
    return !seesJobFolders && folder.scheme().equals(FileStorage.SCHEME)
        ? Optional.empty()
        : Optional.of(new StoredJob(stores.get(), folder));
  }

  /** Like {@link #at}, but throws for a folder on a volume. */
  StoredJob require(Location folder) {
    return at(folder)
        .orElseThrow(
            () ->
                StorageException.refused(
                    "The job's results are on a volume, at /"
                        + folder.path()
                        + ", which taorun cannot see from here. Read them from a job that mounts it.",
                    null));
  }

  Optional<Observation> observe(Location folder) {
    return at(folder).flatMap(job -> tolerantly(job::observe));
  }

  void markCanceled(StoredJob job) {
    tolerantly(() -> Optional.of(job.markCanceled()));
  }

  /**
   * Reads a rank's stored log, of the query's attempt or else the newest, and returns whether there
   * was one.
   */
  boolean readLog(JobStatus status, int rank, boolean onlyIfWhole, LogQuery query, LogSink sink) {
    Optional<StoredLog> log =
        status
            .resultsDir()
            .flatMap(this::at)
            .flatMap(job -> tolerantly(() -> findLog(job, rank, query)));
    if (log.isEmpty() || (onlyIfWhole && !log.get().whole())) {
      return false;
    }
    if (!log.get().whole()) {
      notices.accept("Rank " + rank + "'s log is the stored one, which ends at the last upload.");
    }
    log.get().read(query.tail(), text -> sink.accept(LogLine.of(rank, text)));
    return true;
  }

  private static Optional<StoredLog> findLog(StoredJob job, int rank, LogQuery query) {
    ResultsLayout layout =
        query.attempt().isPresent()
            ? job.layout().inAttempt(query.attempt().getAsInt())
            : job.inNewestAttempt().layout();
    return StoredLog.find(job.stores(), layout, rank);
  }

  /** Adds the training's progress: what the runner stored, else what rank 0's log says. */
  JobStatus withProgress(JobStatus status, Supplier<List<String>> endOfLog) {
    if (status.state() == JobState.PENDING || status.state() == JobState.UNKNOWN) {
      return status;
    }
    TrainingState stored = extra(status, StoredJob::trainingState).orElse(TrainingState.UNKNOWN);
    return stored.addedTo(
        stored.progress().isPresent()
            ? status
            : TrainingState.ofLog(endOfLog.get()).addedTo(status));
  }

  /**
   * Adds the attempts and the progress to the status of a job that has not ended. An ended job's
   * outcome already has them.
   */
  JobStatus withLiveProgress(JobStatus status, Observation job, Evidence evidence) {
    JobStatus counted = status.state().hasEnded() ? status : withAttempts(status, job);
    return status.state() == JobState.RUNNING
        ? withProgress(counted, evidence::endOfFirstRank)
        : counted;
  }

  JobStatus withAttempts(JobStatus status, Observation job) {
    return job.restartsTogether() || job.wasRequeued() ? withAttempts(status, true) : status;
  }

  /** Adds the attempts of a job that can be retried, or was. */
  JobStatus withAttempts(JobStatus status, boolean canBeRetried) {
    return extra(status, StoredJob::lostAttempts)
        .filter(lost -> canBeRetried || !lost.isEmpty())
        .map(
            lost ->
                status.toBuilder().attempt(StoredJob.attemptAfter(lost)).lostAttempts(lost).build())
        .map(this::withSetback)
        .orElse(status);
  }

  private JobStatus withSetback(JobStatus status) {
    int attempt = StoredJob.attemptAfter(status.lostAttempts());
    return attempt == 1
        ? status
        : extra(status, job -> job.inAttempt(attempt).setback())
            .flatMap(found -> found)
            .map(why -> Statuses.adding(status, "In attempt " + attempt + " " + why))
            .orElse(status);
  }

  /**
   * Adds a remark if the outputs are only partly stored. Call it only once all of the job's ranks
   * have stopped.
   */
  JobStatus withGaps(JobStatus status) {
    if (status.state() == JobState.COMPLETE) {
      return status;
    }
    String gaps = "The outputs are incomplete: %s did not finish the last upload";
    return extra(status, StoredJob::unfinishedRanks)
        .filter(ranks -> !ranks.isEmpty())
        .map(ranks -> gaps.formatted(Ranks.name(ranks).toLowerCase(Locale.ROOT)))
        .map(message -> Statuses.adding(status, message))
        .orElse(status);
  }

  /**
   * Reads an optional detail of a status. A failure is ignored, so that the user is not warned at
   * every read.
   */
  private <T> Optional<T> extra(JobStatus status, Function<StoredJob, T> reading) {
    try {
      return status.resultsDir().flatMap(this::at).map(reading);
    } catch (TaorunException e) {
      return Optional.empty();
    }
  }

  private <T> Optional<T> tolerantly(Supplier<Optional<T>> call) {
    try {
      return call.get();
    } catch (TaorunException e) {
      notices.accept(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }
}
