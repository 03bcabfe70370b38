package dev.taorun.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.JobId;
import dev.taorun.model.MetricSeries;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlotTest {
  private static List<String> plot(double... values) {
    List<MetricSeries.Point> points =
        IntStream.range(0, values.length)
            .mapToObj(
                step ->
                    new MetricSeries.Point(
                        OptionalLong.of(step), OptionalInt.empty(), values[step]))
            .toList();
    return Plot.of("loss", Map.of(new JobId("a"), List.of(new MetricSeries("loss", points, false))))
        .lines()
        .toList();
  }

  @Test
  void aFallingCurveRunsFromTopLeftToBottomRight() {
    List<String> lines = plot(2_500_000, 0.0000123);

    assertThat(lines.get(1)).contains("2500000 |*.");
    assertThat(lines.get(11)).contains("0.0000123 |").endsWith(".*");
    assertThat(lines.get(13)).matches(" +step 0 +1");
  }

  @Test
  void aDivergenceIsMarkedAndNamed() {
    List<String> lines = plot(0.9, 0.4, Double.NaN);

    assertThat(lines.get(1)).endsWith("!");
    assertThat(lines.get(14)).endsWith("NaN at step 2; first not finite (!) at step 2");
  }

  @Test
  void oddValuesStillGiveAPlotOrAFigure() {
    assertThat(plot(0.5)).containsExactly("loss", "  * a  0.5 at step 0");
    assertThat(plot(Double.NaN, Double.NaN)).hasSize(2);
    assertThat(plot(3, 3).get(6)).contains("3 |*");
    assertThat(plot(Double.MAX_VALUE, -Double.MAX_VALUE))
        .allMatch(line -> line.length() <= 80)
        .anyMatch(line -> line.contains("1.798E+308 |*"));
  }
}
