package dev.taorun.spi;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import java.util.List;

/** Tells the ranks of a job how to find each other, in the variables that a framework reads. */
public interface DistributedLauncher extends Plugin {
  /** What this launcher cannot run about the job. Does no I/O. */
  default List<Problem> validate(JobSpec job) {
    return List.of();
  }

  /** A pure function. The variables that it returns win over the job's own. */
  Rendezvous plan(Topology topology);
}
