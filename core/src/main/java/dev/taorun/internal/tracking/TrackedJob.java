package dev.taorun.internal.tracking;

import dev.taorun.CredentialException;
import dev.taorun.InvalidInputException;
import dev.taorun.JobNotFoundException;
import dev.taorun.PlatformException;
import dev.taorun.TaorunException;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.history.LogTail;
import dev.taorun.internal.outcome.Diagnosis;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.Location;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Platform;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.Values;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One job, and the three places that know of it: the platform, the history and the results. This
 * class only reads. {@link Tracker} works out the job's status, and {@link OutcomeRecorder} writes.
 */
public final class TrackedJob {
  private final Jobs jobs;
  private final History history;
  private final JobId id;
  private final Target target;
  private final Members members = new Members(this::results);

  /** Whether the last {@link #observe} was empty only because the platform gave no answer. */
  private volatile boolean platformIsSilent;

  TrackedJob(Jobs jobs, JobId id, Target target) {
    this.jobs = jobs;
    this.history = jobs.history();
    this.id = id;
    this.target = target;
  }

  JobId id() {
    return id;
  }

  Platform.Session session() {
    return jobs.sessions().open(target);
  }

  void notice(String message) {
    jobs.notices().accept(message);
  }

  /** Where logs are durable, one that lacks the wrapper's first line has only failed before it. */
  void noticeRotation(RankObservation rank) {
    if (!platform().capabilities().contains(Capability.DURABLE_LOGS)) {
      notice(LiveLog.rotated(rank));
    }
  }

  Platform platform() {
    return jobs.sessions().platformOf(target);
  }

  Diagnosis diagnosis() {
    return new Diagnosis(platform().advisor());
  }

  Jobs jobs() {
    return jobs;
  }

  JobResults results() {
    return new JobResults(this::stores, platform().clientSeesJobFolders(), jobs.notices());
  }

  Members members() {
    return members;
  }

  private Stores stores() {
    return jobs.stores().forJob(() -> session().secrets(id).orElse(Map.of())).forJob(session(), id);
  }

  List<LogTail> savedTails() {
    return history.tails(id);
  }

  /**
   * Returns the job's view from the history alone, if the job has ended and nothing is left to
   * save.
   */
  public Optional<JobView> settledView() {
    return outcome().filter(JobRecord.Outcome::settled).map(JobView::of);
  }

  /**
   * Observes the job. If the platform cannot answer but the history has the outcome, it gives a
   * notice instead of failing.
   */
  Optional<Observation> observe() {
    try {
      Optional<Observation> seen = session().observe(id).map(members::of);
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

  boolean platformIsSilent() {
    return platformIsSilent;
  }

  Optional<FailureAnalysis> savedAnalysis() {
    return outcome().flatMap(JobRecord.Outcome::analysis);
  }

  /** The job's folder of results, if it has one. */
  public Optional<StoredJob> storedJob() {
    return resultsDir().map(results()::require);
  }

  Optional<Location> resultsDir() {
    // The platform is not asked if there is a record, because results must be readable while it is
    // down.
    return history
        .find(id)
        .map(JobRecord::resultsDir)
        .orElseGet(
            () -> observe().map(this::recordOf).orElseGet(this::recordFromResults).resultsDir());
  }

  /**
   * Returns the job as it was submitted, without its secrets, and with the platform and namespace
   * in which it ran.
   */
  Optional<Value.Mapping> spec() {
    Optional<Value> namespace = target.namespace().map(Value::of);
    return history
        .find(id)
        .flatMap(JobRecord::spec)
        .or(() -> storedJob().flatMap(StoredJob::spec))
        .map(Values::mapping)
        .map(keys -> keys.with("platform", Value.of(target.platform())))
        .map(keys -> namespace.map(name -> keys.with("namespace", name)).orElse(keys));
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
    boolean unfinished =
        settledView().isEmpty()
            && tolerantly(() -> session().observe(id))
                .flatMap(observation -> observation)
                .filter(job -> Statuses.of(job).state() != JobState.COMPLETE)
                .filter(job -> job.ranks().stream().anyMatch(RankObservation::active))
                .isPresent();
    if (unfinished) {
      notice(
          "The job's ranks have not stopped, so this is what is stored so far. 'taorun wait "
              + id
              + "' waits for the rest.");
    }
  }

  /**
   * Looks in the default results root for a job that neither the platform nor the history knows.
   *
   * @throws JobNotFoundException if it is not there either
   */
  JobRecord recordFromResults() {
    // A remote caller gets nothing from there, since stored results do not prove who owns a job.
    return jobs.settings()
        .defaultResultsRoot(stores())
        .filter(unused -> jobs.scope().isEmpty())
        .filter(root -> root.contains("://"))
        .flatMap(root -> results().observe(ResultsLayout.of(Location.parse(root), id).folder()))
        .map(this::recordOf)
        .orElseThrow(() -> new JobNotFoundException(id, session().target()));
  }

  /**
   * Turns a failure into a notice, because a full disk or a store outage must not keep anyone from
   * seeing or stopping a job.
   */
  <T> Optional<T> tolerantly(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (TaorunException e) {
      notice(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  boolean succeeds(Runnable step) {
    return tolerantly(
            () -> {
              step.run();
              return true;
            })
        .isPresent();
  }

  private Optional<JobRecord.Outcome> outcome() {
    return history.find(id).flatMap(JobRecord::outcome);
  }

  JobRecord recordOf(Observation job) {
    return JobRecord.of(job, session().target());
  }
}
