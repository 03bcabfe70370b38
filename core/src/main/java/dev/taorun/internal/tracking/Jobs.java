package dev.taorun.internal.tracking;

import dev.taorun.JobNotFoundException;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.plugin.Sessions;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Target;
import dev.taorun.spi.Origin;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Finds jobs by id, on the target that the history names, or else on the default target.
 *
 * @param scope present for a remote caller. Jobs outside it are reported as not found
 */
public record Jobs(
    Sessions sessions,
    StoreSource stores,
    History history,
    Settings settings,
    Optional<Scope> scope,
    Recent recent) {
  /** The stores through which a job's results are read. */
  public interface StoreSource {
    /**
     * Opens the stores. The job's secrets are supplied lazily, because reading them costs a
     * request. They are empty once the job is gone.
     */
    Stores forJob(Supplier<Map<String, String>> secretsOfJob);
  }

  /** The recent answers that concurrent readers share. */
  public record Recent(RecentAnswers<JobView> views, RecentAnswers<JobStatus> summaries) {
    public static Recent keptFor(Duration life) {
      return new Recent(new RecentAnswers<>(life), new RecentAnswers<>(life));
    }
  }

  Consumer<String> notices() {
    return settings.notices();
  }

  public TrackedJob find(JobId id) {
    Optional<JobRecord> record = history.find(id);
    if (scope.isEmpty()) {
      return on(record.map(JobRecord::target).orElseGet(sessions::defaultTarget), id);
    }
    Scope own = scope.get();
    Optional<Target> target =
        record.isPresent()
            ? record
                .filter(found -> own.includes(found.target(), found.origin()))
                .map(JobRecord::target)
            : own.targets().stream().filter(candidate -> isLiveOn(candidate, id)).findFirst();
    return on(target.orElseThrow(() -> new JobNotFoundException(id, own.targets().get(0))), id);
  }

  /** The job on this target, whoever owns it. */
  public TrackedJob on(Target target, JobId id) {
    return new TrackedJob(this, id, target);
  }

  /** Widens the scope to include other callers' jobs in the same namespaces. */
  public Jobs ofAnyOwner() {
    return new Jobs(
        sessions,
        stores,
        history,
        settings,
        scope.map(own -> new Scope(own.targets(), Optional.empty())),
        recent);
  }

  public Jobs readingWith(StoreSource others) {
    return new Jobs(sessions, others, history, settings, scope, recent);
  }

  private boolean isLiveOn(Target target, JobId id) {
    return sessions.open(target).observe(id).filter(job -> sees(target, job.origin())).isPresent();
  }

  public boolean sees(Target target, Origin origin) {
    return scope.map(own -> own.includes(target, origin)).orElse(true);
  }
}
