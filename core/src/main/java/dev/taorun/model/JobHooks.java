package dev.taorun.model;

/**
 * Callbacks for the events of a running job. Each event is delivered once and in order, even if it
 * happened between two polls, or before the watch began. If a callback throws, the exception is
 * reported as a notice, and the watch continues.
 */
public interface JobHooks {
  /** Called when every rank has started. */
  default void onStart(JobStatus status) {}

  /** Called when training reaches this epoch, which is a multiple of {@link #milestoneInterval}. */
  default void onEpochMilestone(JobStatus status, int epoch) {}

  default void onComplete(JobStatus status) {}

  default void onError(JobStatus status) {}

  default void onCancel(JobStatus status) {}

  default int milestoneInterval() {
    return 10;
  }
}
