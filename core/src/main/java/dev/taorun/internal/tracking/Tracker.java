package dev.taorun.internal.tracking;

import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.history.JobRecord.Outcome;
import dev.taorun.internal.history.LogTail;
import dev.taorun.internal.outcome.Replicas;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.model.JobStatus;
import dev.taorun.spi.Observation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Brings what is known of a job up to date. Platforms forget ended jobs, so whoever first sees a
 * job end records it: {@link Outcomes} works out the outcome, and {@link OutcomeRecorder} stores
 * it. The first outcome is final, unless it is a {@link LateCancel}.
 */
public record Tracker(TrackedJob job) {
  /** Looks at the job now, unless the history has its settled outcome. */
  public JobView refresh() {
    return job.settledView()
        .or(
            () ->
                job.observe()
                    .map(seen -> job.jobs().recent().views().about(seen, () -> inFull(seen))))
        .orElseGet(() -> update(Optional.empty()));
  }

  /**
   * Adds what the log tails and the results show, such as a download in progress or the current
   * epoch.
   */
  private JobView inFull(Observation seen) {
    Evidence evidence = new Evidence(job.session(), seen);
    Observation busy = evidence.withActivities();
    // What a rank is doing at this moment must not end up in the stored outcome.
    JobView view = update(Optional.of(Statuses.of(seen).state().hasEnded() ? seen : busy));
    JobStatus status = job.results().withLiveProgress(view.status(), busy, evidence);
    JobStatus timed = new Silence(job.session(), seen, Instant.now()).addedTo(status);
    return new JobView(Statuses.withStop(timed, busy), view.replicas(), view.isFinal());
  }

  /** Takes in an observation, which is empty if the platform does not have the job. */
  public JobView update(Optional<Observation> observation) {
    Optional<JobRecord> record = job.jobs().history().find(job.id());
    Optional<Outcome> known = record.flatMap(JobRecord::outcome);
    if (known.isPresent() && known.get().settled()) {
      return JobView.of(known.get());
    }
    if (observation.isEmpty()) {
      return ofVanished(record.orElseGet(job::recordFromResults));
    }
    Observation seen = LateCancel.overruledByRanks(job.members().of(observation.get()));
    JobStatus latest = Statuses.of(seen);
    JobStatus status =
        known.filter(first -> !first.yieldsTo(latest.state())).map(Outcome::status).orElse(latest);
    if (!status.state().hasEnded()) {
      return new JobView(status, Replicas.of(seen, false), false);
    }
    OutcomeRecorder recorder = new OutcomeRecorder(job);
    Evidence evidence = new Evidence(job.session(), seen);
    List<LogTail> tails = evidence.tails();
    boolean saved = recorder.saveTails(evidence, tails) && !evidence.missedAny();
    List<String> warnings = evidence.warnings(tails);
    // The stop removes the logs, so it follows their reading. If it fails, the outcome stays
    // unsettled, so that the next read tries again.
    boolean stopped = recorder.stopLeftovers(seen);
    Outcome outcome = new Outcomes(job).ofEnded(seen, status, warnings, tails, saved && stopped);
    JobView ended = JobView.of(recorder.record(job.recordOf(seen), outcome));
    recorder.stopReplacements(seen);
    return ended;
  }

  /**
   * Like {@link #update}, but it sends no further request to the platform, so it suits a list of
   * many jobs. The exception is a job that has ended and still holds its nodes.
   */
  JobStatus summarize(Optional<JobRecord> record, Optional<Observation> listed) {
    Optional<Observation> observation = listed.map(job.members()::of);
    if (observation.filter(OutcomeRecorder::mustStop).isPresent()) {
      return update(observation).status();
    }
    Optional<Outcome> known = record.flatMap(JobRecord::outcome);
    if (known.isPresent() && !known.get().isProvisional()) {
      return known.get().status();
    }
    if (observation.isEmpty()) {
      return ofVanished(record.orElseThrow()).status();
    }
    Observation seen = LateCancel.overruledByRanks(observation.get());
    if (known.isPresent() && !LateCancel.hasCompleted(seen)) {
      return new OutcomeRecorder(job).record(record.orElseThrow(), known.get()).status();
    }
    JobStatus status =
        job.jobs().recent().summaries().about(seen, () -> new Outcomes(job).summaryOf(seen));
    if (record.isEmpty() || !status.state().hasEnded()) {
      return status;
    }
    Outcome unsettled =
        new Outcome(status, Replicas.of(seen, true), job.diagnosis().of(seen, Map.of()), false);
    return new OutcomeRecorder(job).record(record.get(), unsettled).status();
  }

  private JobView ofVanished(JobRecord record) {
    Outcomes outcomes = new Outcomes(job);
    boolean isFinal = record.outcome().filter(known -> !known.isProvisional()).isPresent();
    return outcomes
        .ofVanished(record)
        .map(
            last ->
                isFinal
                    ? new JobView(last.status(), last.replicas(), true)
                    : JobView.of(new OutcomeRecorder(job).record(record, last)))
        .orElseGet(() -> outcomes.unknown(record));
  }
}
