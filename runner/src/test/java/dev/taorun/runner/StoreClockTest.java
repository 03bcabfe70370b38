package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class StoreClockTest {
  private static final int ROUND_TRIP = 20;

  private static StoreClock.Bounds probe(long now, long offset) {
    long dated = Math.floorDiv(now + ROUND_TRIP / 2 + offset, 1000);
    return StoreClock.Bounds.of(now, now + ROUND_TRIP, Instant.ofEpochSecond(dated));
  }

  private static long readingOf(long offset, int phase) {
    long now = 1_800_000_000_000L + phase;
    StoreClock.Bounds bounds = probe(now, offset);
    for (int count = 1; count < StoreClock.PROBES; count++) {
      now += ROUND_TRIP;
      now += bounds.millisUntilSecondTurns(now);
      bounds = bounds.and(probe(now, offset));
    }
    return bounds.estimate();
  }

  @Property(seed = "1")
  void aStoreThatTellsOnlySecondsIsReadToWithinAFewRoundTrips(
      @ForAll @IntRange(min = -4_000_000, max = 4_000_000) int offset,
      @ForAll @IntRange(max = 999) int phase) {
    assertThat(readingOf(offset, phase)).isCloseTo(offset, within(3L * ROUND_TRIP));
  }

  @Property(seed = "1")
  void aNodeWhoseClockIsRightKeepsIt(@ForAll @IntRange(max = 999) int phase) {
    assertThat(readingOf(0, phase)).isZero();
  }
}
