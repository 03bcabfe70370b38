package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.model.EpochMetrics;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import java.util.List;
import java.util.Optional;

/** The stored form of a training's metrics, epoch by epoch. */
public record MetricsHistory(List<EpochMetrics> epochs) {
  public static Value encode(EpochMetrics epoch) {
    return ProgressFormat.put(
            Fields.create().put("epoch", epoch.epoch()).put("metrics", Value.emptyMapping()),
            Optional.empty(),
            epoch.metrics())
        .toValue();
  }

  public byte[] encode() {
    return Records.encode(
        ResultsLayout.versioned().putList("epochs", epochs, MetricsHistory::encode));
  }

  public static MetricsHistory decode(byte[] json, Location source) {
    return Records.decode(
        json,
        source.toString(),
        ResultsLayout.FORMAT_VERSION,
        fields ->
            new MetricsHistory(
                fields.list("epochs", Fields::of).stream()
                    .map(
                        epoch ->
                            new EpochMetrics(epoch.integer("epoch"), ProgressFormat.metrics(epoch)))
                    .toList()));
  }
}
