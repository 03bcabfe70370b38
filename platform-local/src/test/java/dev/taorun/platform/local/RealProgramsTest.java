package dev.taorun.platform.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.LogQuery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Starts and stops real Python programs, and so also tests the wrapper that every platform shares.
 */
@Timeout(90)
class RealProgramsTest {
  private final List<String> notices = new CopyOnWriteArrayList<>();

  @TempDir Path home;
  private Taorun taorun;

  @BeforeEach
  void open() {
    taorun =
        Taorun.builder()
            .platform(new LocalPlatform())
            .notices(notices::add)
            .environment(Map.of("TAORUN_HOME", home.toString(), "PATH", System.getenv("PATH")))
            .build();
  }

  @AfterEach
  void close() {
    taorun.close();
  }

  private static JobSpec.Builder python(String program) {
    return JobSpec.builder().command(List.of("python3", "-c", program));
  }

  private List<String> log(JobId id, boolean follow) throws InterruptedException {
    List<String> lines = new ArrayList<>();
    taorun.logs(id, LogQuery.all().withFollow(follow), line -> lines.add(line.text()));
    return lines;
  }

  private List<String> logAfterCancel(JobSpec.Builder job) throws InterruptedException {
    JobId id = taorun.submit(job.build());
    await().atMost(Duration.ofSeconds(60)).until(() -> log(id, false).contains("ready"));
    taorun.cancel(id);
    await().atMost(Duration.ofSeconds(60)).until(() -> hasExited(id));
    return log(id, false);
  }

  private boolean hasExited(JobId id) throws IOException {
    try (Stream<Path> files = Files.walk(home)) {
      return files.anyMatch(file -> file.endsWith("exit") && file.toString().contains(id.value()));
    }
  }

  @Test
  void pythonsOutputIsNotHeldBackUnlessTheJobSaysSo() throws InterruptedException {
    assertThat(logAfterCancel(python("import time; print('ready'); time.sleep(600)")))
        .contains("ready");

    JobSpec own =
        JobSpec.builder()
            .command("echo [$PYTHONUNBUFFERED] $PYTHONFAULTHANDLER")
            .envVar("PYTHONUNBUFFERED", "")
            .build();
    assertThat(log(taorun.submit(own), true)).containsExactly("[] 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fork", "spawn"})
  void aLoaderOutlivesItsTrainersSaveAndIsThenStopped(String method) throws InterruptedException {
    String trainer =
        """
        import multiprocessing, os, signal, time
        loader = multiprocessing.get_context('%s').Process(target=time.sleep, args=(600,))
        loader.start()
        def save(*_):
            time.sleep(1)
            print('saved, with the loader alive:', loader.is_alive())
            os._exit(0)
        signal.signal(signal.SIGTERM, save)
        print('ready')
        time.sleep(600)
        """;

    assertThat(logAfterCancel(python(trainer.formatted(method)).timeout(Duration.ofHours(1))))
        .contains("saved, with the loader alive: True")
        .noneMatch(
            line -> line.contains("killing the command") || line.contains("Fatal Python error"));
  }

  @Test
  void aProgramThatHangsShowsWhereItStood() throws InterruptedException {
    JobSpec.Builder job =
        python("import time\ndef load_batch(): print('ready'); time.sleep(600)\nload_batch()");

    assertThat(logAfterCancel(job.timeout(Duration.ofHours(1))))
        .anyMatch(line -> line.endsWith("line 2 in load_batch"))
        .contains("taorun: end of the stacks");
  }

  @Test
  void aProgramThatIgnoresItsStopShowsWhereItStoodBeforeItIsKilled() throws InterruptedException {
    String program =
        "import signal, time\nsignal.signal(15, lambda *_: print('stopping'))\nprint('ready')\ntime.sleep(600)";
    JobSpec.Builder job =
        python(program).timeout(Duration.ofHours(1)).option("local", "grace_period", "4s");

    assertThat(logAfterCancel(job))
        .containsSubsequence(
            "stopping", "  File \"<string>\", line 4 in <module>", "taorun: end of the stacks");
  }

  @Test
  void aChildInASessionOfItsOwnEndsWithTheJob() throws InterruptedException {
    JobSpec job = JobSpec.builder().command("setsid sleep 3000 & echo $!; sleep 0.3").build();

    long child = Long.parseLong(log(taorun.submit(job), true).get(0));

    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> !Files.exists(Path.of("/proc/" + child + "/exe")));
  }

  @Test
  void aProgressBarIsSeenWhileItRuns() throws InterruptedException {
    JobId id = taorun.submit(JobSpec.builder().command("printf '1%%\\r2%%'; sleep 600").build());
    List<String> followed = new ArrayList<>();

    assertThatThrownBy(
            () ->
                taorun.logs(
                    id,
                    LogQuery.all().withFollow(true),
                    line -> {
                      followed.add(line.text());
                      throw new IllegalStateException("seen");
                    }))
        .hasMessage("seen");
    taorun.cancel(id);

    assertThat(followed).containsExactly("1%\r2%");
  }

  @Test
  void whatBashEnvPrintsIsKeptAndIsNoSignOfARotatedLog() throws IOException, InterruptedException {
    Path file = Files.writeString(home.resolve("env"), "set -eu; echo Welcome; printf Ready.");
    JobId id =
        taorun.submit(
            JobSpec.builder()
                .command(List.of("echo", "hi"))
                .envVar("BASH_ENV", file.toString())
                .build());

    assertThat(log(id, true)).containsExactly("Welcome", "Ready.", "hi");
    assertThat(log(id, false)).containsExactly("Welcome", "Ready.", "hi");
    assertThat(notices).isEmpty();
  }
}
