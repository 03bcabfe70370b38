package dev.taorun.internal.history;

import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.Replica;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Origin;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What this machine remembers of one job.
 *
 * @param spec the job as submitted, without its secrets; empty if it was submitted elsewhere
 * @param workdirDigest the digest of its workdir, if it had one
 * @param pins the fixed URIs that stood in for inputs that can move, by the URIs that it gave
 * @param submitting whether its submit may still be running, in which case the platform may not
 *     have the job yet
 * @param cancelRequested set before the platform is asked to cancel. It explains why the job then
 *     disappears, and keeps a job that is still being submitted from starting
 */
public record JobRecord(
    JobId id,
    Target target,
    Instant createdAt,
    int numNodes,
    Map<String, String> labels,
    Optional<Location> resultsDir,
    Origin origin,
    Optional<Value> spec,
    Optional<String> workdirDigest,
    Map<String, String> pins,
    boolean submitting,
    boolean cancelRequested,
    Optional<Outcome> outcome) {

  /**
   * How the job ended.
   *
   * @param settled whether its ranks had stopped and their log tails were saved, so that the
   *     platform need not be asked again
   */
  public record Outcome(
      JobStatus status,
      List<Replica> replicas,
      Optional<FailureAnalysis> analysis,
      boolean settled) {
    /**
     * Whether the state may still change. Until its ranks have stopped, a canceled job can turn out
     * to have finished before the stop reached it.
     */
    public boolean isProvisional() {
      return !settled && status.state() == JobState.CANCELED;
    }

    /** Whether this outcome is replaced if the job is later observed in the given state. */
    public boolean yieldsTo(JobState later) {
      return isProvisional() && later == JobState.COMPLETE;
    }

    public Outcome withSettled(boolean now) {
      return new Outcome(status, replicas, analysis, now);
    }
  }

  public static JobRecord of(
      JobId id,
      Target target,
      Instant createdAt,
      int numNodes,
      Map<String, String> labels,
      Optional<Location> resultsDir) {
    return new JobRecord(
        id,
        target,
        createdAt.truncatedTo(ChronoUnit.MILLIS),
        numNodes,
        labels,
        resultsDir,
        Origin.LOCAL,
        Optional.empty(),
        Optional.empty(),
        Map.of(),
        false,
        false,
        Optional.empty());
  }

  /** The record of a job that was submitted elsewhere. */
  public static JobRecord of(Observation job, Target target) {
    return of(job.jobId(), target, job.createdAt(), job.numNodes(), job.labels(), job.resultsDir())
        .withSubmit(job.origin(), Optional.empty(), Optional.empty(), Map.of());
  }

  /** Adds what is known of the submit: who made it, and what was submitted. */
  public JobRecord withSubmit(
      Origin origin,
      Optional<Value> spec,
      Optional<String> workdirDigest,
      Map<String, String> pins) {
    return new JobRecord(
        id,
        target,
        createdAt,
        numNodes,
        labels,
        resultsDir,
        origin,
        spec,
        workdirDigest,
        pins,
        submitting,
        cancelRequested,
        outcome);
  }

  public JobRecord withCancelRequested(boolean requested) {
    return withState(submitting, requested, outcome);
  }

  public JobRecord withSubmitting(boolean underWay) {
    return withState(underWay, cancelRequested, outcome);
  }

  public JobRecord withOutcome(Outcome ended) {
    return withState(submitting, cancelRequested, Optional.of(ended));
  }

  private JobRecord withState(
      boolean submitting, boolean cancelRequested, Optional<Outcome> outcome) {
    return new JobRecord(
        id,
        target,
        createdAt,
        numNodes,
        labels,
        resultsDir,
        origin,
        spec,
        workdirDigest,
        pins,
        submitting,
        cancelRequested,
        outcome);
  }
}
