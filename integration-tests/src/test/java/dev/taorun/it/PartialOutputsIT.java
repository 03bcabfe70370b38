package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.WithBucket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tests the incomplete outputs that only real pods and real S3 can produce: files of other users,
 * full disks, copied files and uploads that are cut off.
 */
class PartialOutputsIT extends WithBucket {
  private static final String AWAIT_GO = "until [ -e /tmp/go ]; do sleep 0.1; done; ";

  private void go(String id) {
    kubectl("exec", pod(id, 0), "-c", "main", "--", "touch", "/tmp/go").ok();
  }

  @Test
  void anUnreadableFolderCostsOnlyItselfAndAFileMayBecomeAFolder() {
    String id =
        user.submit(
            job(
                "outputs: [/results/]\nsync_interval: 1s\noptions: {kubernetes: {run_as_user: 1234}}"),
            "--",
            "cd /results; echo old >ck; "
                + AWAIT_GO
                + "rm ck; mkdir ck closed; echo new >ck/shard0; echo x | tee closed/file >secret; chmod 0 closed secret; mkfifo pipe");
    Patiently.until(() -> assertThat(sizes(result(id, "results/"))).containsKey("ck"));
    go(id);

    assertThat(user.taorun("wait", id).exits(1).out())
        .contains(
            "incomplete",
            "results/closed (permission denied), results/secret (permission denied). All");

    assertThat(sizes(result(id, "results/"))).containsOnlyKeys("ck/shard0");
  }

  @Test
  void aFullDiskLosesNothingThatWasWritten() {
    String small =
        "{spec: {volumes: [{name: taorun-scratch, emptyDir: {medium: Memory, sizeLimit: 64Mi}}]}}";
    String id =
        user.submit(
            job(
                "outputs: [/results/, /tmp/note.txt]\noptions: {kubernetes: {pod_patch: "
                    + small
                    + "}}"),
            "--",
            "echo weights >/results/epoch_1.pth; head -c 9000000 /dev/zero >/tmp/note.txt; cat /dev/zero >/taorun/scratch/filler; sleep 2");

    assertThat(user.taorun("wait", id).exits(1).out())
        .contains("incomplete", "/tmp/note.txt could not be copied");

    assertThat(get(result(id, "results/epoch_1.pth"))).isEqualTo("weights\n");
  }

  @Tag("slow")
  @Test
  void aCopiedOutputFileIsJudgedByItsOriginalsWriter() {
    String id =
        user.submit(
            job("outputs: [/tmp/model.bin]\nsync_interval: 1s"),
            "--",
            "yes old | head -c 40000 >/tmp/model.bin; "
                + AWAIT_GO
                + "{ yes new | head -c 20000; sleep 4; echo torn >&2; sleep 600; } 1<>/tmp/model.bin");
    Patiently.until(() -> assertThat(sizes(result(id, "model"))).containsKey(".bin"));
    go(id);
    user.awaitLog(id, "torn");

    user.taorun("cancel", id).ok();
    user.taorun("wait", id).exits(1);

    assertThat(get(result(id, "model.bin"))).isEqualTo("old\n".repeat(10_000));
    assertThat(sizes(result(id, "model"))).contains(entry(".bin.partial", 40_000L));
  }

  /** The grace period is too short for the other files. */
  @Tag("slow")
  @Test
  void aCheckpointSavedOnSigtermGoesAheadOfManySmallFiles() {
    assertCheckpointSurvivesCutOff(
        "8s",
        "trap 'echo weights >epoch_1.pth; exit' TERM; for name in $(seq 30000); do : >$name; done");
  }

  /**
   * The sparse file cannot be uploaded in any grace period. The pass that SIGTERM starts is busy
   * with it when the checkpoint is saved.
   */
  @Tag("slow")
  @Test
  void aLastUploadThatIsCutOffIsCalledIncompleteAndItsCheckpointComesBack() {
    assertCheckpointSurvivesCutOff(
        "40s",
        "trap 'sleep 5; echo weights >epoch_1.pth; exit' TERM; mkdir dumps; truncate -s 2000000000000 dumps/huge");
  }

  private void assertCheckpointSurvivesCutOff(String gracePeriod, String setUp) {
    String keys =
        "outputs: [/results/]\nsync_interval: 24h\noptions: {kubernetes: {grace_period: %s}}";
    String id =
        user.submit(
            job(keys.formatted(gracePeriod)),
            "--",
            "cd /results; " + setUp + "; echo written; sleep inf & wait");
    user.awaitLog(id, "written");

    evict(id, 0);

    user.awaitMessage(id, "The outputs are incomplete: rank 0 did not finish the last upload");
    user.packaged().taorun("download", id, "out", "--merge").ok();
    assertThat(user.home().resolve("out/results/epoch_1.pth")).hasContent("weights");
  }
}
