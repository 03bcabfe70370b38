package dev.taorun.platform.local;

import dev.taorun.model.JobSpec;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Option;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * Runs each rank as a detached process on this machine. It is meant for trying taorun out and for
 * debugging.
 */
public final class LocalPlatform implements Platform {
  static final String ID = "local";
  private static final Option<Duration> GRACE_PERIOD =
      Option.duration(
          "grace_period",
          "The time from SIGTERM to the end of a rank; the command gets half. Default 5m");

  /** For {@link java.util.ServiceLoader}. */
  public LocalPlatform() {}

  static Duration gracePeriod(JobSpec job) {
    return GRACE_PERIOD.read(job, ID).orElse(Duration.ofMinutes(5));
  }

  @Override
  public String id() {
    return ID;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(
        Capability.DURABLE_LOGS, Capability.SIDECARS, Capability.EXEC, Capability.FORWARD);
  }

  @Override
  public List<Option<?>> options() {
    return List.of(GRACE_PERIOD);
  }

  @Override
  public Session open(PlatformContext context) {
    return new LocalSession(context);
  }
}
