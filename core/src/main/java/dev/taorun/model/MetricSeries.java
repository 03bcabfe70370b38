package dev.taorun.model;

import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * The history of one metric, in the order in which the job reported it.
 *
 * @param thinned whether points were left out. The first, the last, the peaks and the values that
 *     are not finite stay
 * @since 0.2.0
 */
public record MetricSeries(String name, List<Point> points, boolean thinned) {
  /** Asks for a series with none of its points left out. */
  public static final int ALL_POINTS = Integer.MAX_VALUE;

  public MetricSeries {
    points = List.copyOf(points);
  }

  /**
   * One value, which may be NaN or infinite. A figure that an evaluation reports has neither a step
   * nor an epoch.
   */
  public record Point(OptionalLong step, OptionalInt epoch, double value) {
    /** The place on a plot's horizontal axis: the step, or else the epoch, or else 0. */
    public long position() {
      return step.orElse(epoch.orElse(0));
    }
  }
}
