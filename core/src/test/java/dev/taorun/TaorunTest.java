package dev.taorun;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.LogQuery;
import dev.taorun.model.Problem;
import dev.taorun.spi.Launch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaorunTest {
  @TempDir Path home;
  private final FakePlatform platform = new FakePlatform();
  private Taorun taorun;

  @BeforeEach
  void open() {
    taorun =
        platform
            .facade(home, Map.of("HF_TOKEN", "hf-value", "MINE", "my-value", "OTHER", "unasked"))
            .build();
  }

  private static JobSpec.Builder aJob() {
    return JobSpec.builder().image("image").command("train").launcher("none");
  }

  @Test
  void theJobIsRecordedBeforeItIsCreated() {
    List<JobStatus> listedMeanwhile = new ArrayList<>();
    platform.onSubmit = () -> listedMeanwhile.addAll(taorun.list(JobQuery.all()));

    JobId id = taorun.submit(aJob().build());

    assertThat(listedMeanwhile).extracting(JobStatus::jobId).containsExactly(id);
    assertThat(taorun.status(id).state()).isEqualTo(JobState.PENDING);
  }

  @Test
  void aRefusedJobLeavesNoRecordButAnUnansweredOneDoes() {
    platform.onSubmit =
        () -> {
          throw PlatformException.refused("no");
        };
    assertThatThrownBy(() -> taorun.submit(aJob().build())).hasMessage("no");
    assertThat(taorun.list(JobQuery.all())).isEmpty();

    platform.onSubmit =
        () -> {
          throw PlatformException.unanswered("silence", null);
        };
    assertThatThrownBy(() -> taorun.submit(aJob().build())).hasMessageContaining("may exist");
    assertThat(taorun.list(JobQuery.all()))
        .extracting(JobStatus::state)
        .containsExactly(JobState.UNKNOWN);
  }

  @Test
  void aLogThatCouldNotBeReadAtTheEndIsSavedByTheNextLook() throws InterruptedException {
    JobId id = taorun.submit(aJob().build());
    platform.exit(id, 1);
    platform.logs.put(0, List.of("KeyError: 'label'"));
    platform.logsAreDown = true;
    assertThat(taorun.status(id).state()).isEqualTo(JobState.ERROR);

    platform.logsAreDown = false;
    taorun.status(id);
    platform.jobs.clear();
    List<String> kept = new ArrayList<>();
    taorun.logs(id, LogQuery.all(), line -> kept.add(line.text()));
    assertThat(kept).containsExactly("KeyError: 'label'");
  }

  @Test
  void anErrorIsFoundAboveStacksThatFillTheUsualTail() {
    JobId id = taorun.submit(aJob().build());
    List<String> log = new ArrayList<>(List.of("KeyError: 'label'"));
    for (int thread = 0; thread < 300; thread++) {
      log.add("Thread 0x" + thread + " (most recent call first):");
    }
    platform.logs.put(0, log);
    platform.exit(id, 1);

    assertThat(taorun.failureAnalysis(id).orElseThrow().suggestion()).contains("KeyError: 'label'");
  }

  @Test
  void anOutcomeNeverChanges() {
    JobId id = taorun.submit(aJob().build());
    platform.exit(id, 3);
    taorun.list(JobQuery.all());

    platform.exit(id, 0);

    assertThat(taorun.cancel(id).state()).isEqualTo(JobState.ERROR);
    assertThat(platform.jobs).containsKey(id);
    platform.jobs.clear();
    assertThat(taorun.status(id).message()).isEqualTo("Rank 0 exited with code 3");
  }

  @Test
  void aCanceledJobStaysCanceledOnceItIsGone() throws InterruptedException {
    JobId id = taorun.submit(aJob().build());

    taorun.cancel(id);

    assertThat(taorun.cancel(id).state()).isEqualTo(JobState.CANCELED);
    assertThat(taorun.await(id).state()).isEqualTo(JobState.CANCELED);
    assertThatThrownBy(() -> taorun.status(new JobId("other")))
        .isInstanceOf(JobNotFoundException.class);
  }

  /** This platform cannot hold a job, so the submit must take back what it has created. */
  @Test
  void aCancelThatComesJustBeforeTheJobExistsStopsIt() {
    platform.onSubmit =
        () -> taorun.list(JobQuery.all()).forEach(job -> taorun.cancel(job.jobId()));

    JobId id = taorun.submit(aJob().build());

    assertThat(platform.launches).hasSize(1);
    assertThat(platform.jobs).isEmpty();
    assertThat(taorun.status(id).state()).isEqualTo(JobState.CANCELED);
  }

  @Test
  void aCancelMakesNoOutcomeUpForAJobThatHasVanished() {
    JobId id = taorun.submit(aJob().build());
    platform.jobs.clear();

    assertThat(taorun.cancel(id).state()).isEqualTo(JobState.UNKNOWN);
  }

  /** If TAO cannot resolve MASTER_ADDR, it trains on one node and may still exit 0. */
  @Test
  void taosFallbackToOneNodeIsFlaggedEvenOnSuccess() {
    JobId id = taorun.submit(aJob().numNodes(2).build());
    platform.logs.put(
        1,
        Stream.concat(
                Stream.of("\r[Multinode] Using default configs."),
                Collections.nCopies(5000, "step").stream())
            .toList());
    platform.exit(id, 0, 0);

    JobStatus status = taorun.status(id);

    assertThat(status.state()).isEqualTo(JobState.COMPLETE);
    assertThat(status.message()).contains("Warning", "rank 1", "[Multinode] Using default configs");
  }

  @Test
  void secretsAreToldFromPlainVariables() {
    taorun.submit(
        aJob()
            .secretEnv("MINE")
            .secret("GIVEN", "given")
            .envVar("wandb_api_key", "a")
            .envVar("DB_PASSWORD", "b")
            .envVar("DB", "postgres://me:pw@host/db")
            .envVar("HEADER", "Bearer hf-value")
            .envVar("TOKENIZERS_PARALLELISM", "false")
            .envVar("MAX_TOKENS", "4096")
            .build());

    Launch.Program main = platform.launches.get(0).main();
    assertThat(main.secretVariables())
        .containsOnlyKeys(
            "HF_TOKEN", "MINE", "GIVEN", "wandb_api_key", "DB_PASSWORD", "DB", "HEADER");
    assertThat(main.variables())
        .containsOnlyKeys("TOKENIZERS_PARALLELISM", "MAX_TOKENS", "TAO_JOB_ID");
  }

  @Test
  void aSavedLogHasItsSecretsMasked() throws InterruptedException {
    JobId id = taorun.submit(aJob().build());
    platform.logs.put(0, List.of("token is hf-value."));
    platform.exit(id, 0);
    taorun.status(id);
    platform.jobs.clear();

    List<String> lines = new ArrayList<>();
    taorun.logs(id, LogQuery.all(), line -> lines.add(line.text()));

    assertThat(lines).containsExactly("token is ********.");
  }

  /** Linux cannot start a program that has an argument or a variable over 128 KiB. */
  @Test
  void whatNoProgramCanBeGivenIsRefused() {
    String huge = "é".repeat(70 * 1024);
    JobSpec job =
        aJob()
            .command(List.of("echo", huge))
            .envVar("BIG", huge)
            .envVar("NUL", "\0")
            .envVar("A=hidden", "")
            .secretEnv("UNSET")
            .build();

    InvalidInputException failure =
        catchThrowableOfType(InvalidInputException.class, () -> taorun.submit(job));

    assertThat(failure.problems())
        .extracting(Problem::field)
        .containsExactly("command", "env_vars.BIG", "env_vars.NUL", "env_vars.A=...", "secret_env");
    assertThat(home).isEmptyDirectory();
  }

  @Test
  void ofTwoPluginsWithOneIdTheSecondIsLeftOutAndNamed() {
    try (Taorun taorun = platform.facade(home, Map.of()).platform(new FakePlatform()).build()) {
      assertThat(taorun.plugins().stream().flatMap(plugin -> plugin.problem().stream()))
          .singleElement()
          .asString()
          .contains("the platform id 'fake'");
    }
  }
}
