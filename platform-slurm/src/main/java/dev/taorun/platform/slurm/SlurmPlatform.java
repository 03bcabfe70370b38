package dev.taorun.platform.slurm;

import dev.taorun.model.JobSpec;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Option;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Runs a job as one batch job of Slurm's, with one rank on each node. It needs a file system that
 * the login node shares with the others.
 */
public final class SlurmPlatform implements Platform {
  static final String ID = "slurm";

  /** For {@link java.util.ServiceLoader}. */
  public SlurmPlatform() {}

  @Override
  public String id() {
    return ID;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.DURABLE_LOGS, Capability.SIDECARS, Capability.EXEC);
  }

  @Override
  public boolean runsImages(JobSpec job) {
    return new SlurmOptions(job).hasContainer();
  }

  @Override
  public boolean isolatesRanks(JobSpec job) {
    return runsImages(job);
  }

  @Override
  public List<Option<?>> options() {
    return SlurmOptions.ALL;
  }

  @Override
  public Advisor advisor() {
    return new SlurmAdvisor();
  }

  @Override
  public Optional<String> contextOf(JobSpec job) {
    return new SlurmOptions(job).host();
  }

  @Override
  public Session open(PlatformContext context) {
    return new SlurmSession(context);
  }
}
