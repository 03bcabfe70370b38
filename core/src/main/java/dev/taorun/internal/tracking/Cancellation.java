package dev.taorun.internal.tracking;

import dev.taorun.PlatformException;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.spi.Observation;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Cancels one job, even if it is still being submitted or is about to complete. */
public record Cancellation(TrackedJob job) {

  /** Returns the status afterwards. A job that has ended is left as it is. */
  public JobStatus run() {
    // Read the record before asking the platform. Only in that order does the record tell whether
    // "no such job" means that the job is gone or that it is not created yet.
    Optional<JobRecord> underWay =
        job.jobs().history().find(job.id()).filter(JobRecord::submitting);
    Optional<JobView> settled = job.settledView();
    if (settled.isPresent() && underWay.isEmpty()) {
      return settled.get().status();
    }
    Optional<Observation> seen = job.observe();
    JobView before = new Tracker(job).update(seen);
    JobState state = before.status().state();
    if (state == JobState.COMPLETE || state == JobState.ERROR) {
      return before.status();
    }
    if (seen.isEmpty()) {
      return underWay.map(this::forestall).orElse(before.status());
    }
    // The history may say that a job is canceled although its submit went on to create it, so the
    // platform's state decides.
    return Statuses.of(seen.get()).state().hasEnded() ? before.status() : stop(seen.get(), before);
  }

  /**
   * Cancels a job that is still being submitted. The submit creates the job and then reads the
   * record, while this method writes the record and then cancels the job. So at least one of the
   * two sees what the other did.
   */
  private JobStatus forestall(JobRecord record) {
    job.jobs().history().update(record, stored -> stored.withCancelRequested(true));
    job.session().cancel(job.id());
    record.resultsDir().flatMap(job.results()::at).ifPresent(job.results()::markCanceled);
    return new Tracker(job).update(job.observe()).status();
  }

  private JobStatus stop(Observation live, JobView before) {
    Evidence evidence = new Evidence(job.session(), live);
    OutcomeRecorder recorder = new OutcomeRecorder(job);
    recorder.saveTails(evidence, evidence.tails());
    // Open the results before the cancel, because a remote caller's credentials are removed with
    // the job.
    Optional<StoredJob> stored = live.resultsDir().flatMap(job.results()::at);
    JobRecord record = job.recordOf(live);
    markRequested(record, true);
    try {
      job.session().cancel(job.id());
    } catch (PlatformException e) {
      markRequested(record, e.mayHaveActed());
      throw e;
    }
    Optional<Observation> completed =
        job.tolerantly(() -> job.session().observe(job.id()))
            .flatMap(after -> after)
            .map(job.members()::of)
            .filter(LateCancel::hasCompleted);
    if (completed.isPresent()) {
      markRequested(record, false);
      return new Tracker(job).update(completed).status();
    }
    // The results are marked after the cancel, so that a store outage cannot keep GPUs busy.
    stored.ifPresent(job.results()::markCanceled);
    JobStatus.Builder canceled =
        Outcomes.statusOf(record, JobState.CANCELED, Statuses.CANCELED_MESSAGE)
            .nodes(live.numNodes())
            .finishedAt(Instant.now().truncatedTo(ChronoUnit.SECONDS));
    before.status().startedAt().ifPresent(canceled::startedAt);
    JobStatus status = job.results().withAttempts(canceled.build(), live);
    return recorder
        .record(record, new JobRecord.Outcome(status, before.replicas(), Optional.empty(), false))
        .status();
  }

  private void markRequested(JobRecord record, boolean requested) {
    job.tolerantly(
        () -> job.jobs().history().update(record, stored -> stored.withCancelRequested(requested)));
  }
}
