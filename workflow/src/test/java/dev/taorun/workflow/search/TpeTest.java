package dev.taorun.workflow.search;

import static java.util.Comparator.comparingDouble;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TpeTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void itClosesInOnTheBestRangeAndChoice(int seed) {
    Random random = new Random(seed);
    Comparator<List<Double>> byLoss =
        comparingDouble(point -> Math.abs(point.get(0) - 0.9) + (point.get(1) == 2 ? 0 : 0.3));
    List<List<Double>> points = new ArrayList<>();
    while (points.size() < 80) {
      points.add(
          Tpe.next(
              List.of(Axis.RANGE, new Axis(5)),
              points.stream().sorted(byLoss).toList(),
              List.of(),
              random));
    }

    assertThat(points).allMatch(point -> point.get(0) >= 0 && point.get(0) < 1);
    // By chance, one point in 25 would be this near.
    assertThat(points.subList(40, 80))
        .filteredOn(point -> Math.abs(point.get(0) - 0.9) < 0.1 && point.get(1) == 2)
        .hasSizeGreaterThan(15);
  }
}
