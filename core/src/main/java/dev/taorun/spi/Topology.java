package dev.taorun.spi;

import dev.taorun.model.JobSpec;

/** The shape of a job, as a launcher needs it. Core implements this. */
public interface Topology {
  /** The validated job, for its node and GPU counts, variables and options. */
  JobSpec job();

  /** The ranks' host names, and what else the platform says of their surroundings. */
  Placement placement();

  /**
   * Where a rank finds the launcher's {@link DistributedLauncher#files files}.
   *
   * @since 0.2.0
   */
  default String launcherDirectory() {
    return placement().filesDirectory() + "/launcher";
  }
}
