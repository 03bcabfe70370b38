package dev.taorun;

import dev.taorun.model.JobStatus;

/** Keeps a server's knowledge of its callers' jobs current. See {@link Taorun#monitor}. */
public interface Monitor extends AutoCloseable {
  /** Whether the latest read of every namespace succeeded. */
  boolean isCurrent();

  @Override
  void close();

  /** Is notified when a caller's job ends. */
  @FunctionalInterface
  interface Listener {
    /**
     * Called at least once for each job, even if the server restarts. If it throws, it is called
     * again later, until it succeeds. A canceled job is reported once its ranks have stopped. A job
     * that disappeared with no outcome is reported as {@link dev.taorun.model.JobState#UNKNOWN}.
     */
    void onEnd(String owner, JobStatus status);
  }
}
