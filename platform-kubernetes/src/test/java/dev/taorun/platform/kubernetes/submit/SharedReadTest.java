package dev.taorun.platform.kubernetes.submit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SharedReadTest {
  @Test
  void aFailureReadAheadIsToldOnceAndAnAnswerIsShared() {
    AtomicInteger reads = new AtomicInteger();
    SharedRead<Integer> read =
        new SharedRead<>(
            () -> {
              if (reads.incrementAndGet() == 1) {
                throw new IllegalStateException("down");
              }
              return reads.get();
            });

    assertThat(read.refresh()).isFalse();
    assertThatThrownBy(read::get).hasMessage("down");
    assertThat(List.of(read.get(), read.get())).containsExactly(2, 2);
  }
}
