package dev.taorun.internal.tracking;

import static java.util.Objects.requireNonNull;

import dev.taorun.PlatformException;
import dev.taorun.WaitTimeoutException;
import dev.taorun.internal.outcome.Ranks;
import dev.taorun.model.Durations;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Watch;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Watches one job until it has ended and its ranks have stopped. */
public final class Waiter {
  private static final Duration TICK = Duration.ofMillis(500);
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(5);
  private static final Duration MAX_OUTAGE = Duration.ofMinutes(10);

  /** How long the platform may take to start stopping the ranks of a job that has failed. */
  private static final Duration TIME_TO_REACT = Duration.ofSeconds(10);

  private final TrackedJob job;
  private final Consumer<JobStatus> onChange;
  private final Consumer<Observation> onTick;
  private @Nullable JobStatus status;
  private @Nullable Observation lastSeen;
  private @Nullable Deadline nextProgress;
  private @Nullable Deadline outage;
  private @Nullable Deadline reaction;

  public Waiter(TrackedJob job, Consumer<JobStatus> onChange, Consumer<Observation> onTick) {
    this.job = job;
    this.onChange = onChange;
    this.onTick = onTick;
  }

  /** Makes the statuses that are passed on carry the training's progress. */
  public Waiter withProgress() {
    nextProgress = Deadline.after(PROGRESS_INTERVAL);
    return this;
  }

  public JobStatus await(Optional<Duration> timeout) throws InterruptedException {
    Optional<JobView> settled = job.settledView();
    if (settled.isPresent()) {
      return report(settled.get().status());
    }
    Optional<Deadline> deadline = timeout.map(Deadline::after);
    try (Watch watch = job.session().watch(job.id())) {
      while (true) {
        boolean over = look(watch);
        JobStatus current = requireNonNull(status);
        boolean late = deadline.filter(Deadline::hasPassed).isPresent();
        if (over || (late && current.state().hasEnded())) {
          return current;
        }
        if (late) {
          throw new WaitTimeoutException(current);
        }
      }
    }
  }

  /** Returns whether there is nothing more to wait for. */
  private boolean look(Watch watch) throws InterruptedException {
    Optional<Observation> observation;
    try {
      observation = watch.next(TICK).map(job.members()::of);
      outage = null;
    } catch (PlatformException e) {
      endure(e);
      return false;
    }
    observation.ifPresent(onTick);
    if (observation.isEmpty() || !observation.get().equals(lastSeen)) {
      report(new Tracker(job).update(observation).status());
    }
    lastSeen = observation.orElse(null);
    if (lastSeen != null && nextProgress != null && nextProgress.hasPassed()) {
      Evidence evidence = new Evidence(job.session(), lastSeen);
      report(job.results().withLiveProgress(requireNonNull(status), lastSeen, evidence));
      nextProgress = Deadline.after(PROGRESS_INTERVAL);
    }
    return lastSeen == null || isOver(lastSeen, requireNonNull(status).state());
  }

  /** Ranks that are being stopped may still be writing checkpoints, which a caller will want. */
  private boolean isOver(Observation observation, JobState state) {
    if (!state.hasEnded() || Ranks.awaitsCulprit(observation)) {
      return false;
    }
    if (reaction == null) {
      reaction = Deadline.after(TIME_TO_REACT);
    }
    boolean reacted = reaction.hasPassed();
    return state == JobState.COMPLETE
        || observation.ranks().stream()
            .noneMatch(rank -> rank.active() && (rank.stopRequested() || !reacted));
  }

  private void endure(PlatformException failure) throws InterruptedException {
    if (status == null || !failure.isUnreachable() || (outage != null && outage.hasPassed())) {
      throw failure;
    }
    if (outage == null) {
      outage = Deadline.after(MAX_OUTAGE);
      job.notice(
          "Lost contact with the platform; trying for "
              + Durations.format(MAX_OUTAGE)
              + ". The job is not affected.");
    }
    Thread.sleep(TICK.toMillis());
  }

  private JobStatus report(JobStatus current) {
    if (!current.equals(status)) {
      status = current;
      onChange.accept(current);
    }
    return current;
  }
}
