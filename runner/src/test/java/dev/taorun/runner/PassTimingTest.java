package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pass that comes early for a save, and one that gives way to the last pass. */
class PassTimingTest {
  private FakeJob job;
  private FakeRank rank;

  @BeforeEach
  void startRank(@TempDir Path disks) {
    job = new FakeJob(disks);
    rank = job.start(0);
  }

  /** Stores the files, whose names are separated by spaces, with the text "old". */
  private void store(String names) {
    Stream.of(names.split(" ")).forEach(name -> rank.write(name, "old"));
    job.pass(rank);
    job.store.takeRequests();
  }

  @Test
  void aSaveIsFinishedOnceItsFilesAreClosedAndAtRest() {
    store("epoch_0.pt");
    BooleanSupplier finished = rank.watchSaves();
    Supplier<List<Boolean>> threeLooks =
        () -> Stream.generate(finished::getAsBoolean).limit(3).toList();

    rank.write("train.log", "no checkpoint");
    assertThat(threeLooks.get()).containsOnly(false);

    rank.write("step_1/model.pt", "whole");
    rank.beginWriting("step_1/optimizer.pt", "wh");
    assertThat(threeLooks.get()).containsOnly(false);

    rank.write("step_1/optimizer.pt", "whole");
    assertThat(threeLooks.get()).containsExactly(false, true, false);
  }

  @ParameterizedTest
  @CsvSource({
    "train.log, model.pt",
    "model.pt optimizer.pt, model.pt",
    "shard0.pt shard1.pt, shard0.pt",
    "ckpt0/model.pt ckpt0/optimizer.pt ckpt1/model.pt ckpt1/optimizer.pt, ckpt0/model.pt",
    "model.safetensors optimizer.bin, model.safetensors",
    "rank0_step100.pt rank1_step100.pt, rank0_step200.pt",
    "100/shard0.pt 100/shard1.pt, 200/shard0.pt",
    "step_1/shard0.pt step_1/shard1.pt, step_2/shard0.pt",
    "step_1/model.pt step_1/state/trainer.json, step_2/model.pt",
    "model_1.pt optimizer_1.pt, model_2.pt",
    "step1_shard0.pt step1_shard1.pt, step2_shard0.pt",
    "step_1/model.pt step_1/optimizer.bin, step_2/model.pt"
  })
  void whatMayBeHalfASaveIsUploadedEarlyButRestoredOnlyAfterARegularPass(
      String before, String saved) {
    store(before);
    Map<String, String> earlier = job.restorable();
    rank.write(saved, "new");

    rank.earlyPass();

    assertThat(job.store.text("job/results/" + saved)).hasValue("new");
    assertThat(job.restorable()).isEqualTo(earlier);

    job.store.takeRequests();
    job.pass(rank);

    assertThat(job.store.takeRequests())
        .noneMatch(request -> request.startsWith("write job/results/"));
    assertThat(job.restorable()).isEqualTo(rank.files());
  }

  @ParameterizedTest
  @CsvSource({"model.pt optimizer.pt, ''", "step_1/model.pt step_1/optimizer.pt, step_2/"})
  void aKillAfterAnEarlyPassInTheMiddleOfASaveGivesTheSaveBefore(String before, String folder) {
    store(before);
    Map<String, String> earlier = job.restorable();
    rank.write(folder + "model.pt", "new");
    rank.earlyPass();
    rank.beginWriting(folder + "optimizer.pt", "n");

    rank.lastPass(UploadPolicy.Phase.KILLED);

    assertThat(job.restorable()).isEqualTo(earlier);
  }

  @ParameterizedTest
  @CsvSource({
    "last.pt notes.json, last.pt",
    "model.pt optimizer.bin, model.pt optimizer.bin",
    "step_1/shard0.pt step_1/shard1.pt step_1/state.json, step_2/shard0.pt step_2/shard1.pt step_2/state.json",
    "epoch_1.pt, epoch_2.pt",
    "model_epoch_001_step_200.pth model_epoch_002_step_400.pth, model_epoch_003_step_600.pth"
  })
  void aSaveWithAllTheFilesOfTheEarlierOnesCanBeRestoredAtOnce(String before, String saved) {
    store(before);
    Stream.of(saved.split(" ")).forEach(name -> rank.write(name, "new"));

    rank.earlyPass();

    assertThat(job.restorable()).isEqualTo(rank.files());
  }

  @ParameterizedTest
  @CsvSource({
    "dump.tar, stopping, final.pt, false",
    "dump.tar, died, final.pt, false",
    "dump.tar, stopping, notes.json, true",
    "dump.tar, ended, final.pt, true",
    "earlier.pt, stopping, final.pt, true",
    "step_2/optimizer.bin, stopping, final.pt, true",
    "step_2/optim/state.bin, stopping, final.pt, true",
    "epoch_2/samples.tar, stopping, final.pt, false"
  })
  void aLargeUploadGivesWayOnlyToTheCheckpointOfAStoppedCommand(
      String large, String ending, String lastFile, boolean finished) {
    rank.write("step_2/model.pt", "whole");
    rank.write(large, "x".repeat(8 << 20));
    job.store.before(
        "write .*" + large,
        () -> {
          rank.write(lastFile, "new");
          if (ending.equals("died")) {
            rank.dieSilently();
          } else {
            rank.exit(ending);
          }
        });

    job.pass(rank);

    assertThat(job.store.text("job/results/" + large).isPresent()).isEqualTo(finished);
    job.store.heal();
    assertThat(rank.lastPass(UploadPolicy.Phase.STOPPED).leftOut()).isEmpty();
    assertThat(job.restorable()).containsOnlyKeys("step_2/model.pt", large, lastFile);
  }

  @ParameterizedTest
  @CsvSource({"last.pt, false", "last.pt optimizer.pt, true"})
  void anEarlyPassKeepsACopyOnlyIfTheSaveMayBeHalf(String before, boolean copied) {
    store(before);
    rank.write("last.pt", "new");

    rank.earlyPass();

    assertThat(job.store.takeRequests().stream().anyMatch(request -> request.startsWith("copy")))
        .isEqualTo(copied);
  }

  @Test
  void aSaveStaysIncompleteWhileADumpOfItIsOpenAndNotAfter() {
    store("step_1/model.pt step_1/optimizer.bin");
    Map<String, String> earlier = job.restorable();
    rank.write("step_2/model.pt", "new");
    rank.beginWriting("step_2/optimizer.bin", "new");
    rank.earlyPass();
    job.store.takeRequests();

    job.pass(rank);

    assertThat(job.store.takeRequests())
        .noneMatch(request -> request.startsWith("write job/results/"));
    assertThat(job.restorable()).isEqualTo(earlier);

    rank.close("step_2/optimizer.bin");
    job.pass(rank);

    assertThat(job.restorable()).isEqualTo(rank.files());
  }

  @Test
  void aKillWhileADumpIsOpenGivesTheSaveBefore() {
    store("step_1/model.pt step_1/optimizer.bin");
    Map<String, String> earlier = job.restorable();
    rank.write("step_2/model.pt", "new");
    rank.beginWriting("step_2/optimizer.bin", "n");
    rank.earlyPass();

    rank.lastPass(UploadPolicy.Phase.KILLED);

    assertThat(job.restorable()).isEqualTo(earlier);
  }

  /** The save has more files than a pass holds open. */
  @Test
  void aSaveThatLosesFilesDuringItsUploadIsNotRestored() {
    store("step_1/shard0.pt");
    List<String> shards =
        IntStream.range(0, 300).mapToObj(n -> "step_2/shard" + n + ".pt").toList();
    shards.forEach(shard -> rank.write(shard, "whole"));
    job.store.before(
        "write .*step_2/.*", () -> shards.forEach(shard -> rank.path(shard).toFile().delete()));

    job.pass(rank);

    assertThat(job.restorable()).containsOnlyKeys("step_1/shard0.pt");
  }

  /** The save has more shards than a pass has lanes, so some still wait when the command ends. */
  @Test
  void aPassFinishesASaveThatTheCommandDeletedJustBeforeItDied() {
    store("step_1/shard0.pt");
    rank.delete("step_1");
    List<String> shards =
        Stream.concat(
                Stream.of("step_2/optimizer.bin"),
                IntStream.range(0, 40).mapToObj(n -> "step_2/shard" + n + ".pt"))
            .toList();
    shards.forEach(shard -> rank.write(shard, "whole"));
    AtomicBoolean first = new AtomicBoolean(true);
    job.store.before(
        "write .*step_2/.*",
        () -> {
          synchronized (shards) {
            if (first.getAndSet(false)) {
              shards.forEach(rank::delete);
              rank.beginWriting("step_3/shard0.pt", "torn");
              rank.exit("ended");
            }
          }
        });

    job.pass(rank);
    rank.lastPass(UploadPolicy.Phase.KILLED);

    assertThat(job.restorable()).containsOnlyKeys(shards);
  }
}
