package dev.taorun.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.Progress;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class TrainingStateTest {
  @Test
  void theLastEpochInALogCounts() {
    assertThat(
            TrainingState.ofLog(
                    List.of("Epoch 1/10", "\rEpoch 2: 50%\rEpoch 3: 10%", "num_epoch 99"))
                .progress())
        .contains(new Progress(3, OptionalInt.empty(), OptionalLong.empty()));
  }
}
