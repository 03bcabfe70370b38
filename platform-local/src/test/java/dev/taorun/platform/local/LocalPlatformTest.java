package dev.taorun.platform.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.taorun.Taorun;
import dev.taorun.WaitTimeoutException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.LogQuery;
import dev.taorun.model.Replica;
import dev.taorun.model.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs real processes, and so also tests the wrapper that every platform shares. */
@Timeout(60)
class LocalPlatformTest {
  @TempDir Path home;
  private Taorun taorun;

  @BeforeEach
  void open() {
    taorun = withPath(System.getenv("PATH"));
  }

  private Taorun withPath(String path) {
    return Taorun.builder()
        .platform(new LocalPlatform())
        .environment(Map.of("TAORUN_HOME", home.toString(), "PATH", path))
        .build();
  }

  private static JobSpec.Builder job(String script) {
    return JobSpec.builder().command(script);
  }

  private List<String> log(JobId id, LogQuery query) throws InterruptedException {
    List<String> lines = new ArrayList<>();
    taorun.logs(id, query, line -> lines.add(line.text()));
    return lines;
  }

  private List<String> output(JobSpec.Builder job) throws InterruptedException {
    return log(taorun.submit(job.build()), LogQuery.all().withFollow(true));
  }

  private JobId started(JobSpec.Builder job) {
    JobId id = taorun.submit(job.build());
    await().atMost(Duration.ofSeconds(30)).until(() -> log(id, LogQuery.all()).contains("ready"));
    return id;
  }

  @Test
  void eachRankHasItsIndexAndItsOwnFolder() throws InterruptedException {
    assertThat(output(job("touch $NODE_RANK; echo $PET_NODE_RANK/$NNODES has $(ls)").numNodes(3)))
        .containsExactlyInAnyOrder("0/3 has 0", "1/3 has 1", "2/3 has 2");
  }

  @Test
  void textArrivesByteForByte() throws InterruptedException {
    String text = "$$ $(A) 'a' \"b\" \\ `c`\n猫 # d";

    assertThat(String.join("\n", output(JobSpec.builder().command(List.of("printf", "%s", text)))))
        .isEqualTo(text);
    assertThat(
            String.join(
                "\n",
                output(job("printf %s \"$A$B\" # comment").envVar("A", text).secret("B", text))))
        .isEqualTo(text + text);
  }

  @Test
  void noShellOptionIsForcedAndTheExitCodeIsTheCommands() throws InterruptedException {
    JobId id = taorun.submit(job("false | true; false; echo \"$UNSET$-\" >&2; exit 42").build());

    assertThat(taorun.await(id).message()).isEqualTo("Rank 0 exited with code 42");
    assertThat(log(id, LogQuery.all())).containsExactly("hBc");
  }

  @Test
  void aMissingProgramIsNamed() throws InterruptedException {
    assertThat(output(JobSpec.builder().command(List.of("no-such-program", "x"))))
        .singleElement()
        .asString()
        .contains("no-such-program: not found");
  }

  @Test
  void theWrapperNeedsNothingButBash() throws InterruptedException {
    JobSpec.Builder job =
        job("echo ran; while :; do :; done")
            .numNodes(2)
            .timeout(Duration.ofSeconds(1))
            .envVar("PATH", "/nonexistent");

    assertThat(output(job))
        .map(line -> line.replaceFirst("\\. It is killed at .*", ""))
        .containsOnly(
            "ran",
            "taorun: stopping the command, since it ran past its timeout",
            "taorun: the command ran past its timeout of 1s");
  }

  /**
   * The training is a grandchild of the wrapper, and needs both the signal and the time to save a
   * checkpoint.
   */
  @Test
  void sigtermReachesTheWholeGroupWhichIsWaitedFor() throws InterruptedException {
    JobId id =
        started(
            job(
                "true; bash -c 'trap \"sleep 0.5; echo checkpoint; exit\" TERM; echo ready; sleep 60 & wait'; echo never"));

    taorun.cancel(id);

    assertThat(taorun.await(id).state()).isEqualTo(JobState.CANCELED);
    assertThat(log(id, LogQuery.all()))
        .map(line -> line.replaceFirst(", since .*", ""))
        .containsExactly("ready", "taorun: stopping the command", "checkpoint");
  }

  @Test
  void aCommandThatLeavesCleanlyOnSigtermHasNotSucceeded() throws InterruptedException {
    JobId id = taorun.submit(job("trap 'exit 0' TERM; kill $PPID; sleep 60 & wait").build());

    assertThat(taorun.await(id).message()).startsWith("Rank 0 exited with code 143 (Stopped");
  }

  @Test
  void aCommandThatIgnoresSigtermIsKilledAtHalfTheGracePeriod() throws InterruptedException {
    JobId id =
        taorun.submit(
            job("trap '' TERM; echo $$; sleep 600")
                .timeout(Duration.ofSeconds(1))
                .option("local", "grace_period", "2s")
                .build());

    assertThat(taorun.await(id).message()).contains("124", "timeout of 1s");
    assertThat(ProcessHandle.of(Long.parseLong(log(id, LogQuery.all()).get(0)))).isEmpty();
  }

  /** Ranks that kept running after a peer's failure would hold their GPUs for nothing. */
  @Test
  void aFailedRankStopsTheOthers() throws InterruptedException {
    JobId id = taorun.submit(job("[ $NODE_RANK = 1 ] && exit 5; sleep 600").numNodes(2).build());

    assertThat(taorun.await(id).message()).isEqualTo("Rank 1 exited with code 5");
    assertThat(taorun.replicas(id)).extracting(Replica::phase).containsOnly(Replica.Phase.FAILED);
  }

  @Test
  void aJobOutlivesItsClientAndAWaitCanRunOut() throws InterruptedException {
    JobId id = started(job("echo ready; sleep 600"));
    taorun.close();
    open();

    assertThatThrownBy(() -> taorun.await(id, Duration.ZERO))
        .isInstanceOf(WaitTimeoutException.class);
    assertThat(taorun.cancel(id).state()).isEqualTo(JobState.CANCELED);
    taorun.await(id);
  }

  @Test
  void inputsAndOutputsAreRelativeToEachRanksFolder(@TempDir Path data) throws Exception {
    Files.writeString(data.resolve("猫.txt"), "cat");
    JobSpec job =
        job("echo $(cat data/*) $NODE_RANK >results/model.pth; exit $NODE_RANK")
            .numNodes(2)
            .input("/data", "file://" + data)
            .output("/results/")
            .build();
    JobId id = taorun.submit(job);
    assertThat(taorun.await(id).state()).isEqualTo(JobState.ERROR);

    taorun.download(id, home.resolve("out"), progress -> {});

    assertThat(home.resolve("out/rank-1/results/model.pth")).hasContent("cat 1");
    assertThat(taorun.status(id).resultsDir().orElseThrow().toString())
        .startsWith("file://" + home);
  }

  @Test
  void aJobWithOutputsNeedsNothingButBashEither() throws InterruptedException {
    JobId id =
        taorun.submit(
            job("echo one; printf two; echo x >out.txt")
                .output("out.txt")
                .envVar("PATH", "/nonexistent")
                .build());

    assertThat(taorun.await(id).state()).isEqualTo(JobState.COMPLETE);
    assertThat(log(id, LogQuery.all()))
        .containsExactly("one", "two", "taorun: outputs are stored: 1 file, 2 B");
    assertThat(taorun.results(id)).extracting(Result::path).containsExactly("out.txt");
  }

  @Test
  void aTailCountsLinesFromTheEnd() throws InterruptedException {
    JobId id = taorun.submit(job("seq 5000; printf unfinished").build());
    taorun.await(id);

    assertThat(log(id, LogQuery.all().withTail(2))).containsExactly("5000", "unfinished");
    assertThat(log(id, LogQuery.all().withTail(4000))).hasSize(4000).startsWith("1002");
    assertThat(log(id, LogQuery.all().withTail(9999))).hasSize(5001);
    assertThat(log(id, LogQuery.all().withTail(0))).isEmpty();
  }

  @Test
  void aWorkdirIsAWritableCopyWithItsRunBitsAndLinks(@TempDir Path code) throws Exception {
    Files.writeString(
        code.resolve("run.sh"), "echo changed >>run.sh; readlink link; ls -d 'an empty'");
    code.resolve("run.sh").toFile().setExecutable(true);
    Files.createSymbolicLink(code.resolve("link"), Path.of("run.sh"));
    Files.createDirectory(code.resolve("an empty"));

    assertThat(output(job("./run.sh").workdir(code))).startsWith("run.sh", "an empty");
    assertThat(code.resolve("run.sh")).content().endsWith("'an empty'");
  }

  @Test
  void everyRankKnowsItsPlaceWithoutALauncher() throws InterruptedException {
    assertThat(output(job("echo $TAORUN_RANK of $TAORUN_NODES").numNodes(2).launcher("none")))
        .containsExactlyInAnyOrder("0 of 2", "1 of 2");
  }
}
