package dev.taorun.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.model.Location;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CurveTest {
  private static Sample at(long step, double value) {
    return new Sample("loss", step, Sample.NO_EPOCH, value, false);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void thinningKeepsTheEndsThePeaksAndAnEvenSpread(int seed) {
    Random random = new Random(seed);
    int limit = 50 + random.nextInt(200);
    int count = 20_000 + random.nextInt(50_000);
    int high = random.nextInt(count / 2);
    int low = count / 2 + random.nextInt(count / 2);
    Curve curve = new Curve(limit);
    for (int step = 0; step < count; step++) {
      curve.add(at(step, step == high ? 9 : step == low ? -9 : random.nextDouble()));
    }

    List<Long> steps = curve.samples().stream().map(Sample::step).toList();

    assertThat(steps)
        .hasSizeLessThanOrEqualTo(limit)
        .isSorted()
        .doesNotHaveDuplicates()
        .contains(0L, count - 1L, (long) high, (long) low);
    assertThat(steps.stream().map(step -> step * 5 / count).distinct()).hasSize(5);
    assertThat(curve.isThinned()).isTrue();
  }

  @Test
  void theFirstNanSurvivesThinning() {
    Curve curve = new Curve(10);
    for (int step = 0; step < 10_000; step++) {
      curve.add(at(step, step == 4321 || step == 4322 ? Double.NaN : step));
    }

    assertThat(curve.samples()).contains(at(4321, Double.NaN));
  }

  @Test
  void aResumedTrainingReplacesTheStepsThatItRepeatsAndARepeatedStepDoesNot() {
    Curve curve = new Curve(10);
    Stream.of(at(1, 1), at(2, 1), at(3, 1), at(2, 5).resuming(), at(2, 6)).forEach(curve::add);

    assertThat(curve.samples()).extracting(Sample::value).containsExactly(1.0, 5.0, 6.0);
    assertThat(curve.isThinned()).isFalse();
  }

  @Test
  void aFileIsReadBackWholeAndADamagedOneIsNamed() {
    SeriesFile file =
        new SeriesFile(
            3,
            Set.of("loss"),
            List.of(at(1, Double.NaN).resuming(), new Sample("精度", Sample.NO_STEP, 2, 0.1, false)));
    Location place = Location.parse("s3://bucket/overview.gz");
    byte[] bytes = file.encode();

    assertThat(SeriesFile.decode(bytes, place)).isEqualTo(file);
    assertThatThrownBy(() -> SeriesFile.decode(Arrays.copyOf(bytes, bytes.length / 2), place))
        .hasMessageContaining(place + " is damaged");
  }
}
