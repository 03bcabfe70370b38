package dev.taorun.runner;

import dev.taorun.internal.protocol.MetricsHistory;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.StatusFile;
import dev.taorun.internal.protocol.TrainingState;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.spi.LineSplitter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Optional;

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
    StatusFile status = new StatusFile();
    try (InputStream input = Files.newInputStream(statusFile.path())) {
      LineSplitter lines = new LineSplitter(status::read);
      lines.readAll(input);
      lines.finish();
    } catch (IOException e) {
      // The job may have deleted the file, and missing progress is no reason to fail an upload.
      return;
    }
    if (!status.state().equals(TrainingState.UNKNOWN)) {
      retry.run(() -> context.stores().write(layout.progress(), status.state().encode()));
    }
    MetricsHistory history = status.history();
    if (!history.epochs().isEmpty()) {
      retry.run(() -> context.stores().write(layout.metrics(), history.encode()));
    }
    lastRead = Optional.of(statusFile);
  }
}
