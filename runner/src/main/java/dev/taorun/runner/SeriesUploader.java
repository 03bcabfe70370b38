package dev.taorun.runner;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.protocol.Curve;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.Sample;
import dev.taorun.internal.protocol.SeriesFile;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.runner.metrics.MetricReader;
import dev.taorun.runner.metrics.MetricSource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Stores the metrics that rank 0 reports, as {@link SeriesFile}s. It holds one segment and the
 * thinned curves, however many samples there are. A restarted runner reads and stores them all
 * again.
 */
final class SeriesUploader {
  private static final int MAX_METRICS_IN_STATUS = 32;

  private final RankContext context;
  private final ResultsLayout layout;
  private final MetricReader reader;
  private final Map<String, Curve> curves = new LinkedHashMap<>();
  private final List<Sample> openSegment = new ArrayList<>();
  private int fullSegments;
  private boolean changed;

  SeriesUploader(RankContext context, ResultsLayout layout) {
    this.context = context;
    this.layout = layout;
    this.reader = new MetricReader(context::say);
  }

  /** Reads what is new. If the store fails, the next call goes on from there. */
  void upload(Map<String, OutputScan.OutputFile> outputs, Retry retry) {
    for (MetricSource source : sourcesAmong(outputs)) {
      do {
        storeFullSegments(retry);
      } while (reader.readSlice(source, this::add));
    }
    if (changed) {
      storeSegment(openSegment, retry);
      byte[] overview = overview().encode();
      retry.run(() -> context.stores().write(layout.seriesOverview(), overview));
      changed = false;
    }
  }

  /** The latest value of each of the metrics that were reported first. */
  Map<String, Double> latest() {
    return curves.entrySet().stream()
        .limit(MAX_METRICS_IN_STATUS)
        .collect(toMap(Map.Entry::getKey, curve -> curve.getValue().latest()));
  }

  /**
   * A run's files come in the order in which they were written, so that a later start resumes an
   * earlier one.
   */
  private List<MetricSource> sourcesAmong(Map<String, OutputScan.OutputFile> outputs) {
    Map<MetricSource, Instant> written =
        new HashMap<>(Map.of(MetricSource.ofJsonLines(context.control().metrics()), Instant.EPOCH));
    outputs.forEach(
        (path, file) ->
            MetricSource.ofOutput(path, file.path())
                .ifPresent(source -> written.put(source, file.stamp().modifiedAt())));
    return written.keySet().stream()
        .sorted(
            comparing(MetricSource::kind)
                .thenComparing(MetricSource::run)
                .thenComparing(source -> written.getOrDefault(source, Instant.EPOCH))
                .thenComparing(MetricSource::file))
        .toList();
  }

  private void add(Sample sample) {
    curves
        .computeIfAbsent(sample.metric(), name -> SeriesFile.overviewCurve(curves.size()))
        .add(sample);
    openSegment.add(sample);
    changed = true;
  }

  private void storeFullSegments(Retry retry) {
    while (openSegment.size() > SeriesFile.SEGMENT_SAMPLES) {
      List<Sample> full = openSegment.subList(0, SeriesFile.SEGMENT_SAMPLES);
      storeSegment(full, retry);
      full.clear();
      fullSegments++;
    }
  }

  private void storeSegment(List<Sample> samples, Retry retry) {
    byte[] bytes = new SeriesFile(0, Set.of(), samples).encode();
    retry.run(() -> context.stores().write(layout.seriesSegment(fullSegments), bytes));
  }

  private SeriesFile overview() {
    return new SeriesFile(
        fullSegments + 1,
        curves.entrySet().stream()
            .filter(curve -> curve.getValue().isThinned())
            .map(Map.Entry::getKey)
            .collect(toSet()),
        curves.values().stream().flatMap(curve -> curve.samples().stream()).toList());
  }
}
