package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.LinkList;
import dev.taorun.model.Restore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestorerTest {
  private FakeJob job;

  @BeforeEach
  void makeJob(@TempDir Path disks) {
    job = new FakeJob(disks);
  }

  /** Starts two ranks, each of which stores its shard of step 1. */
  private FakeRank[] twoRanksAtStepOne() {
    job.ranks(2);
    FakeRank[] ranks = {job.start(0), job.start(1)};
    save(ranks, "step_1", "one");
    job.pass(ranks);
    return ranks;
  }

  private static void save(FakeRank[] ranks, String folder, String text) {
    for (FakeRank rank : ranks) {
      rank.write(folder + "/shard" + rank.context.rank(), text);
    }
  }

  private FakeRank oneRankWith(String... names) {
    FakeRank rank = job.start(0);
    for (String name : names) {
      rank.write(name, "old");
    }
    job.pass(rank);
    return rank;
  }

  @Test
  void aJobThatStoredNothingStartsEmptyAndSaysSo() {
    FakeRank rank = job.replace(0);

    assertThat(rank.files()).isEmpty();
    assertThat(rank.messages()).contains("nothing to restore");
  }

  @Test
  void timesRunBitsLinksAndEmptyFoldersComeBack() throws IOException {
    FakeRank rank = job.start(0);
    rank.write("run.sh", "true");
    Files.setPosixFilePermissions(
        rank.path("run.sh"), PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.setLastModifiedTime(rank.path("run.sh"), FileTime.fromMillis(1_000_000));
    Files.createDirectory(rank.path("empty"));
    rank.link("again", "run.sh");
    job.pass(rank);

    FakeRank restored = job.replace(0);

    assertThat(restored.path("run.sh")).hasContent("true").isExecutable();
    assertThat(Files.getLastModifiedTime(restored.path("run.sh")).toMillis()).isEqualTo(1_000_000);
    assertThat(restored.path("empty")).isEmptyDirectory();
    assertThat(Files.readSymbolicLink(restored.path("again"))).hasToString("run.sh");
  }

  @ParameterizedTest
  @CsvSource({"MERGED, shard0 shard1 shard2", "OWN, shard0 shard1", "RANK0, shard0"})
  void theRestoreModeSelectsWhoseFilesRankOneGets(Restore mode, String expected) {
    job.ranks(3).restore(mode);
    FakeRank[] ranks = {job.start(0), job.start(1), job.start(2)};
    save(ranks, ".", "one");
    job.pass(ranks);

    assertThat(String.join(" ", job.replace(1).files().keySet())).isEqualTo(expected);
  }

  @Test
  void rankZeroWinsWhenTwoRanksWroteTheSamePath() {
    FakeRank[] ranks = twoRanksAtStepOne();
    ranks[0].write("config.yaml", "zero");
    ranks[1].write("config.yaml", "one");
    job.pass(ranks);

    assertThat(job.replace(1).files()).containsEntry("config.yaml", "zero");
  }

  @Test
  void aFolderThatRankZeroDeletedIsGoneForAllRanks() {
    FakeRank[] ranks = twoRanksAtStepOne();
    save(ranks, "step_2", "two");
    ranks[0].delete("step_1");
    job.pass(ranks);

    assertThat(job.replace(1).files()).containsOnlyKeys("step_2/shard0", "step_2/shard1");
  }

  @Test
  void aSaveThatADeadNodeDidNotStoreGivesWayToTheDeletedOneBefore() {
    job.pruning();
    FakeRank[] ranks = twoRanksAtStepOne();
    save(ranks, "step_2", "two");
    ranks[0].delete("step_1");
    job.pass(ranks[0]);
    ranks[0].lastPass(UploadPolicy.Phase.STOPPED);

    assertThat(job.restorable()).containsOnlyKeys("step_1/shard0", "step_1/shard1");
  }

  @Test
  void aTornShardBringsBackTheSaveThatItsPeerHasOverwritten() {
    FakeRank[] ranks = twoRanksAtStepOne();
    ranks[0].write("step_1/shard0", "two");
    ranks[1].beginWriting("step_1/shard1", "tw");
    ranks[0].lastPass(UploadPolicy.Phase.STOPPED);
    ranks[1].lastPass(UploadPolicy.Phase.STOPPED);

    assertThat(job.restorable()).isEqualTo(Map.of("step_1/shard0", "one", "step_1/shard1", "one"));
  }

  @Test
  void aLogComesBackAsItStoodAtTheRestoredMoment() {
    FakeRank[] ranks = twoRanksAtStepOne();
    ranks[0].beginWriting("train.log", "step 1");
    job.pass(ranks);
    ranks[0].beginWriting("train.log", "step 1, step 2");
    job.pass(ranks[0]);

    assertThat(job.restorable()).containsEntry("train.log", "step 1");
  }

  @Test
  void aSurvivingNodeFetchesOnlyWhatDiffers() {
    FakeRank rank = oneRankWith("same.pt", "changed.pt");
    rank.write("changed.pt", "new");
    job.store.takeRequests();

    rank.restorer().restoreOwnJob();

    assertThat(rank.files()).isEqualTo(Map.of("same.pt", "old", "changed.pt", "old"));
    assertThat(checkpointsRead()).containsExactly("changed.pt");
  }

  @Test
  void aSurvivingNodeKeepsWhatAnEarlierRestoreGaveItUnlessEitherCopyHasChanged() {
    job.ranks(2);
    FakeRank[] first = {job.start(0), job.start(1)};
    List.of("same.pt", "replaced.pt", "touched.pt").forEach(name -> first[0].write(name, "old"));
    job.pass(first);
    FakeRank[] second = {job.replace(0).begin(2), job.replace(1).begin(2)};
    second[0].write("replaced.pt", "new");
    job.pass(second);
    second[1].write("touched.pt", "own");
    job.store.takeRequests();

    second[1].restorer().restoreOwnJob();

    assertThat(second[1].files())
        .isEqualTo(Map.of("same.pt", "old", "replaced.pt", "new", "touched.pt", "old"));
    assertThat(checkpointsRead()).containsExactlyInAnyOrder("replaced.pt", "touched.pt");
  }

  @Test
  void aReplacementUsesWhatItPrefetchedUnlessTheLostAttemptChangedItSince() {
    FakeRank lost = oneRankWith("same.pt", "replaced.pt", "deleted.pt");
    FakeRank replacement = new FakeRank(job, job.newNode(0));
    replacement.restorer().prefetch();
    assertThat(replacement.files()).isEmpty();
    lost.write("replaced.pt", "new");
    lost.delete("deleted.pt");
    lost.lastPass(UploadPolicy.Phase.STOPPED);
    job.store.takeRequests();

    replacement.restorer().restoreOwnJob();

    assertThat(replacement.files()).isEqualTo(Map.of("same.pt", "old", "replaced.pt", "new"));
    assertThat(checkpointsRead()).containsExactly("replaced.pt");
    assertThat(replacement.context.pathOf("runner")).isEmptyDirectory();
  }

  @Test
  void aNodeThatHoldsAnEarlierJobsOutputsPrefetchesNoSecondCopy() {
    oneRankWith("last.pt");
    FakeJob resumed = job.resumedAs("second");
    resumed.pass(resumed.start(0));
    FakeRank replacement = new FakeRank(resumed, resumed.newNode(0));
    replacement.restorer().restoreEarlierJobs();
    job.store.takeRequests();

    replacement.restorer().prefetch();

    assertThat(replacement.files()).containsOnlyKeys("last.pt");
    assertThat(checkpointsRead()).isEmpty();
  }

  @Test
  void aFailedPrefetchLeavesTheWorkToTheRestore() {
    oneRankWith("last.pt");
    FakeRank replacement = new FakeRank(job, job.newNode(0));
    job.store.refuse("read .*last.pt");
    replacement.restorer().prefetch();
    job.store.heal();

    replacement.restorer().restoreOwnJob();

    assertThat(replacement.files()).isEqualTo(Map.of("last.pt", "old"));
  }

  private List<String> checkpointsRead() {
    return job.store.takeRequests().stream()
        .filter(request -> request.matches("read .*\\.pt"))
        .map(request -> request.replace("read job/results/", ""))
        .toList();
  }

  @Test
  void aResumedJobHasTheStoreCopyOnlyWhatIsStillTheSameThere() {
    String large = "x".repeat(1 << 20);
    FakeRank first = job.start(0);
    List.of("same.pt", "replaced.pt", "rewritten.pt").forEach(name -> first.write(name, large));
    job.pass(first);
    FakeJob next = job.resumedAs("next");
    FakeRank rank = next.start(0);
    job.store.put("job/results/replaced.pt", large.replace('x', 'y'));
    rank.write("rewritten.pt", large.replace('x', 'z'));

    next.pass(rank);

    assertThat(job.store.takeRequests())
        .filteredOn(request -> request.startsWith("copy next/results"))
        .containsExactly("copy next/results/same.pt");
    assertThat(
            Stream.of("same", "replaced", "rewritten")
                .map(
                    name ->
                        job.store
                            .text("next/results/" + name + ".pt")
                            .orElseThrow()
                            .substring(0, 1)))
        .containsExactly("x", "x", "z");
  }

  @Test
  void aSurvivingNodeLosesWhatWasNotStoredButKeepsItsInputs() {
    job.input("pretrained.pt");
    FakeRank rank = oneRankWith("last.pt");
    rank.write("pretrained.pt", "input");
    rank.write("last.pt", "ne");
    rank.write("step_2/shard0", "never stored");

    rank.restorer().restoreOwnJob();

    assertThat(rank.files()).isEqualTo(Map.of("last.pt", "old", "pretrained.pt", "input"));
    assertThat(rank.path("step_2")).doesNotExist();
  }

  @Test
  void aPodWhoseFirstAttemptNeverBeganStillDropsWhatALaterOneLeft() {
    oneRankWith("step_1/model.pt");
    FakeRank second = new FakeRank(job, job.newNode(0)).inNextRound();
    second.restorer().restoreOwnJob();
    second.begin(3).beginWriting("step_2/model.pt", "torn");
    FakeRank third = second.inNextRound();

    third.restorer().restoreOwnJob();

    assertThat(third.files()).isEqualTo(Map.of("step_1/model.pt", "old"));
  }

  @Test
  void restoredFilesAreNotUploadedAgainAndSurviveASecondLoss() {
    twoRanksAtStepOne();
    FakeRank[] next = {job.replace(0).begin(2), job.replace(1).begin(2)};
    job.store.takeRequests();

    job.pass(next);

    assertThat(job.store.takeRequests()).noneMatch(request -> request.contains("shard"));
    assertThat(job.restorable()).containsOnlyKeys("step_1/shard0", "step_1/shard1");
  }

  @Test
  void anAttemptThatOnlySomeRanksBeganDoesNotHideTheOneBefore() {
    twoRanksAtStepOne();
    job.pass(job.replace(0).begin(2));

    assertThat(job.restorable()).containsOnlyKeys("step_1/shard0", "step_1/shard1");
  }

  @Test
  void aResumeWithFewerNodesStoresTheMissingRanksFilesAsRankZero() {
    twoRanksAtStepOne();
    FakeJob resumed = job.resumedAs("second");

    resumed.pass(resumed.start(0));

    assertThat(job.store.keysBelow("second/results/"))
        .containsExactlyInAnyOrder("second/results/step_1/shard0", "second/results/step_1/shard1");
  }

  @Test
  void aResumedJobThatIsLostBeforeItsFirstPassStillGetsTheEarlierFiles() {
    oneRankWith("last.pt");
    FakeJob resumed = job.resumedAs("second");
    resumed.start(0);

    assertThat(resumed.restorable()).isEqualTo(Map.of("last.pt", "old"));
  }

  @Test
  void whatAResumedJobDeletedDoesNotComeBackFromTheJobBefore() {
    oneRankWith("epoch1.pt", "last.pt");
    FakeJob second = job.resumedAs("second");
    FakeRank rank = second.start(0);
    rank.delete("epoch1.pt");
    rank.write("last.pt", "new");
    second.pass(rank);

    assertThat(second.resumedAs("third").start(0).files()).isEqualTo(Map.of("last.pt", "new"));
  }

  @Test
  void resultsWithoutListsGiveRankZerosWholeFilesAndNothingOutsideTheOutput() {
    job.store.put("job/results/last.pt", "old");
    job.store.put("job/results/last.pt.partial", "ne");
    job.store.put("job/rank-1/results/shard1", "old");
    job.store.put("job/results-old/other.pt", "old");
    job.store.put("job/results/../../control/done", "");

    FakeRank rank = job.replace(0);

    assertThat(rank.files()).isEqualTo(Map.of("last.pt", "old"));
    assertThat(rank.path("../results-old")).doesNotExist();
    assertThat(rank.context.control().isDone()).isFalse();
  }

  @Test
  void aStoredLinkThatLeadsOutOfTheOutputsIsNotMade() {
    job.store.put("job/results/last.pt", "old");
    Map<String, String> links = Map.of("results/in", "last.pt", "results/out", "../../control");
    job.store.put("job/.taorun/links/rank-0.json", new String(new LinkList(links).encode(), UTF_8));

    FakeRank rank = job.replace(0);

    assertThat(rank.path("in")).isSymbolicLink();
    assertThat(Files.isSymbolicLink(rank.path("out"))).isFalse();
  }

  @Test
  void aFileThatWasDeletedFromTheStoreIsNamedAndTheRestComesBack() {
    oneRankWith("a.pt", "b.pt");
    job.store.delete(job.folder().resolve("results/a.pt"));

    FakeRank rank = job.replace(0);

    assertThat(rank.files()).containsOnlyKeys("b.pt");
    assertThat(rank.messages()).contains("1 files cannot be restored", "results/a.pt");
  }

  @Test
  void aFailedDownloadFailsTheRestoreAndLeavesNoPartOfTheFile() {
    oneRankWith("last.pt");
    job.store.refuse("read .*last.pt");
    FakeRank rank = new FakeRank(job, job.newNode(0));

    assertThatThrownBy(rank.restorer()::restoreOwnJob).hasMessage("Access denied");

    assertThat(rank.files()).isEmpty();
  }

  @Test
  void aDamagedInventoryFailsTheRestoreInsteadOfStartingEmpty() {
    oneRankWith("last.pt");
    job.store.put("job/.taorun/lists/attempt-1/rank-0-1.jsonl.gz", "torn");

    assertThatThrownBy(job::restorable).hasMessageContaining("is damaged");
  }

  @Test
  void aBriefOutageOnlyDelaysTheRestore() {
    oneRankWith("last.pt");
    job.store.before(
        "read .*last.pt",
        () -> {
          job.store.heal();
          throw StorageException.unreachable("The store is down", null);
        });

    FakeRank rank = job.replace(0);

    assertThat(rank.files()).isEqualTo(Map.of("last.pt", "old"));
    assertThat(rank.messages()).contains("trying again for up to 5m");
  }
}
