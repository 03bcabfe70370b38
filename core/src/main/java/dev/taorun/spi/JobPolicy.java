package dev.taorun.spi;

import dev.taorun.model.Caller;
import dev.taorun.model.JobSpec;

/**
 * Applies a team's defaults to jobs, or refuses them. Every installed policy sees every job,
 * whether it comes from the command line, the API or Java, and in dry runs too. Policies run in the
 * order of their ids.
 */
public interface JobPolicy extends Plugin {
  /**
   * Returns the job to run. Any exception refuses it, and its message is shown to the caller.
   *
   * <p>The job has not been validated yet, so that a policy can fill in what is required. A policy
   * may be called more than once for one submit.
   */
  JobSpec apply(JobSpec job, Caller who);
}
