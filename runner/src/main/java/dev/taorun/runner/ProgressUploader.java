package dev.taorun.runner;

import static java.util.Comparator.comparing;

import dev.taorun.internal.protocol.MetricsHistory;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.StatusFile;
import dev.taorun.internal.protocol.TrainingState;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.spi.LineSplitter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Stores how the training is getting on, so that a status needs to read one small object. */
final class ProgressUploader {
  private final RankContext context;
  private final ResultsLayout layout;
  private final SeriesUploader series;
  private Optional<OutputScan.OutputFile> lastStatusFile = Optional.empty();
  private TrainingState ofTao = TrainingState.UNKNOWN;
  private TrainingState stored = TrainingState.UNKNOWN;

  ProgressUploader(RankContext context, ResultsLayout layout) {
    this.context = context;
    this.layout = layout;
    this.series = new SeriesUploader(context, layout);
  }

  void upload(Map<String, OutputScan.OutputFile> outputs, Retry retry) {
    outputs.values().stream()
        .filter(file -> file.path().endsWith("status.json"))
        .max(comparing(file -> file.stamp().modifiedAt()))
        .filter(file -> !lastStatusFile.equals(Optional.of(file)))
        .ifPresent(file -> readStatusFile(file, retry));
    series.upload(outputs, retry);
    Map<String, Double> latest = new TreeMap<>(series.latest());
    latest.putAll(ofTao.metrics());
    TrainingState state = new TrainingState(ofTao.progress(), latest);
    if (!state.equals(stored) && !state.equals(TrainingState.UNKNOWN)) {
      retry.run(() -> context.stores().write(layout.progress(), state.encode()));
      stored = state;
    }
  }

  private void readStatusFile(OutputScan.OutputFile file, Retry retry) {
    StatusFile status = new StatusFile();
    try (InputStream input = Files.newInputStream(file.path())) {
      LineSplitter lines = new LineSplitter(status::read);
      lines.readAll(input);
      lines.finish();
    } catch (IOException e) {
      // The job may have deleted the file, and missing progress is no reason to fail an upload.
      return;
    }
    MetricsHistory history = status.history();
    if (!history.epochs().isEmpty()) {
      retry.run(() -> context.stores().write(layout.metrics(), history.encode()));
    }
    if (!status.state().equals(TrainingState.UNKNOWN)) {
      ofTao = status.state();
    }
    lastStatusFile = Optional.of(file);
  }
}
