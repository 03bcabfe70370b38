package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.model.Progress;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;

/** The JSON form of progress and metrics. A metric that is NaN or infinite is written as null. */
public final class ProgressFormat {
  private ProgressFormat() {}

  public static Fields put(
      Fields fields, Optional<Progress> progress, Map<String, Double> metrics) {
    progress.ifPresent(known -> fields.put("progress", encode(known)));
    Fields figures = Fields.create();
    metrics.forEach((name, figure) -> figures.put(name, figure(figure)));
    return metrics.isEmpty() ? fields : fields.put("metrics", figures.toValue());
  }

  public static Value figure(double figure) {
    return Double.isFinite(figure)
        ? new Value.Scalar(Double.toString(figure), Value.Type.NUMBER)
        : Value.ofNull();
  }

  public static Value orNull(OptionalLong number) {
    return number.isPresent() ? Value.of(number.getAsLong()) : Value.ofNull();
  }

  public static Value orNull(OptionalInt number) {
    return number.isPresent() ? Value.of(number.getAsInt()) : Value.ofNull();
  }

  public static Optional<Progress> progress(Fields fields) {
    return fields
        .find("progress")
        .map(Fields::of)
        .map(
            progress ->
                new Progress(
                    progress.integer("epoch"),
                    progress.find("max_epoch").stream().mapToInt(Values::integer).findFirst(),
                    progress.find("eta_seconds").stream().mapToLong(Values::number).findFirst()));
  }

  public static Map<String, Double> metrics(Fields fields) {
    Map<String, Double> metrics = new TreeMap<>();
    fields
        .texts("metrics")
        .forEach(
            (name, text) ->
                metrics.put(name, text.isEmpty() ? Double.NaN : Double.parseDouble(text)));
    return metrics;
  }

  private static Value encode(Progress progress) {
    return Fields.create()
        .put("epoch", progress.epoch())
        .put("max_epoch", orNull(progress.maxEpoch()))
        .put("eta_seconds", orNull(progress.etaSeconds()))
        .toValue();
  }
}
