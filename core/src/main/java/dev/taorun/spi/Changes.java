package dev.taorun.spi;

import dev.taorun.model.JobId;
import java.time.Duration;

/**
 * A listener that is told which of a target's jobs may have changed. Its methods return at once,
 * and may be called from any thread.
 */
public interface Changes {
  void changed(JobId id);

  /**
   * Reports that the platform has removed a job, with its last observation. A job can end and be
   * removed between two reads, and this call is then the only evidence of how it ended.
   *
   * @since 0.2.0
   */
  default void removed(Observation last) {
    changed(last.jobId());
  }

  /** Reports that changes may have been missed, so that every job must be read again. */
  void anyMayHaveChanged();

  /** A stream of changes, which goes on until it is closed. */
  interface Feed extends AutoCloseable {
    @Override
    void close();

    /** Creates a feed that polls, for platforms that cannot report changes. */
    static Feed polling(Changes changes, Duration interval) {
      Thread timer =
          Parallel.daemon(
              "taorun-poll",
              () -> {
                while (Deadline.sleep(interval)) {
                  changes.anyMayHaveChanged();
                }
              });
      return timer::interrupt;
    }
  }
}
