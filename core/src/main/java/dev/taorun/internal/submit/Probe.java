package dev.taorun.internal.submit;

import dev.taorun.PlatformException;
import dev.taorun.TaorunException;
import dev.taorun.internal.launch.LaunchPlanner;
import dev.taorun.internal.outcome.Replicas;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobStatus;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Platform;
import dev.taorun.spi.Watch;
import java.time.Duration;

/**
 * A test job for {@code doctor}. It has one rank with no GPU, whose runner only checks access to
 * the real job's stores. It is not recorded in the history.
 */
public record Probe(
    LaunchPlanner.Planned planned,
    Archives archives,
    Platform.Session session,
    Advisor advisor,
    Stores stores)
    implements AutoCloseable {
  private static final Duration TICK = Duration.ofSeconds(1);

  /**
   * Builds the test job, with the real job's placement and data, and if it needs an image, one that
   * is quick to pull.
   */
  static JobSpec standInFor(JobSpec job, Platform platform, String image) {
    JobSpec.Builder probe =
        JobSpec.builder()
            .name("taorun-doctor")
            .command(":")
            .gpuCount(0)
            .launcher("none")
            .keepLogs(job.keepLogs());
    job.inputs().forEach(probe::input);
    job.outputs().forEach(probe::output);
    job.labels().forEach(probe::label);
    job.options().forEach(probe::options);
    job.resultsRoot().ifPresent(probe::resultsRoot);
    job.namespace().ifPresent(probe::namespace);
    job.platform().ifPresent(probe::platform);
    job.imagePullSecret().ifPresent(probe::imagePullSecret);
    // If the job sets its resources, a quota may require them, so the probe sets small ones.
    job.cpu().ifPresent(unused -> probe.cpu("100m"));
    job.memory().ifPresent(unused -> probe.memory("64Mi"));
    job.disk().ifPresent(unused -> probe.disk("256Mi"));
    return platform.runsImages(probe.build()) ? probe.image(image).build() : probe.build();
  }

  /** Runs it, removes it, and returns its last status. */
  public JobStatus run(Duration limit) {
    archives.store(stores, planned.root());
    session.plan(planned.launch()).submit();
    Deadline deadline = Deadline.after(limit);
    try (Watch watch = session.watch(planned.launch().id())) {
      while (true) {
        Observation seen =
            watch
                .next(TICK)
                .orElseThrow(
                    () -> PlatformException.refused("The test rank was removed by someone else."));
        JobStatus status = Statuses.of(seen);
        boolean hopeless =
            Replicas.of(seen, false)
                .get(0)
                .readinessIssue()
                .filter(advisor::isHopeless)
                .isPresent();
        if (status.state().hasEnded() || hopeless || deadline.hasPassed()) {
          return status;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TaorunException("Interrupted.", e);
    } finally {
      session.discard(planned.launch().id());
    }
  }

  @Override
  public void close() {
    archives.close();
  }
}
