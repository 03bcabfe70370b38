package dev.taorun.workflow.plan;

import dev.taorun.model.MetricSeries;
import dev.taorun.workflow.definition.Sweep;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * What a trial has reported of its sweep's metric.
 *
 * @param best its best finite value
 * @param rungs its best value by each of the epochs at which trials are compared, as far as it has
 *     come
 * @param diverged whether its latest value is NaN or infinite
 * @param otherNames the metrics that it has reported, if the sweep's is not among them
 */
public record Score(
    Optional<Double> best, List<Double> rungs, boolean diverged, List<String> otherNames) {
  public static final Score NONE = new Score(Optional.empty(), List.of(), false, List.of());

  private static final int MAX_NAMES = 30;

  /**
   * Takes in all that the trial's job has stored. A trial that was resumed keeps what its earlier
   * jobs reached.
   */
  public Score after(List<MetricSeries> reported, Sweep sweep) {
    List<MetricSeries.Point> points =
        reported.stream()
            .filter(series -> series.name().equals(sweep.objective().metric()))
            .flatMap(series -> series.points().stream())
            .toList();
    if (points.isEmpty()) {
      return best.isPresent()
          ? this
          : new Score(
              best,
              rungs,
              false,
              reported.stream().map(MetricSeries::name).limit(MAX_NAMES).toList());
    }
    BinaryOperator<Double> better = BinaryOperator.minBy(sweep.objective().order());
    List<Double> reached = new ArrayList<>(rungs);
    Optional<Double> soFar = Optional.empty();
    for (int index = 0; index < points.size(); index++) {
      double value = points.get(index).value();
      if (Double.isFinite(value)) {
        soFar = Optional.of(better.apply(soFar.orElse(value), value));
      }
      while (soFar.isPresent()
          && sweep.halving().isPresent()
          && epochsAt(points, index) >= epochsOfRung(reached.size(), sweep.halving().get())) {
        reached.add(soFar.get());
      }
    }
    return new Score(
        Stream.concat(best.stream(), soFar.stream()).reduce(better),
        List.copyOf(reached),
        !Double.isFinite(points.get(points.size() - 1).value()),
        List.of());
  }

  /** Epochs count from 0 if the first one is 0. Without epochs, each report counts as one. */
  private static long epochsAt(List<MetricSeries.Point> points, int index) {
    OptionalInt epoch = points.get(index).epoch();
    return epoch.isEmpty()
        ? index + 1L
        : epoch.getAsInt() + (points.get(0).epoch().equals(OptionalInt.of(0)) ? 1L : 0L);
  }

  static long epochsOfRung(int rung, Sweep.Halving halving) {
    return Math.round(halving.minEpochs() * Math.pow(halving.factor(), rung));
  }

  /** Its best value, unless it has diverged since, which leaves its last checkpoint useless. */
  public Optional<Double> value() {
    return best.filter(unused -> !diverged);
  }

  boolean lacksMetric() {
    return best.isEmpty() && !diverged;
  }
}
