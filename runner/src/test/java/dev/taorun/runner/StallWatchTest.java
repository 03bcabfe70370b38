package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rank 0 is quiet throughout, and the test says when rank 1 works. Both look once a second. */
class StallWatchTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  private FakeJob job;
  private StallWatch quiet;
  private Optional<StallWatch> peer = Optional.empty();
  private long workOfPeer;

  @BeforeEach
  void start(@TempDir Path disks) {
    job = new FakeJob(disks).ranks(2);
    quiet = watch(0, () -> 0);
  }

  private StallWatch watch(int rank, LongSupplier work) {
    RankContext node = job.newNode(rank);
    return new StallWatch(
        node.control(),
        TIMEOUT,
        work,
        Optional.of(new Pulses(node.stores(), node.results().orElseThrow().pulses(), rank, 2)),
        job.clock);
  }

  private void startPeer() {
    peer = Optional.of(watch(1, () -> workOfPeer));
  }

  /**
   * Returns after how many seconds rank 0 sees a stall, if it does. Rank 1 works at each multiple
   * of the period.
   */
  private OptionalInt stallWithin(int seconds, int period) {
    for (int second = 1; second <= seconds; second++) {
      job.clock.advance(1);
      workOfPeer += second % period == 0 ? 1 : 0;
      if (quiet.hasStalled()) {
        return OptionalInt.of(second);
      }
      peer.ifPresent(StallWatch::hasStalled);
    }
    return OptionalInt.empty();
  }

  @Test
  void oneRankThatWorksKeepsTheJobAliveUntilItStops() {
    startPeer();

    assertThat(stallWithin(190, 19)).isEmpty();
    assertThat(stallWithin(60, Integer.MAX_VALUE).orElseThrow()).isBetween(20, 25);
  }

  @Test
  void aRankThatStillFetchesItsInputsIsNoStall() {
    assertThat(stallWithin(200, 1)).isEmpty();
  }

  @Test
  void anOutageOfTheStoreIsNoStall() {
    startPeer();
    assertThat(stallWithin(10, 5)).isEmpty();

    job.store.cutOff("pulses");
    assertThat(stallWithin(100, 5)).isEmpty();
    job.store.heal();

    assertThat(stallWithin(100, 5)).isEmpty();
  }
}
