package dev.taorun.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class LanesTest {
  private static final List<Integer> ITEMS = IntStream.range(0, 100).boxed().toList();

  private final Lanes lanes = new Lanes();
  private final AtomicInteger running = new AtomicInteger();

  @Test
  void callersShareTheLanesAndGetTheirResultsInOrder() {
    AtomicInteger most = new AtomicInteger();
    Function<Integer, Integer> call =
        item -> {
          most.accumulateAndGet(running.incrementAndGet(), Math::max);
          Deadline.sleep(Duration.ofMillis(1));
          running.decrementAndGet();
          return item;
        };
    List<Integer> few = ITEMS.subList(0, 15);

    assertThat(Parallel.map(List.of(1, 2), 2, caller -> lanes.map(few, item -> 0, call)))
        .containsExactly(few, few);
    assertThat(most.get()).isBetween(2, LaneCount.LEAST);
  }

  @Test
  void aFailureStartsNoMoreCallsAndIsThrownOnceTheOthersHaveEnded() {
    AtomicInteger started = new AtomicInteger();

    assertThatThrownBy(
            () ->
                lanes.map(
                    ITEMS,
                    item -> 0,
                    item -> {
                      started.incrementAndGet();
                      if (item == 5) {
                        throw new IllegalStateException("the sixth");
                      }
                      running.incrementAndGet();
                      Deadline.sleep(Duration.ofMillis(200));
                      return running.decrementAndGet();
                    }))
        .hasMessage("the sixth");

    assertThat(running).hasValue(0);
    assertThat(started.get()).isLessThan(ITEMS.size());
    assertThat(lanes.map(ITEMS, item -> 0, item -> item)).isEqualTo(ITEMS);
  }

  @Test
  void anInterruptReachesTheRunningCallsAndStaysSet() {
    Thread caller = Thread.currentThread();

    assertThatThrownBy(
            () ->
                lanes.map(
                    ITEMS,
                    item -> 0,
                    item -> {
                      caller.interrupt();
                      return Deadline.sleep(Duration.ofHours(1));
                    }))
        .isInstanceOf(CancellationException.class);

    assertThat(Thread.interrupted()).isTrue();
  }
}
