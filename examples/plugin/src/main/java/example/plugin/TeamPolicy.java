package example.plugin;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Caller;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.JobPolicy;
import java.time.Duration;

/** Gives jobs a default timeout of two days, and requires large jobs to say who owns them. */
public final class TeamPolicy implements JobPolicy {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofDays(2);
  private static final int MAX_GPUS_WITHOUT_TEAM = 8;

  @Override
  public String id() {
    return "team";
  }

  @Override
  public JobSpec apply(JobSpec job, Caller who) {
    if ((long) job.gpuCount() * job.numNodes() > MAX_GPUS_WITHOUT_TEAM
        && !job.labels().containsKey("team")) {
      throw new InvalidInputException(
          "labels.team",
          "a job of more than " + MAX_GPUS_WITHOUT_TEAM + " GPUs must name its team");
    }
    return job.toBuilder().timeout(job.timeout().orElse(DEFAULT_TIMEOUT)).build();
  }
}
