package dev.taorun.internal.tracking;

import dev.taorun.InvalidInputException;
import dev.taorun.model.JobHooks;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Progress;
import dev.taorun.spi.Parallel;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/** Calls a job's hooks as its statuses arrive. */
public final class HookDispatcher implements Consumer<JobStatus> {
  private final JobHooks hooks;
  private final int interval;
  private final Consumer<String> notices;
  private boolean started;
  private int lastMilestone;

  HookDispatcher(JobHooks hooks, Consumer<String> notices) {
    this.hooks = hooks;
    this.interval = hooks.milestoneInterval();
    this.notices = notices;
    if (interval < 1) {
      throw new InvalidInputException("milestoneInterval", "must be 1 or more, not " + interval);
    }
  }

  /** Starts to watch the job on a thread of its own, which calls the hooks. */
  public static Future<JobStatus> watch(TrackedJob job, JobHooks hooks) {
    HookDispatcher dispatcher = new HookDispatcher(hooks, job::notice);
    Waiter waiter = new Waiter(job, dispatcher, observation -> {}).withProgress();
    FutureTask<JobStatus> watch =
        new FutureTask<>(() -> dispatcher.end(waiter.await(Optional.empty())));
    Parallel.daemon("taorun-hooks-" + job.id(), watch);
    return watch;
  }

  @Override
  public void accept(JobStatus status) {
    if (!started
        && (status.startedAt().isPresent()
            || status.state() == JobState.COMPLETE
            || status.progress().isPresent())) {
      started = true;
      fire("onStart", () -> hooks.onStart(status));
    }
    int epoch = status.progress().map(Progress::epoch).orElse(0);
    while (epoch - lastMilestone >= interval) {
      lastMilestone += interval;
      fire("onEpochMilestone", () -> hooks.onEpochMilestone(status, lastMilestone));
    }
  }

  /**
   * Calls the hook for the job's end. This is separate from {@link #accept}, because a job's state
   * ends before its ranks have stopped and stored their outputs.
   */
  JobStatus end(JobStatus status) {
    accept(status);
    switch (status.state()) {
      case COMPLETE -> fire("onComplete", () -> hooks.onComplete(status));
      case ERROR -> fire("onError", () -> hooks.onError(status));
      case CANCELED -> fire("onCancel", () -> hooks.onCancel(status));
      default ->
          notices.accept(
              "Job " + status.jobId() + " vanished with no outcome, so no hook tells of its end.");
    }
    return status;
  }

  private void fire(String name, Runnable hook) {
    try {
      hook.run();
    } catch (RuntimeException | AssertionError | LinkageError e) {
      notices.accept("The hook " + name + " threw " + e);
    }
  }
}
