package dev.taorun.platform.kubernetes.submit;

import dev.taorun.model.JobSpec;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.spi.Parallel;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The facts about a cluster that a submit checks its job against. They can be read while the job is
 * being planned, and submits in quick succession share one read.
 */
public final class ClusterFacts {
  private final SharedRead<ServerVersion> version;
  private final SharedRead<Optional<Capacity>> capacity;

  public ClusterFacts(Supplier<KubeClient> connection) {
    this.version = new SharedRead<>(() -> ServerVersion.of(connection.get().version()));
    this.capacity = new SharedRead<>(() -> new CapacityGuard(connection.get()).read());
  }

  /**
   * Starts reading in the background, and returns at once. A failure is thrown later, to whoever
   * needs the fact.
   */
  public void readAhead(JobSpec job) {
    Parallel.daemon(
        "taorun-read-ahead",
        () -> {
          boolean countsGpus = CapacityGuard.appliesTo(job);
          // Even if the version is not needed, asking for it opens the connection early.
          boolean reachable = (countsGpus && job.numNodes() == 1) || version.refresh();
          if (reachable && countsGpus) {
            capacity.refresh();
          }
        });
  }

  ServerVersion version() {
    return version.get();
  }

  /** Empty if this user may not list nodes. */
  Optional<Capacity> capacity() {
    return capacity.get();
  }
}
