package dev.taorun.platform.docker;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Option;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import java.util.List;
import java.util.Set;

/**
 * Runs each rank as a container of one Docker daemon, through the user's own {@code docker}
 * command.
 */
public final class DockerPlatform implements Platform {
  static final String ID = "docker";

  /** For {@link java.util.ServiceLoader}. */
  public DockerPlatform() {}

  @Override
  public String id() {
    return ID;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(
        Capability.CONTAINERS, Capability.DURABLE_LOGS, Capability.SIDECARS, Capability.EXEC);
  }

  /** The files that a job names are copied to the daemon, and back. */
  @Override
  public boolean clientSeesJobFolders() {
    return true;
  }

  @Override
  public List<Option<?>> options() {
    return DockerOptions.ALL;
  }

  @Override
  public List<Problem> validate(JobSpec job) {
    return job.inputCache().filter(uri -> uri.startsWith("file:")).stream()
        .map(
            uri ->
                Problem.of(
                    "input_cache",
                    "a container cannot keep a cache in this machine's folders; mount the data with options.docker.volumes instead"))
        .toList();
  }

  @Override
  public Session open(PlatformContext context) {
    return new DockerSession(context);
  }
}
