package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MomentTest {
  private final List<SimulatedRank> job = SimulatedRank.job(2);
  private final SimulatedRank first = job.get(0);
  private final SimulatedRank second = job.get(1);

  private void save(String folder, String text, long time) {
    first.write(folder + "/shard0", text, time);
    second.write(folder + "/shard1", text, time);
    first.write(folder + "/done", text, time + 1);
  }

  private void pass(long time) {
    job.forEach(rank -> rank.pass(time));
    job.forEach(rank -> rank.sweep(job));
  }

  private Map<String, String> afterLastPasses(long time) {
    job.forEach(rank -> rank.lastPass(time));
    return SimulatedRank.restore(job);
  }

  @Test
  void aDeadNodeBringsBackTheCheckpointThatRankZeroHasDeletedSince() {
    save("out/1", "1", 1000);
    pass(2000);
    save("out/2", "2", 3000);
    first.delete("out/1", 3100);
    first.lastPass(4000);
    first.sweep(job);

    assertThat(SimulatedRank.restore(job))
        .containsOnlyKeys("out/1/shard0", "out/1/shard1", "out/1/done");
  }

  @Test
  void aRankThatWritesNothingHoldsNoCheckpointBack() {
    first.write("out/last.pt", "1", 1000);
    pass(2000);
    first.write("out/last.pt", "2", 3000);
    second.pass(4000);
    first.lastPass(9000);

    assertThat(SimulatedRank.restore(job)).containsOnly(entry("out/last.pt", "2"));
  }

  @Test
  void checkpointsThatOnlyTheLastPassStoredComeBackWithoutTheTornOne() {
    save("out/1", "1", 1000);
    pass(2000);
    save("out/2", "2", 3000);
    first.delete("out/1", 3100);
    first.write("out/3/shard0", "3", 4000);
    second.open("out/3/shard1", 4000);

    assertThat(afterLastPasses(5000))
        .containsOnlyKeys("out/2/shard0", "out/2/shard1", "out/2/done");
  }

  @Test
  void aShardThatOnlyOneRankHasOverwrittenIsTakenBack() {
    save("out/last", "1", 1000);
    pass(2000);
    first.write("out/last/shard0", "2", 3000);

    assertThat(afterLastPasses(4000).values()).containsOnly("1");
  }

  @Test
  void aRankThatGoesOnSavingAloneIsBelievedInTheEnd() {
    save("out/last", "1", 1000);
    pass(2000);
    first.write("out/last/shard0", "2", 3000);
    for (int minute = 1; minute <= 16; minute++) {
      pass(Duration.ofMinutes(minute).toMillis());
    }

    assertThat(SimulatedRank.restore(job)).containsEntry("out/last/shard0", "2");
  }

  @Test
  void aShardThatStaysUnstoredIsNeverMixedInAndListsDoNotPileUp() {
    save("out/last", "1", 1000);
    pass(2000);
    for (int minute = 1; minute <= 60; minute++) {
      long time = Duration.ofMinutes(minute).toMillis();
      first.write("out/last/shard0", "later", time);
      second.open("out/last/shard1", time);
      pass(time + 1);
    }

    assertThat(SimulatedRank.restore(job).values()).containsOnly("1");
    assertThat(first.listsKept()).isLessThan(15);
  }

  @Test
  void theOnlyCheckpointComesBackIfItWasDeletedForOneThatIsTorn() {
    first.write("out/epoch_1.pt", "1", 1000);
    pass(2000);
    first.delete("out/epoch_1.pt", 3000);
    first.open("out/epoch_2.pt", 3001);

    assertThat(afterLastPasses(4000)).containsOnlyKeys("out/epoch_1.pt");
  }

  @Test
  void rankZeroWinsAPathAndDeletesItForAll() {
    for (String path : List.of("out/kept", "out/dropped")) {
      first.write(path, "zero", 1000);
      second.write(path, "one", 1001);
    }
    pass(2000);
    first.delete("out/dropped", 3000);

    assertThat(afterLastPasses(4000)).containsOnly(entry("out/kept", "zero"));
  }

  @Test
  void aDeletedFolderThatIsWrittenAgainSurvivesAClockThatLags() {
    save("out/last", "1", 1000);
    second.write("out/last/stale", "1", 1000);
    pass(2000);
    first.delete("out/last", 3000);
    first.write("out/last/shard0", "2", 3010);
    second.write("out/last/shard1", "2", 2990);

    assertThat(afterLastPasses(4000))
        .containsOnly(entry("out/last/shard0", "2"), entry("out/last/shard1", "2"));
  }

  @Test
  void aSaveIntoAFolderThatIsThenRenamedIsWhole() {
    for (int step = 1; step <= 3; step++) {
      long time = step * 1000L;
      first.write("out/draft/__0_0.distcp", "" + step, time);
      second.write("out/draft/__1_0.distcp", "" + step, time + 1);
      first.write("out/draft/.metadata", "" + step, time + 2);
      first.rename("out/draft", "out/step_" + step, time + 3);
      first.delete("out/step_" + (step - 1), time + 4);
      pass(time + 500);
    }

    assertThat(SimulatedRank.restore(job))
        .containsOnlyKeys(
            "out/step_3/__0_0.distcp", "out/step_3/__1_0.distcp", "out/step_3/.metadata");
  }

  @Test
  void anotherKindOfCheckpointDoesNotStandInForOneThatWasDeleted() {
    save("out/1", "1", 1000);
    pass(2000);
    first.write("out/best.pt", "1", 2500);
    first.delete("out/1", 2600);
    first.write("out/2/shard0", "2", 3000);
    second.open("out/2/shard1", 3000);

    assertThat(afterLastPasses(4000)).containsKeys("out/1/shard0", "out/1/shard1");
  }

  @Test
  void shardsInAFolderPerRankAreOneSave() {
    first.write("out/iter_1/mp_0/m.pt", "1", 1000);
    second.write("out/iter_1/mp_1/m.pt", "1", 1000);
    first.write("out/iter_2/mp_0/m.pt", "2", 3000);
    second.open("out/iter_2/mp_1/m.pt", 3100);

    assertThat(afterLastPasses(4000))
        .containsOnlyKeys("out/iter_1/mp_0/m.pt", "out/iter_1/mp_1/m.pt");
  }

  @Test
  void aFolderThatOneRankSavesComesBackWholeOrNotAtAll() {
    first.write("out/checkpoint-1/model.safetensors", "1", 1000);
    first.write("out/checkpoint-1/optimizer.pt", "1", 1100);
    first.write("out/checkpoint-2/model.safetensors", "2", 3000);
    first.open("out/checkpoint-2/optimizer.pt", 3100);

    assertThat(afterLastPasses(4000).values()).containsExactly("1", "1");
  }
}
