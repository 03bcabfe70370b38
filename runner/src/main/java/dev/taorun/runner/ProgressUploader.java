package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.internal.protocol.MetricsHistory;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.TrainingState;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.model.EpochMetrics;
import dev.taorun.spi.LineSplitter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;

/** Stores what TAO's status file says, so that a client needs to read one small object. */
final class ProgressUploader {
  private final RankContext context;
  private final ResultsLayout layout;
  private Optional<OutputScan.OutputFile> lastRead = Optional.empty();

  ProgressUploader(RankContext context, ResultsLayout layout) {
    this.context = context;
    this.layout = layout;
  }

  void upload(OutputScan.OutputFile statusFile, Retry retry) {
    if (lastRead.equals(Optional.of(statusFile))) {
      return;
    }
    AtomicReference<TrainingState> state = new AtomicReference<>(TrainingState.UNKNOWN);
    Map<Integer, EpochMetrics> epochs = new TreeMap<>();
    try (InputStream input = Files.newInputStream(statusFile.path())) {
      LineSplitter lines =
          new LineSplitter(
              line -> {
                TrainingState now = requireNonNull(state.updateAndGet(known -> known.after(line)));
                now.progress()
                    .filter(unused -> !now.metrics().isEmpty())
                    .ifPresent(
                        progress ->
                            epochs.put(
                                progress.epoch(),
                                new EpochMetrics(progress.epoch(), now.metrics())));
              });
      lines.readAll(input);
      lines.finish();
    } catch (IOException e) {
      // The job has removed it, and progress is no reason to fail an upload.
      return;
    }
    TrainingState latest = requireNonNull(state.get());
    if (!latest.equals(TrainingState.UNKNOWN)) {
      retry.run(() -> context.stores().write(layout.progress(), latest.encode()));
    }
    if (!epochs.isEmpty()) {
      retry.run(
          () ->
              context
                  .stores()
                  .write(
                      layout.metrics(), new MetricsHistory(List.copyOf(epochs.values())).encode()));
    }
    lastRead = Optional.of(statusFile);
  }
}
