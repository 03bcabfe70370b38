package dev.taorun.http.internal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.model.Caller;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateLimitsTest {
  @Test
  void aBurstOfTwoSecondsPassesAndThenTheRate() {
    AtomicLong nanos = new AtomicLong();
    RateLimits limits = new RateLimits(5, nanos::get);
    Caller ada = Caller.builder("ada").build();

    IntStream.range(0, 10).forEach(request -> limits.charge(ada));
    assertThatThrownBy(() -> limits.charge(ada)).hasMessageContaining("5 requests a second");
    limits.charge(Caller.builder("bob").build());
    nanos.addAndGet(Duration.ofMillis(250).toNanos());

    limits.charge(ada);
    assertThatThrownBy(() -> limits.charge(ada)).isInstanceOf(Refusal.class);
  }
}
