package dev.taorun.spi;

import dev.taorun.model.Caller;
import dev.taorun.model.JobSpec;

/**
 * A team's defaults and refusals. Every installed policy sees every job, in the order of their ids:
 * from the command line, the API and Java, and in dry runs.
 */
public interface JobPolicy extends Plugin {
  /**
   * Returns the job to run. Any exception refuses it, and its message is shown to the caller.
   *
   * <p>The job has not been validated yet, so that a policy can fill in what is required. It may be
   * asked more than once for one submit.
   */
  JobSpec apply(JobSpec job, Caller who);
}
