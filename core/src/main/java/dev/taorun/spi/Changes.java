package dev.taorun.spi;

import dev.taorun.model.JobId;
import java.time.Duration;

/**
 * Hears which of a target's jobs may have changed. Its methods return at once, and may be called
 * from any thread.
 */
public interface Changes {
  void changed(JobId id);

  /**
   * For a job that the platform has removed, with the last that it knew of it. A job can end and go
   * between two looks, and this is then the only word of how it ended.
   *
   * @since 0.2.0
   */
  default void removed(Observation last) {
    changed(last.jobId());
  }

  /** For when changes may have been missed. */
  void anyMayHaveChanged();

  /** A stream of changes, which goes on until it is closed. */
  interface Feed extends AutoCloseable {
    @Override
    void close();

    /** A feed for platforms that have no notice of changes. */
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
