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
import dev.taorun.spi.Capability;
import dev.taorun.spi.Platform;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests what core relies on in a {@link Platform}. It runs real jobs of two ranks through the
 * facade.
 */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
public abstract class PlatformContract extends PluginContract {
  private static final String AWKWARD_LINE = "$HOME $(id) 'a' \"b\" \\ é";
  private static final List<String> BOTH_LINES =
      List.of("[rank 0] " + AWKWARD_LINE, "[rank 1] " + AWKWARD_LINE);
  private static final Duration POLL = Duration.ofMillis(200);

  @TempDir protected Path home = Path.of("");

  protected PlatformContract() {}

  /**
   * Returns the platform. Within one test, every call must return one that reaches the same jobs.
   */
  @Override
  protected abstract Platform plugin();

  /**
   * Returns the variables that lead the platform to a target with no jobs, such as an empty
   * namespace.
   */
  protected Map<String, String> environment() {
    return Map.of();
  }

  /** Starts a job with what this platform requires, such as an image that has bash. */
  protected JobSpec.Builder job() {
    return JobSpec.builder();
  }

  /**
   * A fake platform runs nothing, so its test overrides this method. It must make each rank print
   * the line and then exit with the code, if one is given.
   */
  protected void play(JobId id, String line, OptionalInt exitCode) {}

  /**
   * Returns a results root that this process and the ranks can both reach. With one, the suite also
   * tests the runner, so {@code taorun-runner} must be on the class path. By default there is none,
   * and those tests are skipped.
   *
   * @since 0.2.0
   */
  protected Optional<String> resultsRoot() {
    return Optional.empty();
  }

  /**
   * Takes a running rank away, as an eviction does. By default this skips the test of a restart.
   *
   * @since 0.2.0
   */
  protected void loseRank(JobId id, int rank) {
    Assumptions.abort("override loseRank to test a restart");
  }

  /**
   * Starts each facade that the suite builds. Override it to add a store that is not installed.
   *
   * @since 0.2.0
   */
  protected Taorun.Builder facade() {
    return Taorun.builder();
  }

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

  /**
   * Each rank writes its file just before it exits. The runner must share the rank's folder, know
   * the rank's number, and be given time for its last upload.
   *
   * @since 0.2.0
   */
  @Test
  public void theRunnerBesideEachRankStoresItsOutputs() throws InterruptedException {
    try (Taorun taorun = open()) {
      JobSpec.Builder job = jobWithRunner(Capability.SIDECARS);
      JobId id = submit(taorun, job, "echo weights >results/model", OptionalInt.of(0));

      assertThat(taorun.await(id).state()).isEqualTo(JobState.COMPLETE);
      assertThat(taorun.results(id))
          .extracting(result -> result.path() + " " + result.size())
          .containsExactlyInAnyOrder("results/model 8", "rank-1/results/model 8");
    }
  }

  /**
   * The platform must replace the lost rank, and must not report the job as failed meanwhile.
   *
   * @since 0.2.0
   */
  @Test
  public void aLostRankIsReplacedAndTheJobStartsAgain() throws InterruptedException {
    try (Taorun taorun = open()) {
      JobSpec.Builder job = jobWithRunner(Capability.RESTARTS).retries(1);
      JobId id = submit(taorun, job, "[ $TAORUN_ATTEMPT = 2 ] || sleep 600", OptionalInt.empty());
      try {
        while (!log(taorun, id, LogQuery.all()).containsAll(BOTH_LINES)) {
          Thread.sleep(POLL.toMillis());
        }
        loseRank(id, 1);

        assertThat(taorun.await(id).state()).isEqualTo(JobState.COMPLETE);
        assertThat(taorun.status(id).attempt()).hasValue(2);
      } finally {
        taorun.cancel(id);
      }
    }
  }

  private JobSpec.Builder jobWithRunner(Capability needed) {
    Optional<String> root =
        resultsRoot().filter(unused -> plugin().capabilities().contains(needed));
    Assumptions.assumeTrue(root.isPresent(), "needs a results root, and " + needed);
    return job().resultsRoot(root.orElseThrow()).output("results/");
  }

  private Taorun open() {
    Map<String, String> environment = new HashMap<>(environment());
    environment.put("TAORUN_HOME", home.toString());
    return facade().platform(plugin()).environment(environment).notices(notice -> {}).build();
  }

  private JobId submit(Taorun taorun, OptionalInt exitCode) {
    String end = exitCode.isPresent() ? "exit " + exitCode.getAsInt() : "sleep 600";
    return submit(taorun, job(), end, exitCode);
  }

  private JobId submit(Taorun taorun, JobSpec.Builder job, String end, OptionalInt exitCode) {
    JobId id =
        taorun.submit(
            job.launcher("none")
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
