package dev.taorun.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Progress;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainingStateTest {
  @ParameterizedTest
  @CsvSource({
    "Epoch 4/5, COMPLETE, epoch 4",
    "Epoch 5/5, COMPLETE, epoch 5/5",
    "Epoch 2/5, COMPLETE, epoch 2/5",
    "Epoch 4/5, ERROR, epoch 4/5",
    "Epoch 4/5, RUNNING, epoch 4/5"
  })
  void aCompleteJobThatCountsFromZeroDoesNotReadAsUnfinished(
      String line, JobState state, String shown) {
    JobStatus status = JobStatus.builder(new JobId("job"), state, "").build();

    assertThat(TrainingState.ofLog(List.of(line)).addedTo(status).progress().orElseThrow())
        .hasToString(shown);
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
