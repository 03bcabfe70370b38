package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.Taorun;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Installed;
import dev.taorun.it.harness.Interposer;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.User;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.spi.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Repeats the races of {@link CancelRacesIT} with real processes on this machine. */
class LocalCancelRacesIT {
  private final Interposer interposer = new Interposer();
  private final List<JobState> answers = new ArrayList<>();

  @TempDir Path home;
  private User user;
  private Taorun taorun;

  @BeforeEach
  void open() {
    user = User.at(home).with("TAORUN_RESULTS_ROOT", "file://" + home.resolve("results"));
    taorun =
        Taorun.builder()
            .platform(interposer.around(Installed.plugin(Platform.class, "local")))
            .environment(user.environment())
            .notices(notice -> {})
            .build();
  }

  @AfterEach
  void close() {
    taorun.close();
  }

  @Test
  void aJobThatIsCanceledBeforeItHasAFolderNeverRuns() {
    interposer.once(
        "submitUnless",
        (arguments, real) -> {
          cancelTheOnlyJob();
          return real.call();
        });

    assertNeverRuns();
  }

  @Test
  void aJobThatIsCanceledJustBeforeItsRanksStartNeverRuns() {
    interposer.once(
        "submitUnless",
        (arguments, real) -> {
          BooleanSupplier canceled = (BooleanSupplier) arguments[0];
          arguments[0] =
              (BooleanSupplier)
                  () -> {
                    boolean tooEarly = canceled.getAsBoolean();
                    cancelTheOnlyJob();
                    return tooEarly;
                  };
          return real.call();
        });

    assertNeverRuns();
  }

  @Test
  void aJobThatCompletesDuringTheCancelStaysComplete() throws IOException {
    JobId id = taorun.submit(job("until [ -e ~/go ]; do sleep 0.05; done").build());
    interposer.once(
        "cancel",
        (arguments, real) -> {
          user.write("go", "");
          Patiently.until(() -> assertThat(folderOf(id).resolve("rank-0/exit")).hasContent("0"));
          return real.call();
        });

    assertThat(taorun.cancel(id).state()).isEqualTo(JobState.COMPLETE);
    Files.delete(home.resolve(".taorun/history/" + id + ".json"));
    assertThat(taorun.status(id).state()).isEqualTo(JobState.COMPLETE);
  }

  @Test
  void aCancelDuringTheLastUploadLeavesTheJobCompleteOnEveryMachine()
      throws IOException, InterruptedException {
    JobId id =
        taorun.submit(
            job("touch ~/started; until [ -e ~/go ]; do sleep 0.05; done")
                .output("results/")
                .build());
    Patiently.until(() -> assertThat(home.resolve("started")).exists());
    String runner =
        processIn(folderOf(id).resolve("rank-0/pid"))
            .descendants()
            .filter(process -> process.info().command().orElse("").endsWith("/java"))
            .map(process -> Long.toString(process.pid()))
            .findFirst()
            .orElseThrow();

    signal("STOP", runner);
    try {
      user.write("go", "");
      // With this file, the wrapper asks for the last upload.
      Patiently.until(() -> assertThat(folderOf(id).resolve("rank-0/control/exit")).exists());
      assertThat(user.taorun("cancel", id.value()).ok().out()).contains("Canceled");
      Patiently.until(() -> assertThat(folderOf(id).resolve("rank-0/stopped")).exists());
    } finally {
      signal("CONT", runner);
    }

    assertThat(taorun.await(id).state()).isEqualTo(JobState.COMPLETE);
    assertThat(user.elsewhere().taorun("status", id.value(), "--platform", "local").ok().out())
        .contains("Complete");
  }

  private void cancelTheOnlyJob() {
    answers.add(taorun.cancel(new JobId(user.onlyRecordedJob())).state());
  }

  private void assertNeverRuns() {
    JobId id = taorun.submit(job("touch ~/ran").build());

    Patiently.until(() -> assertThat(folderOf(id).resolve("rank-0/exit")).hasContent("143"));
    assertThat(answers).containsExactly(JobState.CANCELED);
    assertThat(taorun.status(id).state()).isEqualTo(JobState.CANCELED);
    assertThat(folderOf(id).resolve("rank-0/log")).isEmptyFile();
    assertThat(home.resolve("ran")).doesNotExist();
  }

  private Path folderOf(JobId id) {
    return home.resolve(".taorun/platforms/local/" + id);
  }

  private static JobSpec.Builder job(String script) {
    return JobSpec.builder().launcher("none").command(script);
  }

  private static ProcessHandle processIn(Path file) throws IOException {
    return ProcessHandle.of(Long.parseLong(Files.readString(file).strip())).orElseThrow();
  }

  private static void signal(String name, String pid) {
    Child.run("sh", "-c", "kill -s \"$1\" \"$2\"", "-", name, pid).ok();
  }
}
