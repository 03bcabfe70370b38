package dev.taorun;

import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import java.util.List;
import java.util.Optional;

/**
 * What deleting one ended job would remove. Nothing is removed until {@link #carryOut}.
 *
 * @since 0.2.0
 */
public interface Deletion {
  JobStatus status();

  /** The job's own folder of results, if it is to be deleted. */
  Optional<Location> folder();

  /** The number of objects in {@link #folder}, with the stored logs and records. */
  long files();

  long bytes();

  /** Where the job stored things that stay: outputs with their own URIs, or all of its results. */
  List<Location> kept();

  /**
   * Removes the job from its platform, the results if they were asked for, and the history, in that
   * order. If it fails, a new deletion can finish the work.
   */
  void carryOut();
}
