package dev.taorun;

import dev.taorun.model.JobStatus;

/** Keeps a server's knowledge of its callers' jobs current. See {@link Taorun#monitor}. */
public interface Monitor extends AutoCloseable {
  /** Whether the last look at every namespace succeeded. */
  boolean isCurrent();

  @Override
  void close();

  /** Hears of each caller's job that ends. */
  @FunctionalInterface
  interface Listener {
    /**
     * Called at least once for a job, also across restarts; again later, for as long as it throws.
     * A canceled job is told of once its ranks have stopped, and one that vanished with no outcome
     * as {@link dev.taorun.model.JobState#UNKNOWN}.
     */
    void onEnd(String owner, JobStatus status);
  }
}
