package dev.taorun.internal.tracking;

import dev.taorun.CredentialException;
import dev.taorun.JobNotFoundException;
import dev.taorun.PlatformException;
import dev.taorun.TaorunException;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.history.LogTail;
import dev.taorun.internal.outcome.Replicas;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Replica;
import dev.taorun.model.Target;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Platform;
import dev.taorun.spi.RankObservation;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One job, as the platform and the history know it together. The first outcome seen is final. */
public final class TrackedJob {
  private final Jobs jobs;
  private final History history;
  private final JobId id;
  private final Target target;

  TrackedJob(Jobs jobs, JobId id, Target target) {
    this.jobs = jobs;
    this.history = jobs.history();
    this.id = id;
    this.target = target;
  }

  /** What is known of a job at one moment. */
  public record View(JobStatus status, List<Replica> replicas) {}

  JobId id() {
    return id;
  }

  Platform.Session session() {
    return jobs.sessions().open(target);
  }

  void notice(String message) {
    jobs.notices().accept(message);
  }

  List<LogTail> savedTails() {
    return history.tails(id);
  }

  /** The answer that needs no platform: that of a job which has ended and left nothing to save. */
  Optional<View> settledView() {
    return outcome().filter(JobRecord.Outcome::settled).map(TrackedJob::viewOf);
  }

  public View view() {
    return settledView().orElseGet(() -> interpret(observe()));
  }

  /**
   * Observes the job. If its outcome is known already, a platform that cannot answer is no error.
   */
  Optional<Observation> observe() {
    try {
      return session().observe(id);
    } catch (PlatformException | CredentialException e) {
      if (outcome().isEmpty()) {
        throw e;
      }
      notice("Answering from the history. " + e.getMessage());
      return Optional.empty();
    }
  }

  /** Makes sense of an observation, and saves the outcome and the log tails if it shows an end. */
  View interpret(Optional<Observation> observation) {
    Optional<JobRecord> record = history.find(id);
    Optional<JobRecord.Outcome> known = record.flatMap(JobRecord::outcome);
    if (known.isPresent() && known.get().settled()) {
      return viewOf(known.get());
    }
    if (observation.isEmpty()) {
      return vanished(record.orElseThrow(() -> new JobNotFoundException(id, session().target())));
    }
    Observation job = observation.get();
    JobStatus status = known.map(JobRecord.Outcome::status).orElseGet(() -> Statuses.of(job));
    if (!status.state().hasEnded()) {
      return new View(status, Replicas.of(job, false));
    }
    Evidence evidence = new Evidence(session(), job);
    List<LogTail> tails = evidence.tails();
    JobStatus told =
        evidence
            .warning(tails)
            .filter(warning -> !status.message().contains(warning))
            .map(warning -> Statuses.reworded(status, status.message() + ". " + warning))
            .orElse(status);
    boolean quiet =
        status.state() == JobState.COMPLETE
            || job.ranks().stream().noneMatch(RankObservation::active);
    save(evidence, tails);
    return viewOf(
        conclude(recordOf(job), new JobRecord.Outcome(told, Replicas.of(job, true), quiet)));
  }

  /** As {@link #interpret}, without asking the platform anything more. */
  JobStatus summarize(Optional<JobRecord> record, Optional<Observation> observation) {
    Optional<JobRecord.Outcome> known = record.flatMap(JobRecord::outcome);
    if (known.isPresent()) {
      return known.get().status();
    }
    if (observation.isEmpty()) {
      return vanished(record.orElseThrow()).status();
    }
    JobStatus status = Statuses.of(observation.get());
    if (record.isEmpty() || !status.state().hasEnded()) {
      return status;
    }
    return conclude(
            record.get(),
            new JobRecord.Outcome(status, Replicas.of(observation.get(), true), false))
        .status();
  }

  /** Saves the logs, then stops the job. Does nothing to one that has ended. */
  public JobStatus cancel() {
    Optional<View> settled = settledView();
    if (settled.isPresent()) {
      return settled.get().status();
    }
    Optional<Observation> observation = observe();
    View before = interpret(observation);
    if (observation.isEmpty() || before.status().state().hasEnded()) {
      return before.status();
    }
    Observation job = observation.get();
    Evidence evidence = new Evidence(session(), job);
    save(evidence, evidence.tails());
    markCancelRequested(job, true);
    try {
      session().cancel(id);
    } catch (PlatformException e) {
      markCancelRequested(job, e.mayHaveActed());
      throw e;
    }
    JobStatus.Builder canceled =
        statusOf(recordOf(job), JobState.CANCELED, Statuses.CANCELED_MESSAGE)
            .finishedAt(Instant.now().truncatedTo(ChronoUnit.SECONDS));
    before.status().startedAt().ifPresent(canceled::startedAt);
    return conclude(
            recordOf(job), new JobRecord.Outcome(canceled.build(), before.replicas(), false))
        .status();
  }

  private View vanished(JobRecord record) {
    List<Replica> gone = Replicas.gone(id, record.numNodes());
    if (record.outcome().isPresent()) {
      JobRecord.Outcome known = record.outcome().get();
      return new View(known.status(), Replicas.merge(known.replicas(), gone));
    }
    if (record.cancelRequested()) {
      return new View(statusOf(record, JobState.CANCELED, Statuses.CANCELED_MESSAGE).build(), gone);
    }
    String message =
        "The job is gone from "
            + record.target()
            + ", and nobody saw how it ended: it was deleted, or removed after its TTL";
    return new View(statusOf(record, JobState.UNKNOWN, message).build(), gone);
  }

  private JobStatus.Builder statusOf(JobRecord record, JobState state, String message) {
    return JobStatus.builder(id, state, message)
        .labels(record.labels())
        .createdAt(record.createdAt().truncatedTo(ChronoUnit.SECONDS));
  }

  /** Stores the outcome, unless another was stored first, and returns the one that stands. */
  private JobRecord.Outcome conclude(JobRecord record, JobRecord.Outcome seen) {
    UnaryOperator<JobRecord> change =
        stored ->
            stored.withOutcome(stored.outcome().map(first -> refined(first, seen)).orElse(seen));
    return remember(() -> history.update(record, change)).flatMap(JobRecord::outcome).orElse(seen);
  }

  private static JobRecord.Outcome refined(JobRecord.Outcome first, JobRecord.Outcome later) {
    if (first.settled() || first.status().state() != later.status().state()) {
      return first;
    }
    return new JobRecord.Outcome(
        later.status(), Replicas.merge(first.replicas(), later.replicas()), later.settled());
  }

  private void markCancelRequested(Observation job, boolean requested) {
    remember(() -> history.update(recordOf(job), record -> record.withCancelRequested(requested)));
  }

  private void save(Evidence evidence, List<LogTail> tails) {
    if (!jobs.sessions().capabilities(target).contains(Capability.DURABLE_LOGS)) {
      remember(
          () -> {
            history.saveTails(id, evidence.storable(tails));
            return true;
          });
    }
  }

  /** A full disk or a read-only home must not keep anyone from seeing or stopping a job. */
  private <T> Optional<T> remember(Supplier<T> writing) {
    try {
      return Optional.of(writing.get());
    } catch (TaorunException e) {
      notice(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  private Optional<JobRecord.Outcome> outcome() {
    return history.find(id).flatMap(JobRecord::outcome);
  }

  private JobRecord recordOf(Observation job) {
    return JobRecord.of(id, session().target(), job.createdAt(), job.numNodes(), job.labels());
  }

  private static View viewOf(JobRecord.Outcome outcome) {
    return new View(outcome.status(), outcome.replicas());
  }
}
