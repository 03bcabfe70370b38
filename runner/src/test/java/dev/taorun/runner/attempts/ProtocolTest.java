package dev.taorun.runner.attempts;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/**
 * Checks that a replaced pod gets all ranks restarted together, and that no rank keeps running, and
 * holding GPUs, after a peer has failed. Every run also checks that two attempts never write at
 * once; see {@link Simulation}.
 */
class ProtocolTest {
  @Property(seed = "1", tries = 1500)
  void lossesNeverHangTheJobOrPassForItsOwnFailure(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int ranks) {
    Random random = new Random(seed);
    Simulation job = new Simulation(new Protocol(ranks, 1000), random);

    disturb(job, random, false);

    assertThat(job.settle()).containsOnly(Phase.COMPLETE);
  }

  @Property(seed = "2", tries = 1000)
  void anyMixOfLossesAndFailuresEndsWithinTheLimit(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int ranks) {
    Random random = new Random(seed);
    Simulation job = new Simulation(new Protocol(ranks, 3), random);

    disturb(job, random, true);

    assertThat(job.settle()).allMatch(Phase::isFinal);
    assertThat(job.startedAttempts()).isSubsetOf(1, 2, 3);
  }

  @Property(seed = "3")
  void aProgramErrorRunsOnce(@ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int ranks) {
    Simulation job = new Simulation(new Protocol(ranks, 4), new Random(seed));
    while (!job.failAny() && job.startedAttempts().size() < 2) {
      job.stepAny();
    }

    assertThat(job.settle()).containsOnly(Phase.ERROR);
    assertThat(job.startedAttempts()).containsOnly(1);
  }

  @Property(seed = "4", tries = 1500)
  void noOrderOfLossesAndArrivalsHangsAnElasticJob(
      @ForAll long seed, @ForAll @IntRange(min = 2, max = 5) int ranks) {
    Random random = new Random(seed);
    int least = 1 + random.nextInt(ranks - 1);
    Simulation job = new Simulation(new Protocol(ranks, least, 1000), random, least);

    for (int change = 0; change < 3; change++) {
      job.setRoom(least + random.nextInt(ranks - least + 1));
      disturb(job, random, false);
    }

    assertThat(job.settle()).containsOnly(Phase.COMPLETE);
  }

  @Property(seed = "5", tries = 500)
  void anElasticJobEndsWithinItsLimit(
      @ForAll long seed, @ForAll @IntRange(min = 2, max = 5) int ranks) {
    Random random = new Random(seed);
    Simulation job = new Simulation(new Protocol(ranks, 1, 3), random, 1 + random.nextInt(ranks));

    disturb(job, random, true);
    job.setRoom(ranks);

    assertThat(job.settle()).allMatch(Phase::isFinal);
    assertThat(job.startedAttempts()).isSubsetOf(1, 2, 3);
  }

  @Property(seed = "6", tries = 20)
  void anElasticJobTakesAllTheRoomThatThereIsAndWaitsBelowItsMinimum(@ForAll long seed) {
    Simulation job = new Simulation(new Protocol(4, 2, 100), new Random(seed), 1);
    job.setEndless(true);
    job.settle();
    assertThat(job.running()).isEmpty();

    for (int room : List.of(2, 4)) {
      job.setRoom(room);
      job.settle();
      assertThat(job.running().values()).containsExactly((long) room);
    }

    job.setRoom(3);
    job.killAny();
    job.settle();
    assertThat(job.running().values()).containsExactly(3L);
  }

  @Test
  void theLossOfTheLastAttemptEndsTheJobWithItsCause() {
    Member lost = new Member(0, "a", "node1", "", 2, Phase.RUNNING, "");
    Member replacement = Member.newcomer(0, "b", "node0", "");

    Member next =
        new Protocol(1, 2)
            .next(
                replacement,
                new Facts(true, false, false, Optional.empty()),
                new Roster(List.of(lost, replacement), Set.of(lost)));

    assertThat(next.phase()).isEqualTo(Phase.EXHAUSTED);
    assertThat(next.note()).startsWith("rank 0 on node1 fell silent");
  }

  private static void disturb(Simulation job, Random random, boolean withFailures) {
    for (int event = 0; event < 500; event++) {
      switch (random.nextInt(300)) {
        case 0, 1 -> job.evictAny();
        case 2 -> job.killAny();
        case 3 -> job.replaceLivingPod();
        case 4, 5 -> job.passTime(70);
        case 6, 7, 8, 9 -> job.passTime(10);
        case 10 -> {
          if (withFailures) {
            job.failAny();
          }
        }
        default -> job.stepAny();
      }
    }
  }
}
