package dev.taorun.benchmarks;

import static java.util.Comparator.comparingDouble;

import dev.taorun.workflow.search.Axis;
import dev.taorun.workflow.search.Tpe;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares the best values that our TPE, Optuna's and random search find on standard test
 * functions.
 */
record SearchQuality(Lab lab) {
  private static final int SEEDS = 30;
  private static final int TRIALS = 100;

  /** A one-sided rank test at 1% rejects beyond this many standard deviations. */
  private static final double SIGNIFICANT = 2.326;

  private static final double[] HARTMANN_DEPTHS = {1.0, 1.2, 3.0, 3.2};
  private static final double[][] HARTMANN_SCALES = {
    {10, 3, 17, 3.5, 1.7, 8},
    {0.05, 10, 17, 0.1, 8, 14},
    {3, 3.5, 1.7, 10, 17, 8},
    {17, 8, 0.05, 10, 0.1, 14}
  };
  private static final double[][] HARTMANN_CENTRES = {
    {1312, 1696, 5569, 124, 8283, 5886},
    {2329, 4135, 8307, 3736, 1004, 9991},
    {2348, 1451, 3522, 2883, 3047, 6650},
    {4047, 8828, 8732, 5743, 1091, 381}
  };

  /**
   * The function takes a point of the unit cube. Optuna asks this process for its values, so both
   * see the very same function.
   */
  private record Problem(String name, int dimensions, ToDoubleFunction<List<Double>> function) {}

  void run() throws IOException {
    for (Problem problem :
        List.of(
            new Problem("Branin", 2, SearchQuality::branin),
            new Problem("Hartmann-6", 6, SearchQuality::hartmann),
            new Problem("Rosenbrock-4", 4, SearchQuality::rosenbrock),
            new Problem("Ackley-10", 10, SearchQuality::ackley))) {
      List<Double> ours =
          IntStream.range(0, SEEDS).mapToObj(seed -> search(problem, seed, true)).toList();
      List<Double> random =
          IntStream.range(0, SEEDS).mapToObj(seed -> search(problem, SEEDS + seed, false)).toList();
      List<Double> optuna = optuna(problem);
      lab.report(
          "%s: medians ours %.4g, Optuna %.4g, random %.4g; ours is %s Optuna, and %s random; Optuna is %s random",
          problem.name(),
          Comparison.median(ours),
          Comparison.median(optuna),
          Comparison.median(random),
          verdict(ours, optuna),
          verdict(ours, random),
          verdict(optuna, random));
    }
  }

  private static double search(Problem problem, int seed, boolean learns) {
    RandomGenerator random = new SplittableRandom(seed);
    List<Axis> axes = Collections.nCopies(problem.dimensions(), Axis.RANGE);
    List<List<Double>> ranked = new ArrayList<>();
    while (ranked.size() < TRIALS) {
      ranked.add(Tpe.next(axes, learns ? ranked : List.of(), List.of(), random));
      ranked.sort(comparingDouble(problem.function()));
    }
    return problem.function().applyAsDouble(ranked.get(0));
  }

  private List<Double> optuna(Problem problem) throws IOException {
    Process peer =
        lab.shell(
                "exec python -u \"$BENCHMARKS/peers/search.py\" %d %d %d"
                    .formatted(problem.dimensions(), SEEDS, TRIALS))
            .redirectOutput(ProcessBuilder.Redirect.PIPE)
            .redirectInput(ProcessBuilder.Redirect.PIPE)
            .start();
    List<Double> values = new ArrayList<>();
    try (BufferedReader points = peer.inputReader();
        PrintWriter answers = new PrintWriter(peer.outputWriter(), true)) {
      points
          .lines()
          .map(line -> Stream.of(line.split(" ")).map(Double::valueOf).toList())
          .mapToDouble(problem.function())
          .forEach(
              value -> {
                values.add(value);
                answers.println(value);
              });
    }
    return IntStream.range(0, SEEDS)
        .mapToObj(seed -> Collections.min(values.subList(seed * TRIALS, (seed + 1) * TRIALS)))
        .toList();
  }

  /** The Mann-Whitney test, by its normal approximation. */
  private static String verdict(List<Double> these, List<Double> those) {
    double wins =
        these.stream().mapToLong(one -> those.stream().filter(other -> one < other).count()).sum();
    double deviations =
        (wins - SEEDS * SEEDS / 2.0) / Math.sqrt(SEEDS * SEEDS * (2 * SEEDS + 1) / 12.0);
    String word =
        deviations > SIGNIFICANT
            ? "better than"
            : deviations < -SIGNIFICANT ? "WORSE than" : "level with";
    return String.format(Locale.ROOT, "%s (z = %.1f)", word, deviations);
  }

  private static double branin(List<Double> unit) {
    double x = -5 + 15 * unit.get(0);
    double y = 15 * unit.get(1);
    return Math.pow(y - 5.1 * x * x / (4 * Math.PI * Math.PI) + 5 * x / Math.PI - 6, 2)
        + 10 * (1 - 1 / (8 * Math.PI)) * Math.cos(x)
        + 10;
  }

  private static double hartmann(List<Double> unit) {
    return -IntStream.range(0, HARTMANN_DEPTHS.length)
        .mapToDouble(
            well ->
                HARTMANN_DEPTHS[well]
                    * Math.exp(
                        -IntStream.range(0, unit.size())
                            .mapToDouble(
                                axis ->
                                    HARTMANN_SCALES[well][axis]
                                        * Math.pow(
                                            unit.get(axis) - HARTMANN_CENTRES[well][axis] / 1e4, 2))
                            .sum()))
        .sum();
  }

  private static double rosenbrock(List<Double> unit) {
    double[] x = unit.stream().mapToDouble(share -> -5 + 15 * share).toArray();
    return IntStream.range(0, x.length - 1)
        .mapToDouble(i -> 100 * Math.pow(x[i + 1] - x[i] * x[i], 2) + Math.pow(1 - x[i], 2))
        .sum();
  }

  private static double ackley(List<Double> unit) {
    double[] x = unit.stream().mapToDouble(share -> (2 * share - 1) * 32.768).toArray();
    double radius = Math.sqrt(Arrays.stream(x).map(one -> one * one).average().orElseThrow());
    return -20 * Math.exp(-0.2 * radius)
        - Math.exp(Arrays.stream(x).map(one -> Math.cos(2 * Math.PI * one)).average().orElseThrow())
        + 20
        + Math.E;
  }
}
