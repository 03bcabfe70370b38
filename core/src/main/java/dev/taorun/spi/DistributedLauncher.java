package dev.taorun.spi;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import java.util.List;

/** Tells the ranks of a job how to find each other, in the variables that a framework reads. */
public interface DistributedLauncher extends Plugin {
  /** Returns the reasons why this launcher cannot run the job. It must not do I/O. */
  default List<Problem> validate(JobSpec job) {
    return List.of();
  }

  /**
   * Plans the rendezvous. It must be a pure function. The variables that it returns override the
   * job's own.
   */
  Rendezvous plan(Topology topology);
}
