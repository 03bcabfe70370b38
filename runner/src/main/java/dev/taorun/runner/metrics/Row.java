package dev.taorun.runner.metrics;

import dev.taorun.internal.protocol.Sample;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Named values that were reported together, as in a line of JSON or of a table. */
record Row(Map<String, String> cells) {
  static final String STEP = "step";
  static final String EPOCH = "epoch";

  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][-+]?+\\d++)?+");
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)[-+]?(nan|inf|infinity)");

  /**
   * Passes on each cell that is a number.
   *
   * @param index serves as the step of a row that has neither a step nor an epoch
   */
  void emit(long index, Consumer<Sample> samples) {
    Optional<Double> epoch = numberAt(EPOCH).filter(Double::isFinite);
    long step =
        numberAt(STEP)
            .filter(Double::isFinite)
            .map(Double::longValue)
            .orElse(epoch.isPresent() ? Sample.NO_STEP : index);
    for (String name : cells.keySet()) {
      if (!name.equals(STEP) && !name.equals(EPOCH)) {
        numberAt(name)
            .ifPresent(
                value ->
                    samples.accept(
                        new Sample(
                            name,
                            step,
                            epoch.map(Double::intValue).orElse(Sample.NO_EPOCH),
                            value,
                            false)));
      }
    }
  }

  private Optional<Double> numberAt(String name) {
    String text = cells.getOrDefault(name, "").strip();
    if (DECIMAL.matcher(text).matches()) {
      return Optional.of(Double.valueOf(text));
    }
    return NOT_FINITE.matcher(text).matches() ? Optional.of(Double.NaN) : Optional.empty();
  }
}
