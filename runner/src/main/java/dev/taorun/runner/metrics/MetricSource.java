package dev.taorun.runner.metrics;

import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * A file in which a job reports metrics.
 *
 * @param run the folder of the training run that it belongs to, among the outputs
 */
public record MetricSource(Kind kind, String run, Path file) {
  /**
   * Folders that Lightning, TAO and PyTorch's SummaryWriter make for each start of one training.
   */
  private static final Pattern FOLDER_OF_ONE_START =
      Pattern.compile("/(version_\\d+|[A-Z][a-z]{2}\\d\\d_\\d\\d-\\d\\d-\\d\\d_[^/]*)(?=/|$)");

  /** The formats. Where two report the same metric at once, the first is taken. */
  public enum Kind {
    JSON_LINES,
    EVENTS,
    CSV
  }

  public static MetricSource ofJsonLines(Path file) {
    return new MetricSource(Kind.JSON_LINES, "", file);
  }

  /** Recognizes a source by its path among the outputs. */
  public static Optional<MetricSource> ofOutput(String path, Path file) {
    int slash = path.lastIndexOf('/');
    String name = path.substring(slash + 1);
    boolean events = name.contains(".tfevents.");
    if (!events && !name.equals("metrics.csv")) {
      return Optional.empty();
    }
    String run = FOLDER_OF_ONE_START.matcher(path.substring(0, Math.max(0, slash))).replaceAll("");
    return Optional.of(new MetricSource(events ? Kind.EVENTS : Kind.CSV, run, file));
  }

  GrowingFile open(Consumer<String> warnings) {
    return new GrowingFile(
        file,
        () ->
            switch (kind) {
              case JSON_LINES -> new JsonLines(warnings);
              case EVENTS -> new EventLog();
              case CSV -> new CsvTable();
            });
  }
}
