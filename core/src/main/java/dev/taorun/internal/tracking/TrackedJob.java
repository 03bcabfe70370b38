package dev.taorun.internal.tracking;

import static java.util.stream.Collectors.toMap;

import dev.taorun.CredentialException;
import dev.taorun.InvalidInputException;
import dev.taorun.JobNotFoundException;
import dev.taorun.PlatformException;
import dev.taorun.TaorunException;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.history.LogTail;
import dev.taorun.internal.outcome.Diagnosis;
import dev.taorun.internal.outcome.Replicas;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.internal.plugin.ResultsRoots;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.Replica;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Platform;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.Values;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * One job, as the platform and the history know it together. The first outcome seen is final,
 * unless it is a {@link LateCancel}.
 */
public final class TrackedJob {
  private final Jobs jobs;
  private final History history;
  private final JobId id;
  private final Target target;

  /** Whether the last {@link #observe} was empty only because the platform gave no answer. */
  private volatile boolean platformIsSilent;

  TrackedJob(Jobs jobs, JobId id, Target target) {
    this.jobs = jobs;
    this.history = jobs.history();
    this.id = id;
    this.target = target;
  }

  /**
   * What is known of a job at one moment.
   *
   * @param isFinal whether it has ended, in a state that no later look can change
   */
  public record View(JobStatus status, List<Replica> replicas, boolean isFinal) {}

  JobId id() {
    return id;
  }

  Platform.Session session() {
    return jobs.sessions().open(target);
  }

  void notice(String message) {
    jobs.notices().accept(message);
  }

  JobResults results() {
    return new JobResults(
        this::stores,
        jobs.sessions().capabilities(target).contains(Capability.CONTAINERS),
        jobs.notices());
  }

  private Stores stores() {
    return jobs.stores().forJob(() -> session().secrets(id).orElse(Map.of()));
  }

  List<LogTail> savedTails() {
    return history.tails(id);
  }

  /** The answer that needs no platform: that of a job which has ended and left nothing to save. */
  public Optional<View> settledView() {
    return outcome().filter(JobRecord.Outcome::settled).map(TrackedJob::viewOf);
  }

  public View view() {
    return settledView()
        .orElseGet(
            () ->
                observe()
                    .map(job -> jobs.recent().views().about(job, () -> viewInFull(job)))
                    .orElseGet(() -> interpret(Optional.empty())));
  }

  private View viewInFull(Observation seen) {
    Evidence evidence = new Evidence(session(), seen);
    Observation job = evidence.withActivities();
    // What a rank does just now is no part of an outcome, which is saved.
    View view = interpret(Optional.of(Statuses.of(seen).state().hasEnded() ? seen : job));
    JobStatus status = Statuses.withStop(withProgress(view.status(), job, evidence), job);
    return new View(status, view.replicas(), view.isFinal());
  }

  JobStatus withProgress(JobStatus status, Observation job) {
    return withProgress(status, job, new Evidence(session(), job));
  }

  /** An ended job's progress is part of its outcome already. */
  private JobStatus withProgress(JobStatus status, Observation job, Evidence evidence) {
    JobStatus counted =
        job.restartsTogether() && !status.state().hasEnded()
            ? results().withAttempts(status, true)
            : status;
    return status.state() == JobState.RUNNING
        ? results().withProgress(counted, evidence::endOfFirstRank)
        : counted;
  }

  /**
   * Observes the job. If its outcome is known already, a platform that cannot answer is no error.
   */
  Optional<Observation> observe() {
    try {
      Optional<Observation> seen = session().observe(id);
      platformIsSilent = false;
      return seen;
    } catch (PlatformException | CredentialException e) {
      if (outcome().isEmpty()) {
        throw e;
      }
      platformIsSilent = true;
      notice("Answering from the history. " + e.getMessage());
      return Optional.empty();
    }
  }

  /** Makes sense of an observation, and saves the outcome and the log tails if it shows an end. */
  public View interpret(Optional<Observation> observation) {
    Optional<JobRecord> record = history.find(id);
    Optional<JobRecord.Outcome> known = record.flatMap(JobRecord::outcome);
    if (known.isPresent() && known.get().settled()) {
      return viewOf(known.get());
    }
    if (observation.isEmpty()) {
      return vanished(
          record
              .or(this::recordFromResults)
              .orElseThrow(() -> new JobNotFoundException(id, session().target())));
    }
    Observation job = LateCancel.overruledByRanks(observation.get());
    JobStatus seen = Statuses.of(job);
    JobStatus status =
        known
            .filter(first -> !first.yieldsTo(seen.state()))
            .map(JobRecord.Outcome::status)
            .orElse(seen);
    if (!status.state().hasEnded()) {
      return new View(status, Replicas.of(job, false), false);
    }
    View ended = viewOf(conclude(recordOf(job), outcomeOf(job, status)));
    stopReplacements(job);
    return ended;
  }

  /** The platform would go on starting ranks that exit at once, until its limit is reached. */
  private void stopReplacements(Observation job) {
    if (job.restartsTogether()
        && job.verdict().isEmpty()
        && Statuses.of(job).state() == JobState.ERROR) {
      tolerantly(
          () -> {
            session().stopReplacing(id);
            return true;
          });
    }
  }

  private JobRecord.Outcome outcomeOf(Observation job, JobStatus status) {
    Evidence evidence = new Evidence(session(), job);
    List<LogTail> tails = evidence.tails();
    boolean saved = save(evidence, tails) && !evidence.missedAny();
    // Only from saved tails, whose secrets are masked, since the analysis is saved too.
    Optional<FailureAnalysis> analysis =
        status.state() == JobState.ERROR
            ? Diagnosis.of(job, savedTails().stream().collect(toMap(LogTail::rank, LogTail::lines)))
            : Optional.empty();
    String cause =
        analysis
            .flatMap(found -> found.rootCauseRank().stream().boxed().findFirst())
            .flatMap(rank -> Statuses.blaming(job, rank))
            .orElse(status.message());
    JobStatus warned = status.toBuilder().message(cause).build();
    for (String warning : evidence.warnings(tails)) {
      warned = Statuses.adding(warned, warning);
    }
    boolean quiet =
        status.state() == JobState.COMPLETE
            || job.ranks().stream().noneMatch(RankObservation::active);
    JobStatus told =
        results()
            .withProgress(
                withAttempts(quiet ? results().withGaps(warned) : warned, job),
                () ->
                    tails.stream()
                        .filter(tail -> tail.rank() == 0)
                        .flatMap(tail -> tail.lines().stream())
                        .toList());
    return new JobRecord.Outcome(told, Replicas.of(job, true), analysis, quiet && saved);
  }

  JobStatus withAttempts(JobStatus status, Observation job) {
    return job.restartsTogether() ? results().withAttempts(status, true) : status;
  }

  Optional<FailureAnalysis> savedAnalysis() {
    return outcome().flatMap(JobRecord.Outcome::analysis);
  }

  /** As {@link #interpret}, without asking the platform anything more. */
  JobStatus summarize(Optional<JobRecord> record, Optional<Observation> observation) {
    Optional<JobRecord.Outcome> known = record.flatMap(JobRecord::outcome);
    if (known.isPresent() && !known.get().isProvisional()) {
      return known.get().status();
    }
    if (observation.isEmpty()) {
      return vanished(record.orElseThrow()).status();
    }
    Observation job = LateCancel.overruledByRanks(observation.get());
    if (known.isPresent() && !LateCancel.hasCompleted(job)) {
      return conclude(record.orElseThrow(), known.get()).status();
    }
    JobStatus status =
        jobs.recent()
            .summaries()
            .about(
                job, () -> results().withProgress(withAttempts(Statuses.of(job), job), List::of));
    if (record.isEmpty() || !status.state().hasEnded()) {
      return status;
    }
    return conclude(
            record.get(),
            new JobRecord.Outcome(
                status, Replicas.of(job, true), Diagnosis.of(job, Map.of()), false))
        .status();
  }

  /** The job's folder of results, if it has one. */
  public Optional<StoredJob> storedJob() {
    return resultsDir().map(results()::require);
  }

  Optional<Location> resultsDir() {
    // A record is enough: results must be readable when the cluster is not.
    return history
        .find(id)
        .map(JobRecord::resultsDir)
        .orElseGet(() -> view().status().resultsDir());
  }

  /** The job as it was submitted, less its secrets, and where it ran. */
  Optional<Value.Mapping> spec() {
    return history
        .find(id)
        .flatMap(JobRecord::spec)
        .or(() -> storedJob().flatMap(StoredJob::spec))
        .map(Values::mapping)
        .map(keys -> keys.with("platform", Value.of(target.platform())))
        .map(
            keys ->
                target
                    .namespace()
                    .map(name -> keys.with("namespace", Value.of(name)))
                    .orElse(keys));
  }

  /** The job's folder of results, with a notice if more may still come. */
  public StoredJob requireResults() {
    StoredJob stored =
        storedJob()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "", "Job " + id + " stores no results: it has no 'outputs'."));
    warnIfUnfinished();
    return stored;
  }

  private void warnIfUnfinished() {
    if (settledView().isEmpty()) {
      tolerantly(() -> session().observe(id))
          .flatMap(observation -> observation)
          .filter(
              job ->
                  Statuses.of(job).state() != JobState.COMPLETE
                      && job.ranks().stream().anyMatch(RankObservation::active))
          .ifPresent(
              job ->
                  notice(
                      "The job's ranks have not stopped, so this is what is stored so far. 'taorun wait "
                          + id
                          + "' waits for the rest."));
    }
  }

  /** Saves the logs, then stops the job. Does nothing to one that has ended. */
  public JobStatus cancel() {
    return new Cancellation(this, history).run();
  }

  private View vanished(JobRecord record) {
    List<Replica> gone = Replicas.gone(id, record.numNodes());
    if (record.outcome().isPresent()) {
      JobRecord.Outcome known = record.outcome().get();
      JobRecord.Outcome last =
          new JobRecord.Outcome(
              platformIsSilent ? known.status() : results().withGaps(known.status()),
              Replicas.merge(known.replicas(), gone),
              known.analysis(),
              !platformIsSilent);
      return known.isProvisional()
          ? viewOf(conclude(record, last))
          : new View(last.status(), last.replicas(), true);
    }
    if (record.cancelRequested()) {
      JobStatus canceled = statusOf(record, JobState.CANCELED, Statuses.CANCELED_MESSAGE).build();
      return viewOf(
          conclude(record, new JobRecord.Outcome(canceled, gone, Optional.empty(), true)));
    }
    Optional<Observation> stored =
        record
            .resultsDir()
            .flatMap(results()::observe)
            .filter(job -> Statuses.of(job).state().hasEnded());
    if (stored.isPresent()) {
      return viewOf(conclude(record, outcomeFromResults(stored.get())));
    }
    String message =
        record.submitting()
            ? "The job is not on "
                + record.target()
                + ": its submit is still under way, or was cut off"
            : "The job is gone from "
                + record.target()
                + ", and nobody saw how it ended: it was deleted, or removed after its TTL";
    return new View(
        results().withGaps(statusOf(record, JobState.UNKNOWN, message).build()), gone, false);
  }

  /** The outcome of a job that its stored records show to have ended. */
  JobRecord.Outcome outcomeFromResults(Observation stored) {
    Observation job = LateCancel.overruledByRanks(stored);
    return new JobRecord.Outcome(
        results()
            .withProgress(
                results().withAttempts(results().withGaps(Statuses.of(job)), false), List::of),
        Replicas.of(job, true),
        Optional.empty(),
        true);
  }

  static JobStatus.Builder statusOf(JobRecord record, JobState state, String message) {
    JobStatus.Builder status =
        JobStatus.builder(record.id(), state, message)
            .labels(record.labels())
            .createdAt(record.createdAt().truncatedTo(ChronoUnit.SECONDS));
    record.resultsDir().ifPresent(status::resultsDir);
    return status;
  }

  /**
   * A job that neither the platform nor the history knows may have left results in the usual place.
   */
  private Optional<JobRecord> recordFromResults() {
    // Stored results do not prove who owns a job.
    return ResultsRoots.byDefault(jobs.settings(), Optional.empty(), stores())
        .filter(unused -> jobs.scope().isEmpty())
        .filter(root -> root.contains("://"))
        .flatMap(root -> results().observe(ResultsLayout.of(Location.parse(root), id).folder()))
        .map(this::recordOf);
  }

  /** Stores the outcome, unless another was stored first, and returns the one that stands. */
  JobRecord.Outcome conclude(JobRecord record, JobRecord.Outcome apparent) {
    JobRecord.Outcome seen = LateCancel.overruledByResults(apparent, this);
    UnaryOperator<JobRecord> change =
        stored ->
            stored.withOutcome(stored.outcome().map(first -> refined(first, seen)).orElse(seen));
    return tolerantly(() -> history.update(record, change))
        .flatMap(JobRecord::outcome)
        .orElse(seen);
  }

  private static JobRecord.Outcome refined(JobRecord.Outcome first, JobRecord.Outcome later) {
    JobState state = later.status().state();
    if (first.settled() || (first.status().state() != state && !first.yieldsTo(state))) {
      return first;
    }
    // A later look knows more, unless the rank that was to blame has been removed since.
    boolean culpritIsGone =
        first.analysis().stream()
            .flatMapToInt(analysis -> analysis.rootCauseRank().stream())
            .anyMatch(rank -> later.replicas().get(rank).node().isEmpty());
    JobRecord.Outcome wiser = culpritIsGone ? first : later;
    return new JobRecord.Outcome(
        wiser.status(),
        Replicas.merge(first.replicas(), later.replicas()),
        wiser.analysis(),
        later.settled());
  }

  void saveTails(Observation job) {
    Evidence evidence = new Evidence(session(), job);
    save(evidence, evidence.tails());
  }

  /** Returns false if it is worth another try. */
  private boolean save(Evidence evidence, List<LogTail> tails) {
    return jobs.sessions().capabilities(target).contains(Capability.DURABLE_LOGS)
        || tolerantly(
                () -> {
                  history.saveTails(id, evidence.storable(tails));
                  return true;
                })
            .isPresent();
  }

  /** A full disk or a store that is down must not keep anyone from seeing or stopping a job. */
  <T> Optional<T> tolerantly(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (TaorunException e) {
      notice(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  private Optional<JobRecord.Outcome> outcome() {
    return history.find(id).flatMap(JobRecord::outcome);
  }

  JobRecord recordOf(Observation job) {
    return JobRecord.of(job, session().target());
  }

  private static View viewOf(JobRecord.Outcome outcome) {
    return new View(outcome.status(), outcome.replicas(), !outcome.isProvisional());
  }
}
