package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * However a job ends, its checkpoint is stored, and its outcome can be read after the Kubernetes
 * Job is gone.
 */
class CheckpointsIT extends WithBucket {
  private static final String SAVE = "echo weights >/results/epoch_1.pth; echo saved; ";
  private static final String SAVE_ON_SIGTERM =
      "trap 'sleep 2; echo late >/results/last.pth; exit' TERM; " + SAVE + "sleep 600 & wait";

  private String submit(String keys, String command) {
    return user.submit(job("outputs: [/results/]\n" + keys), "--", command);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''           | exit 3                                             | exited with code 3",
        "memory: 32Mi | text=x; while :; do text=$text$text; done          | exited with code 137",
        "memory: 32Mi | head -c 1000000000 /dev/zero >/dev/shm/full; sleep 600 | Rank 0",
        "timeout: 2s  | sleep 600                                          | timeout of 2s"
      })
  void aCheckpointSurvivesAFailure(String keys, String ending, String message) {
    String id = submit(keys, SAVE + ending);

    assertThat(user.taorun("wait", id).exits(1).out()).contains(message);

    assertThat(get(result(id, "results/epoch_1.pth"))).isEqualTo("weights\n");
    deleteJob(id);
    assertThat(user.elsewhere().status(id).toString()).contains("\"Error\"", message);
  }

  @Test
  void aFinishedCheckpointDoesNotWaitForTheNextPass() {
    String id = submit("sync_interval: 24h", SAVE + "sleep 600");

    Patiently.until(
        () -> assertThat(sizes(result(id, "results/"))).containsOnlyKeys("epoch_1.pth"));
    assertThat(user.state(id)).isEqualTo("Running");
  }

  @Tag("slow")
  @Test
  void aCheckpointSurvivesTheFailureOfAnotherRank() {
    String id =
        submit("num_nodes: 2", "[ $NODE_RANK = 1 ] && sleep 25 && exit 5; " + SAVE_ON_SIGTERM);

    user.taorun("wait", id).exits(1);

    assertThat(sizes(result(id, "results/"))).containsOnlyKeys("epoch_1.pth", "last.pth");
    deleteJob(id);
    assertThat(user.elsewhere().status(id).path("message").asText())
        .isEqualTo("Rank 1 exited with code 5");
  }

  @Test
  void aCheckpointThatIsWrittenOnSigtermSurvivesACancel() {
    String id = submit("", SAVE_ON_SIGTERM);
    user.awaitLog(id, "saved");

    user.taorun("cancel", id).ok();
    user.taorun("wait", id).exits(1);

    assertThat(download(id).resolve("results/last.pth")).hasContent("late");
    Patiently.until(() -> assertThat(objects()).isEmpty());
    assertThat(user.elsewhere().state(id)).isEqualTo("Canceled");
  }

  /** A file that changes during its upload must neither fail the upload nor replace a good copy. */
  @Test
  void outputsAreStoredWhileTheJobRunsAndAHalfWrittenOneReplacesNothing() {
    String id =
        submit(
            "sync_interval: 1s",
            """
            head -c 100000 /dev/urandom >/results/net.pth
            until [ -e /tmp/go ]; do echo step >>/results/train.log; sleep 0.01; done
            head -c 40000 /dev/urandom >/results/net.pth; sleep 5; kill -KILL $$
            """);
    Patiently.until(
        () -> assertThat(sizes(result(id, "results/"))).containsOnlyKeys("net.pth", "train.log"));
    assertThat(get(result(id, "results/train.log")).lines()).containsOnly("step");

    kubectl("exec", pod(id, 0), "-c", "main", "--", "touch", "/tmp/go").ok();
    user.taorun("wait", id).exits(1);

    assertThat(sizes(result(id, "results/")))
        .contains(entry("net.pth", 100_000L), entry("net.pth.partial", 40_000L));
  }

  /**
   * TAO resumes from a link such as {@code net_latest.pth}, so links must survive. A loop or a
   * dangling link must not stop the upload.
   */
  @Test
  void linksAreMadeAgainAndNoneLeadsOutside() {
    String id =
        submit(
            "",
            SAVE
                + "cd /results; ln -s $PWD/epoch_1.pth net_latest.pth; ln -s . again; ln -s absent gone; ln -s /etc outside");
    user.taorun("wait", id).ok();
    put(
        result(id, ".taorun/links/rank-9.json"),
        "{\"format_version\": 1, \"links\": {\"../escaped\": \"x\", \"results/up\": \"../../..\", \"results/again/inner\": \"x\"}}");

    Path folder = download(id).resolve("results");

    assertThat(sizes(result(id, "results/"))).containsOnlyKeys("epoch_1.pth");
    assertThat(folder.resolve("net_latest.pth")).isSymbolicLink().hasContent("weights");
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("epoch_1.pth", "net_latest.pth", "again");
    assertThat(user.home().toFile().list()).doesNotContain("escaped");
    assertThat(user.taorun("logs", id).ok().out())
        .contains("/results/gone is not stored", "/results/outside is not stored");
  }

  @Test
  void aFailedLastUploadIsAnError() {
    // No store takes a key of over 1,024 bytes.
    String id =
        submit(
            "",
            SAVE
                + "deep=/results/$(printf '%0200d/' 1 2 3 4 5 6); mkdir -p $deep; echo x >$deep/file");

    assertThat(user.taorun("wait", id).exits(1).out())
        .contains("UploadFailed", "the last upload failed");

    assertThat(sizes(result(id, "results/"))).containsOnlyKeys("epoch_1.pth");
    assertThat(user.explain(id).path("suggestion").asText())
        .startsWith("The command succeeded, but the last upload failed");
    deleteJob(id);
    assertThat(user.elsewhere().state(id)).isEqualTo("Error");
  }

  @Test
  void aRunnerThatIsKilledCarriesOn() {
    String id =
        submit(
            "", SAVE + "until [ -e /tmp/go ]; do sleep 0.1; done; echo more >/results/epoch_2.pth");
    user.awaitLog(id, "saved");
    String pod = pod(id, 0);

    // Process 1 cannot be sent SIGKILL from inside, but this crashes the JVM just as suddenly.
    kubectl("exec", pod, "-c", "taorun-runner", "--", "bash", "-c", "kill -SEGV 1");
    kubectl("exec", pod, "-c", "main", "--", "touch", "/tmp/go").ok();

    user.taorun("wait", id).ok();
    assertThat(sizes(result(id, "results/"))).containsOnlyKeys("epoch_1.pth", "epoch_2.pth");
    assertThat(kubectl("logs", pod, "-c", "main").ok().out()).contains("the runner was restarted");
  }

  @Test
  void aJobThatNobodyWatchedIsKnownAfterItIsGone() {
    String id =
        user.submit(
            job(
                "keep_logs: true\nnum_nodes: 2\ncommand: seq 500\noptions: {kubernetes: {ttl: 0}}"));
    Patiently.until(() -> assertThat(objects()).isEmpty());

    for (User anyone : List.of(user, user.elsewhere())) {
      assertThat(anyone.state(id)).isEqualTo("Complete");
      assertThat(anyone.taorun("logs", id).ok().commandLines())
          .hasSize(1000)
          .startsWith("[rank 0] 1")
          .endsWith("[rank 1] 500");
    }
    assertThat(user.taorun("logs", id, "--rank", "1", "--tail", "2").ok().lines())
        .containsExactly("499", "500");
  }
}
