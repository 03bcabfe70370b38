package dev.taorun.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.Location;
import dev.taorun.model.Progress;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class TrainingStateTest {
  @Test
  void bareNanQuotedFiguresAndAHalfWrittenLineAreRead() {
    TrainingState state =
        TrainingState.UNKNOWN
            .after("{\"status\": \"STARTED\"}")
            .after(
                "{\"epoch\": 3, \"max_epoch\": 11, \"eta\": \"1 day, 0:03:07.250000\", \"kpi\": {\"loss\": NaN, \"val_mAP\": \"0.42\", \"note\": \"fine\"}}")
            .after("{\"message\": \"saving\"}")
            .after("{\"epoch\": 4, \"max_ep");

    assertThat(state.progress())
        .contains(new Progress(3, OptionalInt.of(11), OptionalLong.of(86_587)));
    assertThat(state.metrics()).isEqualTo(Map.of("loss", Double.NaN, "val_mAP", 0.42));
    assertThat(TrainingState.decode(state.encode(), Location.parse("file:///progress")))
        .isEqualTo(state);
  }

  @Test
  void theLastEpochInALogCounts() {
    assertThat(
            TrainingState.ofLog(
                    List.of("Epoch 1/10", "\rEpoch 2: 50%\rEpoch 3: 10%", "num_epoch 99"))
                .progress())
        .contains(new Progress(3, OptionalInt.empty(), OptionalLong.empty()));
  }
}
