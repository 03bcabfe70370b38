package dev.taorun.internal.tracking;

import static java.util.Comparator.comparing;

import dev.taorun.Deletion;
import dev.taorun.InvalidInputException;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.outcome.Ranks;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Removes an ended job.
 *
 * @param objects what lies in the job's own folder, if that is to be deleted too
 */
public record JobRemoval(
    TrackedJob job,
    JobStatus status,
    Optional<StoredJob> results,
    List<StoredObject> objects,
    List<Location> kept)
    implements Deletion {
  private static final int PARALLEL_DELETES = 32;
  private static final Duration SIDECARS_END = Duration.ofSeconds(5);
  private static final Duration POLL = Duration.ofMillis(250);

  /** A job that the platform lacks may still be being submitted, but not for longer than this. */
  private static final Duration LONGEST_SUBMIT = Duration.ofMinutes(10);

  public static JobRemoval plan(TrackedJob job, boolean withResults) {
    JobStatus status = new Tracker(job).refresh().status();
    awaitSidecars(job, status);
    if (isLive(job, status)) {
      String state =
          status.state().hasEnded()
              ? "still stopping"
              : status.state() == JobState.UNKNOWN ? "being submitted" : status.state().toString();
      throw new InvalidInputException(
          "",
          "Job %s is %s. Cancel it or let it end, and 'taorun wait %s' for it first."
              .formatted(job.id(), state, job.id()));
    }
    Optional<Location> folder = job.resultsDir();
    if (!withResults || folder.isEmpty()) {
      return new JobRemoval(job, status, Optional.empty(), List.of(), folder.stream().toList());
    }
    requireOwn(job, folder.get());
    requireUnused(job, folder.get());
    StoredJob stored = job.results().require(folder.get());
    // A store that tidies up its keys would delete another object for a key with "..".
    List<StoredObject> objects =
        stored.stores().list(folder.get()).stream()
            .filter(
                object ->
                    !("/" + folder.get().relativize(object.location()) + "/").contains("/../"))
            .toList();
    return new JobRemoval(job, status, Optional.of(stored), objects, stored.outputsElsewhere());
  }

  /** The jobs that were submitted through this history and were over by then, the oldest first. */
  public static List<JobId> overBefore(Jobs jobs, Instant time) {
    return jobs.history().all().stream()
        .filter(record -> record.spec().isPresent() && record.createdAt().isBefore(time))
        .filter(record -> jobs.sees(record.target(), record.origin()))
        .sorted(comparing(JobRecord::createdAt))
        .map(record -> jobs.on(record.target(), record.id()))
        .filter(job -> job.tolerantly(() -> wasOverBefore(job, time)).orElse(false))
        .map(TrackedJob::id)
        .toList();
  }

  private static boolean wasOverBefore(TrackedJob job, Instant time) {
    JobStatus status = new Tracker(job).refresh().status();
    return !isLive(job, status) && status.finishedAt().filter(time::isBefore).isEmpty();
  }

  /**
   * A platform takes a moment to notice that all is over, and a caller who saw every rank end
   * cannot know that.
   */
  private static void awaitSidecars(TrackedJob job, JobStatus status) {
    if (status.state().hasEnded()
        && job.settledView().isEmpty()
        && job.observe().stream()
            .flatMap(seen -> seen.ranks().stream())
            .noneMatch(Ranks::isRunning)) {
      Deadline deadline = Deadline.after(SIDECARS_END);
      boolean patient = true;
      while (patient && isLive(job, status)) {
        patient = !deadline.hasPassed() && Deadline.sleep(POLL);
      }
    }
  }

  private static boolean isLive(TrackedJob job, JobStatus status) {
    return switch (status.state()) {
      case PENDING, RUNNING -> true;
      case UNKNOWN ->
          job.jobs()
              .history()
              .find(job.id())
              .filter(
                  record ->
                      record.submitting()
                          && record.createdAt().plus(LONGEST_SUBMIT).isAfter(Instant.now()))
              .isPresent();
      default ->
          job.settledView().isEmpty()
              && job.observe().stream()
                  .flatMap(seen -> seen.ranks().stream())
                  .anyMatch(RankObservation::active);
    };
  }

  /** The folder's URI may come from the platform, where anyone who can edit a job can change it. */
  private static void requireOwn(TrackedJob job, Location folder) {
    if (!folder.asFolder().toString().endsWith("/" + job.id() + "/")) {
      throw new InvalidInputException(
          "",
          "The results of %s are said to be in %s, which is not a folder of its own. Delete the job without its results."
              .formatted(job.id(), folder));
    }
  }

  /** A job that starts from these results reads them again whenever it loses a rank. */
  private static void requireUnused(TrackedJob job, Location folder) {
    for (JobRecord other : job.jobs().history().all()) {
      boolean reads =
          other.outcome().isEmpty()
              && !other.id().equals(job.id())
              && job.jobs().sees(other.target(), other.origin())
              && other.spec().filter(spec -> readsFrom(spec, job.id(), folder)).isPresent();
      TrackedJob reader = job.jobs().on(other.target(), other.id());
      if (reads && isLive(reader, new Tracker(reader).refresh().status())) {
        throw new InvalidInputException(
            "",
            "Job %s has not ended, and reads the results of %s. Wait for it first."
                .formatted(other.id(), job.id()));
      }
    }
  }

  private static boolean readsFrom(Value spec, JobId id, Location folder) {
    return SpecTree.text(spec, "parent").equals(Optional.of(id.value()))
        || SpecTree.texts(spec).values().stream()
            .anyMatch(text -> (text + "/").startsWith(folder.asFolder().toString()));
  }

  @Override
  public Optional<Location> folder() {
    return results.map(stored -> stored.layout().folder());
  }

  @Override
  public long files() {
    return objects.size();
  }

  @Override
  public long bytes() {
    return objects.stream().mapToLong(StoredObject::size).sum();
  }

  @Override
  public void carryOut() {
    job.session().discard(job.id());
    results.ifPresent(this::deleteObjects);
    job.jobs().history().forget(job.id());
  }

  private void deleteObjects(StoredJob stored) {
    Location folder = stored.layout().folder().asFolder();
    StorageBackend.Store store = stored.stores().of(folder);
    Parallel.forEach(objects, PARALLEL_DELETES, object -> store.delete(object.location()));
    job.succeeds(
        () -> {
          store.discardUnfinishedWrites(folder, location -> true);
          store.delete(folder);
        });
  }
}
