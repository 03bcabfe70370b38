package dev.taorun.spi;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import java.util.List;
import java.util.Optional;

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

  /**
   * Small files that every rank finds in {@link Topology#launcherDirectory}. Like the methods
   * below, this must be a pure function.
   *
   * @since 0.2.0
   */
  default List<LauncherFile> files(Topology topology) {
    return List.of();
  }

  /**
   * Bash that the ranks above 0 run in place of the job's command.
   *
   * @since 0.2.0
   */
  default Optional<String> workerCommand(Topology topology) {
    return Optional.empty();
  }

  /**
   * Whether the job is complete once rank 0's command exits 0. The other ranks' commands are then
   * ended, and count as successful.
   *
   * <p>On several nodes such a job has a runner. No command starts until every rank is ready, and
   * scripts can open pipes between rank 0 and the others; see docs/plugins.md. The runners take the
   * {@link Placement#freePort}.
   *
   * @since 0.2.0
   */
  default boolean firstRankDecides(Topology topology) {
    return false;
  }

  /**
   * The least number of nodes on which the job can run. A launcher that allows {@code min_nodes}
   * returns that value, and its {@link Rendezvous#setup} takes each attempt's size from {@code
   * TAORUN_NODES}. With any other launcher, {@code min_nodes} is refused.
   *
   * @since 0.2.0
   */
  default int leastNodes(JobSpec job) {
    return job.numNodes();
  }
}
