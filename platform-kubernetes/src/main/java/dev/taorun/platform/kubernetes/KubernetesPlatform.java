package dev.taorun.platform.kubernetes;

import dev.taorun.model.Caller;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.platform.kubernetes.manifest.KubernetesOptions;
import dev.taorun.platform.kubernetes.manifest.NamingRules;
import dev.taorun.platform.kubernetes.manifest.Privileges;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Option;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Runs jobs as plain {@code batch/v1} Jobs, with nothing installed in the cluster. */
public final class KubernetesPlatform implements Platform {
  /** For {@link java.util.ServiceLoader}. */
  public KubernetesPlatform() {}

  @Override
  public String id() {
    return KubernetesOptions.PLATFORM_ID;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(
        Capability.CONTAINERS,
        Capability.SIDECARS,
        Capability.RESTARTS,
        Capability.ELASTIC,
        Capability.REMOTE_CALLERS,
        Capability.EXEC,
        Capability.FORWARD);
  }

  /**
   * All of a job's secret data goes into one Secret, and the API server limits a Secret to 1 MiB.
   */
  @Override
  public int maxSecretBytes() {
    return 1 << 20;
  }

  @Override
  public Advisor advisor() {
    return new KubernetesAdvisor();
  }

  @Override
  public List<Option<?>> options() {
    return KubernetesOptions.ALL;
  }

  @Override
  public List<Problem> validate(JobSpec job) {
    return Stream.concat(
            NamingRules.check(job).stream(), new KubernetesOptions(job).conflicts().stream())
        .toList();
  }

  @Override
  public List<Problem> vet(JobSpec job, Caller caller) {
    return Privileges.beyond(caller, job);
  }

  @Override
  public Session open(PlatformContext context) {
    return new KubernetesSession(context);
  }
}
