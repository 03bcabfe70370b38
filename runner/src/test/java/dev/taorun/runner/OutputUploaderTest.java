package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Most tests check an upload by what a restore on a new node then gives back. */
class OutputUploaderTest {
  private static final Runnable LOST_LEASE =
      () -> {
        throw StorageException.unreachable("The lease has expired", null);
      };

  private FakeJob job;

  @BeforeEach
  void makeJob(@TempDir Path disks) {
    job = new FakeJob(disks);
  }

  /** Starts rank 0, and stores these files with the text "old". */
  private FakeRank stored(String... names) {
    FakeRank rank = job.start(0);
    for (String name : names) {
      rank.write(name, "old");
    }
    job.pass(rank);
    job.store.takeRequests();
    return rank;
  }

  @Test
  void aPassThatFindsNoChangeMakesNoRequest() {
    FakeRank rank = stored("last.pt", "logs/train.log");

    job.pass(rank);

    assertThat(job.store.takeRequests()).isEmpty();
    assertThat(job.restorable()).isEqualTo(Map.of("last.pt", "old", "logs/train.log", "old"));
  }

  @Test
  void aRewriteWaitsWhileACensusIsLate() {
    FakeRank rank = stored("last.pt");
    rank.overloaded(true);
    rank.beginWriting("last.pt", "ne!");

    job.pass(rank);

    assertThat(job.store.text("job/results/last.pt")).hasValue("old");

    rank.write("last.pt", "new");
    rank.overloaded(false);
    job.pass(rank);

    assertThat(job.restorable()).isEqualTo(Map.of("last.pt", "new"));
  }

  @Test
  void theCensusBeforeSigtermStandsInForOneThatTheWrapperGaveUp() {
    FakeRank rank = stored("last.pt");
    rank.beginWriting("last.pt", "ne!");
    job.pass(rank);
    rank.exit("stopping");
    rank.close("last.pt");

    rank.lastPass(UploadPolicy.Phase.STOPPED);

    assertThat(job.restorable()).isEqualTo(Map.of("last.pt", "old"));
    assertThat(job.store.text("job/results/last.pt.partial")).hasValue("ne!");
  }

  @Test
  void aRestartedRunnerUploadsOnlyWhatChangedAndRemembersDeletions() {
    FakeRank rank = stored("a.pt", "b.pt");
    rank.restartRunner();
    rank.delete("b.pt");
    rank.write("c.pt", "new");

    job.pass(rank);

    assertThat(job.store.takeRequests())
        .filteredOn(request -> request.startsWith("write job/results/"))
        .containsExactly("write job/results/c.pt");
    assertThat(job.restorable()).containsOnlyKeys("a.pt", "c.pt");
  }

  @Test
  void anOpenCheckpointWaitsUntilItIsClosed() {
    FakeRank rank = stored("last.pt");
    rank.beginWriting("last.pt", "ne");
    job.pass(rank);
    assertThat(job.restorable()).isEqualTo(Map.of("last.pt", "old"));

    rank.write("last.pt", "new");
    job.pass(rank);
    assertThat(job.restorable()).isEqualTo(Map.of("last.pt", "new"));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "RUNNING")
  void aTornCheckpointIsStoredAsPartialHoweverTheCommandEnded(UploadPolicy.Phase phase) {
    FakeRank rank = stored("last.pt");
    rank.beginWriting("last.pt", "ne");

    rank.lastPass(phase);

    assertThat(job.store.text("job/results/last.pt.partial")).contains("ne");
    assertThat(rank.messages()).contains("results/last.pt may be half-written");
    assertThat(job.restorable()).isEqualTo(Map.of("last.pt", "old"));
  }

  @Test
  void aZipWithoutItsEndDoesNotReplaceTheStoredCopyEvenIfItIsClosed() {
    FakeRank rank = stored("model");
    rank.write("model", "PK\3\4 and half of an entry");

    rank.lastPass(UploadPolicy.Phase.SUCCEEDED);

    assertThat(job.restorable()).isEqualTo(Map.of("model", "old"));
  }

  @Test
  void anOpenLogIsStoredAndRestoredButAnOpenPickleIsNotRestored() {
    FakeRank rank = stored("train.log");
    rank.beginWriting("train.log", "old and more");
    rank.beginWriting("scores.pkl", "ha");

    job.pass(rank);

    assertThat(job.restorable()).isEqualTo(Map.of("train.log", "old and more"));
  }

  @Test
  void aFileThatKeepsChangingDuringItsUploadLeavesTheStoredCopyAlone() {
    FakeRank rank = stored("last.pt");
    AtomicInteger saves = new AtomicInteger();
    rank.write("last.pt", "save 0");
    job.store.before(
        "write .*last.pt", () -> rank.write("last.pt", "save " + saves.incrementAndGet()));

    OutputUploader.Report report = rank.lastPass(UploadPolicy.Phase.SUCCEEDED);

    assertThat(report.leftOut()).containsOnlyKeys("results/last.pt");
    assertThat(job.restorable()).isEqualTo(Map.of("last.pt", "old"));
  }

  @Test
  void aCheckpointThatIsDeletedDuringThePassIsStillStoredWhole() {
    FakeRank rank = job.start(0);
    rank.write("epoch1.pt", "one");
    job.store.before("write .*epoch1.pt", () -> rank.delete("epoch1.pt"));

    job.pass(rank);

    assertThat(job.restorable()).isEqualTo(Map.of("epoch1.pt", "one"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "write .*/held/",
        "write .*optimizer.pt",
        "write .*jsonl.gz",
        "write .*lists/.*json$"
      })
  void anOutageAnywhereInAPassNeverMixesTwoSaves(String failing) {
    FakeRank rank = stored("model.pt", "optimizer.pt");
    rank.write("model.pt", "new");
    rank.write("optimizer.pt", "new");
    job.store.cutOff(failing);
    assertThatThrownBy(() -> job.pass(rank)).hasMessage("The store is down");
    job.store.heal();
    assertThat(job.restorable()).isEqualTo(Map.of("model.pt", "old", "optimizer.pt", "old"));

    job.pass(rank);
    assertThat(job.restorable()).isEqualTo(Map.of("model.pt", "new", "optimizer.pt", "new"));
    assertThat(job.store.keysBelow("job/.taorun/held/")).isEmpty();
  }

  @Test
  void aWriteWhoseReplyWasLostIsNotMistakenForTheOldSave() {
    FakeRank rank = stored("model.pt", "optimizer.pt");
    rank.write("model.pt", "new");
    rank.write("optimizer.pt", "new");
    for (String failing : List.of("acknowledge .*results/", "write .*jsonl.gz")) {
      job.store.heal();
      job.store.cutOff(failing);
      assertThatThrownBy(() -> job.pass(rank)).hasMessage("The store is down");
    }

    assertThat(job.restorable()).isEqualTo(Map.of("model.pt", "old", "optimizer.pt", "old"));
  }

  @Test
  void theOldSaveSurvivesTwoFailedPassesInARow() {
    FakeRank rank = stored("model.pt", "optimizer.pt");
    job.store.cutOff("write .*jsonl.gz");
    for (String save : List.of("new", "newer")) {
      rank.write("model.pt", save);
      rank.write("optimizer.pt", save);
      assertThatThrownBy(() -> job.pass(rank)).hasMessage("The store is down");
    }

    assertThat(job.restorable()).isEqualTo(Map.of("model.pt", "old", "optimizer.pt", "old"));
  }

  /**
   * An outage interrupts a pass between the two files of a save. The next pass has only one file
   * left to upload, and is cut off before it stores its lists.
   */
  @Test
  void aPassThatFinishesAnInterruptedSaveStillKeepsTheOldOne() {
    FakeRank rank = stored("model.pt", "optimizer.pt");
    rank.write("model.pt", "new");
    rank.write("optimizer.pt", "new");
    CompletableFuture<Boolean> modelIsSent =
        new CompletableFuture<Boolean>().orTimeout(30, TimeUnit.SECONDS);
    job.store.before("write .*model.pt", () -> modelIsSent.complete(true));
    job.store.before(
        "optimizer.pt",
        () -> {
          modelIsSent.join();
          throw StorageException.unreachable("The store is down", null);
        });
    assertThatThrownBy(() -> job.pass(rank)).hasMessage("The store is down");
    job.store.heal();
    job.store.cutOff("write .*jsonl.gz");

    assertThatThrownBy(() -> job.pass(rank)).hasMessage("The store is down");

    assertThat(job.restorable()).isEqualTo(Map.of("model.pt", "old", "optimizer.pt", "old"));
  }

  @Test
  void aFileThatTheStoreRefusesIsReportedAndCostsNoOtherFile() {
    FakeRank rank = job.start(0);
    rank.write("last.pt", "new");
    rank.write("forbidden.png", "new");
    job.store.refuse("write .*forbidden");

    OutputUploader.Report report = rank.lastPass(UploadPolicy.Phase.SUCCEEDED);

    assertThat(report.leftOut()).isEqualTo(Map.of("results/forbidden.png", "Access denied"));
    assertThat(job.restorable()).containsOnlyKeys("last.pt");
  }

  @Test
  void theLastPassListsTheCheckpointBeforeItUploadsLargeFilesElsewhere() {
    FakeRank rank = job.start(0);
    rank.write("last.pt", "new");
    rank.write("videos/demo.mp4", "x".repeat(2 << 20));
    job.store.cutOff("write .*demo.mp4");

    assertThatThrownBy(() -> rank.lastPass(UploadPolicy.Phase.STOPPED))
        .hasMessage("The store is down");

    assertThat(job.restorable()).containsOnlyKeys("last.pt");
  }

  @ParameterizedTest
  @ValueSource(strings = {"overwrites", "deletes", "makes a folder of"})
  void aRankWithoutItsLeaseChangesNothingInTheStore(String change) {
    FakeRank rank = stored("last.pt");
    rank.delete("last.pt");
    if (!change.equals("deletes")) {
      rank.write(change.equals("overwrites") ? "last.pt" : "last.pt/shard", "new");
    }
    rank.lease(LOST_LEASE);

    assertThatThrownBy(() -> job.pass(rank)).hasMessage("The lease has expired");

    assertThat(job.store.takeRequests()).noneMatch(request -> request.matches("(write|delete) .*"));
  }

  @Test
  void aLeaseThatIsLostDuringAnUploadCallsTheWriteOff() {
    FakeRank rank = stored("last.pt");
    rank.write("last.pt", "new");
    job.store.before("write .*last.pt", () -> rank.lease(LOST_LEASE));

    assertThatThrownBy(() -> job.pass(rank)).hasMessage("The lease has expired");

    assertThat(job.store.text("job/results/last.pt")).contains("old");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeletedFileIsNotRestoredAndLeavesTheStoreOnlyWithPruning(boolean prune) {
    if (prune) {
      job.pruning();
    }
    FakeRank rank = stored("epoch1.pt");
    rank.write("epoch2.pt", "new");
    rank.delete("epoch1.pt");

    job.pass(rank);

    assertThat(job.restorable()).containsOnlyKeys("epoch2.pt");
    assertThat(job.store.text("job/results/epoch1.pt").isEmpty()).isEqualTo(prune);
  }

  @Test
  void pruningKeepsADeletedCheckpointUntilItsSuccessorIsWhole() {
    job.pruning();
    FakeRank rank = stored("epoch1.pt");
    rank.delete("epoch1.pt");
    rank.beginWriting("epoch2.pt", "ne");

    job.pass(rank);

    assertThat(job.restorable()).isEqualTo(Map.of("epoch1.pt", "old"));
  }

  @Test
  void aStoreThatForbidsDeletingFailsNoPass() {
    job.pruning().store.refuse("delete");
    FakeRank rank = stored("epoch1.pt");
    rank.write("epoch2.pt", "new");
    rank.delete("epoch1.pt");

    assertThat(rank.lastPass(UploadPolicy.Phase.SUCCEEDED).leftOut()).isEmpty();

    assertThat(job.restorable()).containsOnlyKeys("epoch2.pt");
  }

  @Test
  void aFileThatBecomesAFolderGivesUpItsKey() {
    FakeRank rank = stored("model");
    rank.delete("model");
    rank.write("model/weights.pt", "new");

    job.pass(rank);

    assertThat(job.store.keysBelow("job/results/")).containsExactly("job/results/model/weights.pt");
    assertThat(job.restorable()).containsOnlyKeys("model/weights.pt");
  }

  @Test
  void aLinkKeepsItsOldTargetUntilTheNewOneIsStoredWhole() throws IOException {
    FakeRank rank = stored("epoch1.pt");
    rank.link("latest", "epoch1.pt");
    job.pass(rank);
    rank.beginWriting("epoch2.pt", "ne");
    rank.link("latest", "epoch2.pt");

    job.pass(rank);

    assertThat(Files.readSymbolicLink(job.replace(0).path("latest"))).hasToString("epoch1.pt");
  }
}
