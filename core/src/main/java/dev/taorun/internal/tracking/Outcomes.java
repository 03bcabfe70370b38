package dev.taorun.internal.tracking;

import static java.util.stream.Collectors.toMap;

import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.history.JobRecord.Outcome;
import dev.taorun.internal.history.LogTail;
import dev.taorun.internal.outcome.Replicas;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Replica;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** Works out how a job ended, from the platform, the history or the results. It writes nothing. */
record Outcomes(TrackedJob job) {
  /**
   * Works out the outcome of a job that the platform still has. The outcome is settled if nothing
   * is left to save.
   */
  Outcome ofEnded(
      Observation seen,
      JobStatus status,
      List<String> warnings,
      List<LogTail> tails,
      boolean nothingIsDue) {
    // The analysis is stored too, so it may quote only the saved tails, whose secrets are masked.
    Optional<FailureAnalysis> analysis =
        status.state() == JobState.ERROR
            ? job.diagnosis()
                .of(seen, job.savedTails().stream().collect(toMap(LogTail::rank, LogTail::lines)))
            : Optional.empty();
    String cause =
        analysis
            .flatMap(found -> found.rootCauseRank().stream().boxed().findFirst())
            .flatMap(rank -> Statuses.blaming(seen, rank))
            .orElse(status.message());
    JobStatus warned = status.toBuilder().message(cause).build();
    for (String warning : warnings) {
      warned = Statuses.adding(warned, warning);
    }
    boolean quiet =
        status.state() == JobState.COMPLETE
            || seen.ranks().stream().noneMatch(RankObservation::active);
    List<String> endOfLog =
        tails.stream()
            .filter(tail -> tail.rank() == 0)
            .flatMap(tail -> tail.lines().stream())
            .toList();
    JobResults results = job.results();
    JobStatus counted = results.withAttempts(quiet ? results.withGaps(warned) : warned, seen);
    return new Outcome(
        results.withProgress(counted, () -> endOfLog),
        Replicas.of(seen, true),
        analysis,
        quiet && nothingIsDue);
  }

  /** Returns as much of the status as is known without reading a log. */
  JobStatus summaryOf(Observation seen) {
    return job.results()
        .withProgress(job.results().withAttempts(Statuses.of(seen), seen), List::of);
  }

  /** The outcome of a job that the platform does not have. It is empty if nothing shows an end. */
  Optional<Outcome> ofVanished(JobRecord record) {
    List<Replica> gone =
        Replicas.gone(
            job.id(),
            record.outcome().map(known -> known.replicas().size()).orElse(record.numNodes()));
    if (record.outcome().isPresent()) {
      Outcome known = record.outcome().get();
      boolean isGone = !job.platformIsSilent();
      JobStatus status = isGone ? job.results().withGaps(known.status()) : known.status();
      return Optional.of(
          new Outcome(status, Replicas.merge(known.replicas(), gone), known.analysis(), isGone));
    }
    if (record.cancelRequested()) {
      JobStatus canceled = statusOf(record, JobState.CANCELED, Statuses.CANCELED_MESSAGE).build();
      return Optional.of(new Outcome(canceled, gone, Optional.empty(), true));
    }
    return record
        .resultsDir()
        .flatMap(job.results()::observe)
        .filter(stored -> Statuses.of(stored).state().hasEnded())
        .map(this::ofStored);
  }

  /** The outcome of a job whose exit records in the results show that it has ended. */
  Outcome ofStored(Observation stored) {
    Observation seen = LateCancel.overruledByRanks(stored);
    JobResults results = job.results();
    JobStatus counted = results.withAttempts(results.withGaps(Statuses.of(seen)), false);
    return new Outcome(
        results.withProgress(counted, List::of), Replicas.of(seen, true), Optional.empty(), true);
  }

  JobView unknown(JobRecord record) {
    String message =
        record.submitting()
            ? "The job is not on %s: its submit is still under way, or was cut off"
            : "The job is gone from %s, and nobody saw how it ended: it was deleted, or removed after its TTL";
    JobStatus status =
        statusOf(record, JobState.UNKNOWN, message.formatted(record.target())).build();
    return new JobView(
        job.results().withGaps(status), Replicas.gone(job.id(), record.numNodes()), false);
  }

  static JobStatus.Builder statusOf(JobRecord record, JobState state, String message) {
    JobStatus.Builder status =
        JobStatus.builder(record.id(), state, message)
            .nodes(record.numNodes())
            .labels(record.labels())
            .createdAt(record.createdAt().truncatedTo(ChronoUnit.SECONDS));
    record.resultsDir().ifPresent(status::resultsDir);
    return status;
  }
}
