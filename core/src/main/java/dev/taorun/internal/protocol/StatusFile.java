package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.JsonText;
import dev.taorun.model.EpochMetrics;
import dev.taorun.model.Progress;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Reads TAO's {@code status.json} line by line, and assigns each metric to the epoch that it
 * measures.
 *
 * <p>Under Lightning an epoch ends with three lines: the validation metrics, the epoch's number,
 * and the training metrics. Only the second line names the epoch, so a validation belongs to the
 * next number in the file and not to the previous one. Every line also repeats the metrics that
 * were reported last.
 */
public final class StatusFile {
  private final SortedMap<Integer, Map<String, Double>> epochs = new TreeMap<>();
  private final Map<String, Double> awaitingEpoch = new HashMap<>();
  private Map<String, Double> lastFigures = Map.of();
  private Optional<Progress> lastEpoch = Optional.empty();
  private TrainingState state = TrainingState.UNKNOWN;

  /**
   * Reads one line. A line that is not a whole JSON object is skipped, because the last one may
   * still be being written.
   */
  public void read(String text) {
    try {
      take(Fields.of(JsonText.readPython(text)));
    } catch (IllegalArgumentException e) {
      return;
    }
  }

  /** Returns the progress, and the latest value of each metric. */
  public TrainingState state() {
    return state;
  }

  public MetricsHistory history() {
    return new MetricsHistory(
        epochs.entrySet().stream()
            .map(epoch -> new EpochMetrics(epoch.getKey(), epoch.getValue()))
            .toList());
  }

  private void take(Fields line) {
    Map<String, Double> figures = TrainingState.figuresIn(line);
    String message = line.findText("message").orElse("").toLowerCase(Locale.ROOT);
    state = state.after(line);
    if (line.findText("status").equals(Optional.of("STARTED"))) {
      // The training was restarted. The epoch that the earlier process was in never ended, and will
      // be trained again.
      awaitingEpoch.clear();
      lastEpoch = Optional.empty();
    }
    boolean hasOtherPurpose =
        (!message.isEmpty() && !message.contains("metrics")) || line.find("mode").isPresent();
    Map<String, Double> news = hasOtherPurpose && figures.equals(lastFigures) ? Map.of() : figures;
    lastFigures = figures;

    if (line.find("epoch").isPresent()) {
      lastEpoch = state.progress();
      addToLastEpoch(awaitingEpoch);
      awaitingEpoch.clear();
      addToLastEpoch(news);
    } else if (isValidation(message, news) && !hasReachedItsEnd()) {
      awaitingEpoch.putAll(news);
    } else {
      addToLastEpoch(news);
    }
  }

  private static boolean isValidation(String message, Map<String, Double> figures) {
    return message.matches("(?s)(eval|val).*")
        || (!message.startsWith("train")
            && figures.keySet().stream().anyMatch(name -> name.startsWith("val")));
  }

  /**
   * Whether the final epoch has been reported. No epoch number follows it, so a validation after it
   * measures that epoch.
   */
  private boolean hasReachedItsEnd() {
    return lastEpoch
        .filter(progress -> progress.maxEpoch().orElse(Integer.MAX_VALUE) <= progress.epoch())
        .isPresent();
  }

  private void addToLastEpoch(Map<String, Double> figures) {
    lastEpoch
        .map(Progress::epoch)
        .filter(unused -> !figures.isEmpty())
        .ifPresent(epoch -> epochs.computeIfAbsent(epoch, none -> new TreeMap<>()).putAll(figures));
  }
}
