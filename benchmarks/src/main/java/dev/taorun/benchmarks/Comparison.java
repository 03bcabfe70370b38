package dev.taorun.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;

/**
 * Times taorun and another tool alternately, after one warm-up round that is not counted, and
 * reports the medians.
 */
record Comparison(Lab lab, String work, int rounds) {
  void of(String ourScript, String theirScript) {
    of(() -> lab.seconds(ourScript), () -> lab.seconds(theirScript));
  }

  /** Each supplier does the work once, and returns the seconds that it took. */
  void of(DoubleSupplier us, DoubleSupplier them) {
    List<Double> ours = new ArrayList<>();
    List<Double> theirs = new ArrayList<>();
    for (int round = 0; round <= rounds; round++) {
      // Alternate the order, because the second to run competes with the work that the first left
      // the cluster to do.
      if (round % 2 == 0) {
        ours.add(us.getAsDouble());
        theirs.add(them.getAsDouble());
      } else {
        theirs.add(them.getAsDouble());
        ours.add(us.getAsDouble());
      }
    }
    ours.remove(0);
    theirs.remove(0);
    lab.report(
        "%s: %.2f = %s / %s",
        work, median(ours) / median(theirs), describe(ours), describe(theirs));
  }

  static double median(List<Double> seconds) {
    List<Double> sorted = seconds.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  static String describe(List<Double> seconds) {
    return String.format(
        Locale.ROOT,
        "%.2f s (%.2f to %.2f, %d runs)",
        median(seconds),
        Collections.min(seconds),
        Collections.max(seconds),
        seconds.size());
  }
}
