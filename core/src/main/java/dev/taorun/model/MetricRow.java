package dev.taorun.model;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The metrics that one job reported at one step or epoch.
 *
 * @since 0.2.0
 */
public record MetricRow(
    JobId jobId, OptionalLong step, OptionalInt epoch, Map<String, Double> metrics) {
  public MetricRow {
    metrics = Collections.unmodifiableMap(new TreeMap<>(metrics));
  }

  /** A row's place. A metric that was reported several times at one step fills several rows. */
  private record Place(OptionalLong step, OptionalInt epoch, int repetition) {
    static final Comparator<Place> IN_ORDER =
        Comparator.comparingLong((Place place) -> place.step.orElse(Long.MIN_VALUE))
            .thenComparingInt(place -> place.epoch.orElse(Integer.MIN_VALUE))
            .thenComparingInt(Place::repetition);
  }

  /** Turns a job's series into a table, sorted by step and then by epoch. */
  public static List<MetricRow> of(JobId id, List<MetricSeries> series) {
    SortedMap<Place, Map<String, Double>> rows = new TreeMap<>(Place.IN_ORDER);
    for (MetricSeries metric : series) {
      Map<Place, Integer> seen = new TreeMap<>(Place.IN_ORDER);
      for (MetricSeries.Point point : metric.points()) {
        int repetition = seen.merge(new Place(point.step(), point.epoch(), 0), 1, Integer::sum);
        rows.computeIfAbsent(
                new Place(point.step(), point.epoch(), repetition), place -> new TreeMap<>())
            .put(metric.name(), point.value());
      }
    }
    return rows.entrySet().stream()
        .map(row -> new MetricRow(id, row.getKey().step(), row.getKey().epoch(), row.getValue()))
        .toList();
  }
}
