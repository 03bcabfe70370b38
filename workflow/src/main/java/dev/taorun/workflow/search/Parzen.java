package dev.taorun.workflow.search;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A density that is high near some points: a mixture with one kernel around each, and a wide one
 * over the whole space.
 */
final class Parzen {
  /**
   * A kernel is never narrower than this share of a range, nor than one over the square of the
   * number of kernels.
   */
  private static final double LEAST_WIDTH = 0.03;

  /** With this factor, the logistic function is within 0.01 of the normal distribution's. */
  private static final double LOGISTIC_SCALE = 1.702;

  private final List<Axis> axes;
  private final List<Kernel> kernels = new ArrayList<>();

  /**
   * A normal distribution cut to each range. On a list of choices, the width is the chance of a
   * draw from all of them.
   */
  private record Kernel(List<Double> centre, List<Double> widths, double weight) {}

  /** Earlier points weigh more if they are ranked. */
  Parzen(List<Axis> axes, List<List<Double>> points, boolean ranked) {
    this.axes = axes;
    int count = points.size();
    List<double[]> sorted =
        IntStream.range(0, axes.size())
            .mapToObj(
                axis ->
                    DoubleStream.concat(
                            DoubleStream.of(0.5),
                            points.stream().mapToDouble(point -> point.get(axis)))
                        .sorted()
                        .toArray())
            .toList();
    for (int rank = 0; rank < count; rank++) {
      List<Double> point = points.get(rank);
      List<Double> widths =
          IntStream.range(0, axes.size())
              .mapToObj(
                  axis ->
                      axes.get(axis).isRange()
                          ? widthAt(point.get(axis), sorted.get(axis))
                          : 2.0 / (count + 3))
              .toList();
      double weight = ranked ? 2.0 * (count - rank) / (count + 1) : 1;
      kernels.add(new Kernel(point, widths, weight / (count + 1)));
    }
    kernels.add(
        new Kernel(
            Collections.nCopies(axes.size(), 0.5),
            Collections.nCopies(axes.size(), 1.0),
            1.0 / (count + 1)));
  }

  /** A kernel reaches the farther of its two neighbours. */
  private static double widthAt(double centre, double[] sorted) {
    int index = Arrays.binarySearch(sorted, centre);
    double below = centre - sorted[Math.max(0, index - 1)];
    double above = sorted[Math.min(sorted.length - 1, index + 1)] - centre;
    return Math.max(
        Math.max(below, above),
        Math.max(LEAST_WIDTH, 1.0 / ((double) sorted.length * sorted.length)));
  }

  List<Double> draw(RandomGenerator random) {
    Kernel kernel = drawKernel(random);
    return IntStream.range(0, axes.size())
        .mapToObj(
            axis ->
                drawNear(
                    axes.get(axis), kernel.centre().get(axis), kernel.widths().get(axis), random))
        .toList();
  }

  private Kernel drawKernel(RandomGenerator random) {
    double left = random.nextDouble();
    for (Kernel kernel : kernels) {
      left -= kernel.weight();
      if (left < 0) {
        return kernel;
      }
    }
    return kernels.get(kernels.size() - 1);
  }

  private static double drawNear(Axis axis, double centre, double width, RandomGenerator random) {
    if (!axis.isRange()) {
      return random.nextDouble() < width ? axis.draw(random) : centre;
    }
    return DoubleStream.generate(() -> random.nextGaussian(centre, width))
        .filter(place -> place >= 0 && place < 1)
        .findFirst()
        .orElseThrow();
  }

  /**
   * The logarithm of the density, up to a constant that is the same for every density on these
   * axes.
   */
  double logDensityAt(List<Double> point) {
    double[] terms =
        kernels.stream()
            .mapToDouble(
                kernel ->
                    Math.log(kernel.weight())
                        + IntStream.range(0, axes.size())
                            .mapToDouble(
                                axis ->
                                    logDensity(
                                        axes.get(axis),
                                        kernel.centre().get(axis),
                                        kernel.widths().get(axis),
                                        point.get(axis)))
                            .sum())
            .toArray();
    double largest = Arrays.stream(terms).max().orElseThrow();
    return largest + Math.log(Arrays.stream(terms).map(term -> Math.exp(term - largest)).sum());
  }

  private static double logDensity(Axis axis, double centre, double width, double place) {
    if (!axis.isRange()) {
      return Math.log(width / axis.choices() + (place == centre ? 1 - width : 0));
    }
    double distance = (place - centre) / width;
    double shareInRange = cumulative((1 - centre) / width) - cumulative(-centre / width);
    return -distance * distance / 2 - Math.log(width * shareInRange);
  }

  private static double cumulative(double deviations) {
    return 1 / (1 + Math.exp(-LOGISTIC_SCALE * deviations));
  }
}
