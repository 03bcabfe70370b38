package dev.taorun.model;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * A platform's GPUs of one type.
 *
 * @param resource the name by which a job asks the platform for them
 * @param free how many could be had now; empty if the user may not see what others hold
 * @param nodes how many nodes have such GPUs
 * @param largestJob the job with the most GPUs, and one rank on each node, that would find them
 *     free
 * @since 0.2.0
 */
public record GpuPool(
    String type,
    String resource,
    int total,
    OptionalInt free,
    int nodes,
    Optional<JobSize> largestJob) {
  /** The values of a job's {@code num_nodes} and {@code gpu_count}. */
  public record JobSize(int numNodes, int gpuCount) {}
}
