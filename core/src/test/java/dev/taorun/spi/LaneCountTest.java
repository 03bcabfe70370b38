package dev.taorun.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaneCountTest {
  private static final long RANGE = 32 << 20;
  private static final double PER_CONNECTION = 80e6;

  private final LaneCount count = new LaneCount();

  /** Returns the number of lanes that most of the next transfers' time was spent with. */
  private int usualOn(IntToDoubleFunction bytesPerSecond) {
    Map<Integer, Integer> rounds = new HashMap<>();
    for (int round = 0; round < 100; round++) {
      int lanes = count.current();
      rounds.merge(lanes, 1, Integer::sum);
      for (int call = 0; call < lanes; call++) {
        count.record(
            lanes, RANGE, (long) (1e9 * RANGE * lanes / bytesPerSecond.applyAsDouble(lanes)));
      }
    }
    return Collections.max(rounds.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  @ParameterizedTest
  @CsvSource({"0.1e9, 16", "1.25e9, 16", "2.5e9, 32", "5e9, 64", "50e9, 128"})
  void itUsesAsManyLanesAsFillTheLink(double link, int expected) {
    assertThat(usualOn(lanes -> Math.min(link, lanes * PER_CONNECTION))).isEqualTo(expected);
  }

  @Test
  void itFollowsALinkThatChanges() {
    assertThat(usualOn(lanes -> lanes * PER_CONNECTION)).isEqualTo(128);
    assertThat(usualOn(lanes -> 0.5e9)).isEqualTo(16);
    assertThat(usualOn(lanes -> lanes * PER_CONNECTION)).isEqualTo(128);
  }

  @Test
  void transfersThatLeaveLanesFreeAddNone() {
    IntStream.range(0, 1000).forEach(call -> count.record(3, RANGE, 1_000_000_000));

    assertThat(count.current()).isEqualTo(16);
  }
}
