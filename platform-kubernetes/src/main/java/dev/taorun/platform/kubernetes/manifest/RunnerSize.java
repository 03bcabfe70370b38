package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.Value;
import dev.taorun.spi.Quantities;
import io.kubernetes.client.custom.Quantity;
import java.util.Map;
import java.util.Optional;

/**
 * The runner's requests, which are also its limits. That meets any {@code maxLimitRequestRatio},
 * and keeps a Guaranteed pod Guaranteed.
 */
record RunnerSize(Optional<Quantity> cpu, Optional<Quantity> memory) {
  static final RunnerSize UNSET = new RunnerSize(Optional.empty(), Optional.empty());

  private static final long LEAST_MEBIBYTES = 512;
  private static final long MOST_MEBIBYTES = 4096;
  private static final int JOBS_MEMORY_PER_RUNNERS = 128;
  private static final int CORES_OF_LARGE_JOB = 8;
  private static final int JOBS_CORES_PER_RUNNERS = 16;
  private static final int MOST_WHOLE_CORES = 7;

  static RunnerSize parse(Value value) {
    Block keys = Block.of(value, "cpu", "memory");
    if (keys.text("cpu")
        .filter(cpu -> !cpu.matches("(?=.*[1-9])(\\d{1,6}m|\\d{1,4}(\\.\\d{1,3})?)"))
        .isPresent()) {
      throw new IllegalArgumentException(
          "'cpu' must be a number of cores above 0, such as 4 or 500m");
    }
    if (keys.text("memory")
        .filter(
            size ->
                !size.matches("\\d{1,6}(\\.\\d{1,3})?[MG]i?")
                    || Quantities.bytes(size) < LEAST_MEBIBYTES << 20)
        .isPresent()) {
      throw new IllegalArgumentException(
          "'memory' must be a size of " + LEAST_MEBIBYTES + "Mi or more, such as 1Gi");
    }
    return new RunnerSize(
        keys.text("cpu").map(Quantity::new), keys.text("memory").map(Quantity::new));
  }

  /**
   * The size for a job's container that has these resources. If that asks for no processor, neither
   * does the runner, so that a LimitRange's defaults apply to both.
   *
   * @param grown whether it may be larger than 1.5 cores and 512 MiB
   */
  static RunnerSize beside(Map<String, Quantity> job, boolean grown) {
    // No share is a whole number, for which the kubelet's static policy would set cores aside.
    Optional<Quantity> cpu =
        Optional.ofNullable(job.get("cpu"))
            .map(amount -> amount.getNumber().intValue())
            .map(
                cores ->
                    cores < CORES_OF_LARGE_JOB
                        ? 0
                        : Math.max(
                            1,
                            Math.min(grown ? MOST_WHOLE_CORES : 1, cores / JOBS_CORES_PER_RUNNERS)))
            .map(whole -> new Quantity(whole * 1000 + 500 + "m"));
    long mebibytes =
        Optional.ofNullable(job.get("memory"))
            .filter(unused -> grown)
            .map(amount -> (amount.getNumber().longValue() >> 20) / JOBS_MEMORY_PER_RUNNERS)
            .orElse(0L);
    return new RunnerSize(
        cpu,
        Optional.of(
            new Quantity(Math.max(LEAST_MEBIBYTES, Math.min(MOST_MEBIBYTES, mebibytes)) + "Mi")));
  }

  RunnerSize or(RunnerSize other) {
    return new RunnerSize(cpu.or(other::cpu), memory.or(other::memory));
  }
}
