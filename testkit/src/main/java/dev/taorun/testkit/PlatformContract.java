package dev.taorun.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.DryRun;
import dev.taorun.JobNotFoundException;
import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.LogQuery;
import dev.taorun.model.Replica;
import dev.taorun.spi.Platform;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * What core counts on in a {@link Platform}, tried through the facade with real jobs of two ranks.
 */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
public abstract class PlatformContract extends PluginContract {
  private static final String AWKWARD_LINE = "$HOME $(id) 'a' \"b\" \\ é";
  private static final Duration POLL = Duration.ofMillis(200);

  @TempDir protected Path home = Path.of("");

  protected PlatformContract() {}

  /** The same platform, or one that reaches the same jobs, each time it is called within a test. */
  @Override
  protected abstract Platform plugin();

  /** The variables with which it reaches a target that has no jobs. */
  protected Map<String, String> environment() {
    return Map.of();
  }

  /** What a job needs here, such as an image with bash. */
  protected JobSpec.Builder job() {
    return JobSpec.builder();
  }

  /**
   * For a fake, which runs nothing: makes each rank print the line and then exit with the code, if
   * there is one.
   */
  protected void play(JobId id, String line, OptionalInt exitCode) {}

  @Test
  public void aJobThatExitsZeroIsCompleteAndItsTextArrivesUnchanged() throws InterruptedException {
    try (Taorun taorun = open()) {
      JobId id = submit(taorun, OptionalInt.of(0));

      assertThat(taorun.await(id).state()).isEqualTo(JobState.COMPLETE);
      assertThat(log(taorun, id, LogQuery.all()))
          .containsExactly("[rank 0] " + AWKWARD_LINE, "[rank 1] " + AWKWARD_LINE);
      assertThat(log(taorun, id, LogQuery.all().withTail(0))).isEmpty();
      assertThat(taorun.replicas(id))
          .extracting(Replica::phase)
          .containsExactly(Replica.Phase.SUCCEEDED, Replica.Phase.SUCCEEDED);
      assertThat(taorun.list(JobQuery.all().withLabel("suite", "contract")))
          .extracting(JobStatus::jobId)
          .containsExactly(id);
      assertThat(taorun.list(JobQuery.all().withLabel("suite", "other"))).isEmpty();
    }
  }

  @Test
  public void aFailureHasItsExitCode() throws InterruptedException {
    try (Taorun taorun = open()) {
      JobStatus end = taorun.await(submit(taorun, OptionalInt.of(7)));

      assertThat(end.state()).isEqualTo(JobState.ERROR);
      assertThat(end.message()).contains("code 7");
    }
  }

  @Test
  public void aJobOutlivesItsSessionAndCanBeCanceledTwice() throws InterruptedException {
    JobId id;
    try (Taorun submitter = open()) {
      id = submit(submitter, OptionalInt.empty());
    }
    try (Taorun taorun = open()) {
      while (taorun.status(id).state() == JobState.PENDING) {
        Thread.sleep(POLL.toMillis());
      }

      assertThat(taorun.status(id).state()).isEqualTo(JobState.RUNNING);
      assertThat(taorun.cancel(id).state()).isEqualTo(JobState.CANCELED);
      assertThat(taorun.await(id).state()).isEqualTo(JobState.CANCELED);
      assertThat(taorun.cancel(id).state()).isEqualTo(JobState.CANCELED);
    }
  }

  @Test
  public void aDryRunCreatesNothingAndShowsNoSecret() {
    try (Taorun taorun = open()) {
      DryRun plan =
          taorun.dryRun(
              job().launcher("none").command("true").secret("TOKEN", "do-not-show-me").build());

      assertThat(plan.resources()).isNotEmpty();
      assertThat(plan.toJson())
          .doesNotContain(
              "do-not-show-me",
              Base64.getEncoder().encodeToString("do-not-show-me".getBytes(UTF_8)));
      assertThat(taorun.list(JobQuery.all())).isEmpty();
      assertThatThrownBy(() -> taorun.status(new JobId("never-made")))
          .isInstanceOf(JobNotFoundException.class);
    }
  }

  private Taorun open() {
    Map<String, String> environment = new HashMap<>(environment());
    environment.put("TAORUN_HOME", home.toString());
    return Taorun.builder()
        .platform(plugin())
        .environment(environment)
        .notices(notice -> {})
        .build();
  }

  private JobId submit(Taorun taorun, OptionalInt exitCode) {
    String end = exitCode.isPresent() ? "exit " + exitCode.getAsInt() : "sleep 600";
    JobId id =
        taorun.submit(
            job()
                .launcher("none")
                .numNodes(2)
                .gpuCount(0)
                .label("suite", "contract")
                .envVar("LINE", AWKWARD_LINE)
                .command("printf '%s\\n' \"$LINE\"; " + end)
                .build());
    play(id, AWKWARD_LINE, exitCode);
    return id;
  }

  private static List<String> log(Taorun taorun, JobId id, LogQuery query)
      throws InterruptedException {
    List<String> lines = new ArrayList<>();
    taorun.logs(id, query, line -> lines.add(line.toString()));
    return lines;
  }
}
