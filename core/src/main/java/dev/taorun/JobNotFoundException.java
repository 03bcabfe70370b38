package dev.taorun;

import dev.taorun.model.JobId;
import dev.taorun.model.Target;

/** Neither the platform nor the history has a trace of the job. */
public final class JobNotFoundException extends TaorunException {
  public JobNotFoundException(JobId id, Target searched) {
    super(
        "No job "
            + id
            + " on "
            + searched
            + " or in the history. Check the id, the context and the namespace.");
  }
}
