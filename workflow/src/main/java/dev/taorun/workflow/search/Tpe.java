package dev.taorun.workflow.search;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * The tree-structured Parzen estimator. It draws candidates near the best points so far, and takes
 * the one that is likeliest under those, compared with under the others. Its kernels span all axes,
 * so it notices parameters that are good only together.
 */
public final class Tpe {
  private static final int RANDOM_POINTS = 10;
  private static final int CANDIDATES = 24;
  private static final double GOOD_SHARE = 0.15;
  private static final int MAX_GOOD = 25;

  private Tpe() {}

  /**
   * Chooses the next point.
   *
   * @param ranked the points that have a result, the best first
   * @param others those that failed or are still running. They count as bad, so that parallel
   *     trials spread out
   */
  public static List<Double> next(
      List<Axis> axes,
      List<List<Double>> ranked,
      List<List<Double>> others,
      RandomGenerator random) {
    if (ranked.size() < RANDOM_POINTS) {
      return axes.stream().map(axis -> axis.draw(random)).toList();
    }
    int cut = Math.min(MAX_GOOD, (int) Math.ceil(GOOD_SHARE * ranked.size()));
    Parzen good = new Parzen(axes, ranked.subList(0, cut), true);
    Parzen bad =
        new Parzen(axes, Stream.concat(ranked.stream().skip(cut), others.stream()).toList(), false);
    Set<List<Double>> tried = Stream.concat(ranked.stream(), others.stream()).collect(toSet());
    return Stream.generate(() -> good.draw(random))
        .limit(CANDIDATES)
        .map(
            point ->
                Map.entry(
                    point,
                    tried.contains(point)
                        ? Double.NEGATIVE_INFINITY
                        : good.logDensityAt(point) - bad.logDensityAt(point)))
        .max(Map.Entry.comparingByValue())
        .orElseThrow()
        .getKey();
  }
}
