package dev.taorun.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.EpochMetrics;
import dev.taorun.model.Location;
import dev.taorun.model.Progress;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class StatusFileTest {
  private final StatusFile file = new StatusFile();
  private String kpi = "{}";

  /** Writes a line that repeats the latest metrics, as every line of TAO's logger does. */
  private void write(String fields) {
    file.read(("{" + fields + ", 'kpi': " + kpi + "}").replace('\'', '"'));
  }

  private void validate(double score) {
    kpi = "{'mIoU': '" + score + "'}";
    write("'message': 'Eval metrics generated.'");
  }

  private void endEpoch(int epoch, double loss) {
    write("'message': 'Training loop in progress', 'max_epoch': 2, 'epoch': " + epoch);
    kpi = "{'train_loss': " + loss + "}";
    write("'message': 'Train metrics generated.'");
  }

  @Test
  void aValidationBelongsToTheEpochThatIsNamedNext() {
    validate(0.1);
    endEpoch(0, 9);
    validate(0.2);
    endEpoch(1, 8);
    validate(0.3);

    assertThat(file.history().epochs())
        .containsExactly(
            new EpochMetrics(0, Map.of("mIoU", 0.1, "train_loss", 9.0)),
            new EpochMetrics(1, Map.of("mIoU", 0.2, "train_loss", 8.0)));
    assertThat(file.state().metrics()).isEqualTo(Map.of("mIoU", 0.3, "train_loss", 8.0));
  }

  @Test
  void anEpochWithoutAValidationHasNoneAndAClosingOneCountsForTheLast() {
    validate(0.1);
    endEpoch(0, 9);
    endEpoch(1, 9);
    endEpoch(2, 7);
    validate(0.3);
    write("'message': 'Train finished successfully.'");

    assertThat(file.history().epochs())
        .endsWith(
            new EpochMetrics(1, Map.of("train_loss", 9.0)),
            new EpochMetrics(2, Map.of("mIoU", 0.3, "train_loss", 7.0)));
  }

  @Test
  void theValidationOfAnEpochThatWasCutShortIsDropped() {
    endEpoch(0, 9);
    validate(0.2);
    kpi = "{}";
    write("'status': 'STARTED', 'message': 'Starting Training Loop.'");
    endEpoch(1, 8);

    assertThat(file.history().epochs()).endsWith(new EpochMetrics(1, Map.of("train_loss", 8.0)));
  }

  @Test
  void figuresOnAnEpochsOwnLineStayThere() {
    kpi = "{'val_loss': 1}";
    write("'epoch': 0");
    write("'epoch': 1");

    assertThat(file.history().epochs())
        .containsExactly(
            new EpochMetrics(0, Map.of("val_loss", 1.0)),
            new EpochMetrics(1, Map.of("val_loss", 1.0)));
  }

  @Test
  void aMetricOfOnlyTheFirstEpochIsNotCarriedForward() {
    kpi = "{'loss': 3, 'warmup': 7}";
    write("'epoch': 0");
    kpi = "{'loss': 2}";
    write("'epoch': 1");
    kpi = "{'loss': 1}";
    write("'epoch': 2");

    assertThat(file.history().epochs())
        .containsExactly(
            new EpochMetrics(0, Map.of("loss", 3.0, "warmup", 7.0)),
            new EpochMetrics(1, Map.of("loss", 2.0)),
            new EpochMetrics(2, Map.of("loss", 1.0)));
  }

  @Test
  void anEvaluationHasItsFigureAndNoEpoch() {
    validate(0.3);

    assertThat(file.state()).isEqualTo(new TrainingState(Optional.empty(), Map.of("mIoU", 0.3)));
    assertThat(file.history().epochs()).isEmpty();
  }

  @Test
  void bareNanQuotedFiguresAndAHalfWrittenLineAreRead() {
    kpi = "{'loss': NaN, 'val_mAP': '0.42', 'note': 'fine'}";
    write("'epoch': 3, 'max_epoch': 11, 'eta': '1 day, 0:03:07.250000'");
    file.read("{\"message\": \"saving\"}");
    file.read("{\"epoch\": 4, \"max_ep");

    TrainingState state = file.state();
    assertThat(state.progress())
        .contains(new Progress(3, OptionalInt.of(11), OptionalLong.of(86_587)));
    assertThat(state.metrics()).isEqualTo(Map.of("loss", Double.NaN, "val_mAP", 0.42));
    assertThat(TrainingState.decode(state.encode(), Location.parse("file:///progress")))
        .isEqualTo(state);
  }
}
