package dev.taorun.model;

/**
 * What to do as a job goes on. Each event is told once and in order, even if it happened between
 * two looks, or before the watch began. An exception thrown here becomes a notice and stops
 * nothing.
 */
public interface JobHooks {
  /** Every rank has started. */
  default void onStart(JobStatus status) {}

  /** The training has reached this epoch, a multiple of {@link #milestoneInterval}. */
  default void onEpochMilestone(JobStatus status, int epoch) {}

  default void onComplete(JobStatus status) {}

  default void onError(JobStatus status) {}

  default void onCancel(JobStatus status) {}

  default int milestoneInterval() {
    return 10;
  }
}
