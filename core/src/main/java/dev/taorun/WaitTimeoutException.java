package dev.taorun;

import dev.taorun.model.JobStatus;

/** The job had not ended when the wait timed out. The job is not affected. */
public final class WaitTimeoutException extends TaorunException {
  private final JobStatus lastStatus;

  public WaitTimeoutException(JobStatus lastStatus) {
    super(
        "Job %s is still %s: %s"
            .formatted(lastStatus.jobId(), lastStatus.state(), lastStatus.message()));
    this.lastStatus = lastStatus;
  }

  public JobStatus lastStatus() {
    return lastStatus;
  }
}
