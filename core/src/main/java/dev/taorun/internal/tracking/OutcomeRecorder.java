package dev.taorun.internal.tracking;

import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.history.JobRecord.Outcome;
import dev.taorun.internal.history.LogTail;
import dev.taorun.internal.outcome.Ranks;
import dev.taorun.internal.outcome.Replicas;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.model.JobState;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Observation;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Makes the changes that are due when a job is seen to end. A change that fails only gives a
 * notice, because the next read of the job tries it again.
 */
record OutcomeRecorder(TrackedJob job) {
  /** Stores the outcome, unless another was stored first, and returns the one that stands. */
  Outcome record(JobRecord record, Outcome apparent) {
    Outcome seen = LateCancel.overruledByResults(apparent, job);
    UnaryOperator<JobRecord> change =
        stored ->
            stored.withOutcome(stored.outcome().map(first -> refined(first, seen)).orElse(seen));
    return job.tolerantly(() -> job.jobs().history().update(record, change))
        .flatMap(JobRecord::outcome)
        .orElse(seen);
  }

  private static Outcome refined(Outcome first, Outcome later) {
    JobState state = later.status().state();
    if (first.settled() || (first.status().state() != state && !first.yieldsTo(state))) {
      return first;
    }
    // A later observation knows more, unless the rank that caused the failure has since been
    // removed.
    boolean culpritIsGone =
        first.analysis().stream()
            .flatMapToInt(analysis -> analysis.rootCauseRank().stream())
            .anyMatch(
                rank ->
                    rank >= later.replicas().size() || later.replicas().get(rank).node().isEmpty());
    Outcome wiser = culpritIsGone ? first : later;
    return new Outcome(
        wiser.status(),
        Replicas.merge(first.replicas(), later.replicas()),
        wiser.analysis(),
        later.settled());
  }

  /** Keeps the ends of logs that the platform will remove. Returns false if that failed. */
  boolean saveTails(Evidence evidence, List<LogTail> tails) {
    return job.platform().capabilities().contains(Capability.DURABLE_LOGS)
        || job.succeeds(() -> job.jobs().history().saveTails(job.id(), evidence.storable(tails)));
  }

  /** Whether the job has ended, and the platform will not notice that by itself. */
  static boolean mustStop(Observation seen) {
    return seen.needsStop() && mayStop(seen) && Statuses.of(seen).state().hasEnded();
  }

  /** A stop removes the ranks that still run, and with them their exit codes and logs. */
  private static boolean mayStop(Observation seen) {
    return seen.verdict().isEmpty() && !Ranks.awaitsCulprit(seen);
  }

  /** Frees the nodes of a job that the platform takes for running. Returns false if that failed. */
  boolean stopLeftovers(Observation seen) {
    return !mustStop(seen)
        || job.succeeds(
            () -> job.session().stopEnded(asOnPlatform(seen), Statuses.of(seen).state()));
  }

  /** The platform knows an elastic job's ranks only by its own indexes. */
  private Observation asOnPlatform(Observation seen) {
    return seen.isElastic() ? job.session().observe(job.id()).orElse(seen) : seen;
  }

  /** Without this, the platform would replace the ranks of a failed job until its own limit. */
  void stopReplacements(Observation seen) {
    if (seen.restartsTogether() && mayStop(seen) && Statuses.of(seen).state() == JobState.ERROR) {
      job.succeeds(() -> job.session().stopReplacing(job.id()));
    }
  }
}
