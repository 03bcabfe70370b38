package dev.taorun.internal.protocol;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.model.Durations;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.Progress;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A training's progress and metrics, as TAO's {@code status.json} or a log tells them. */
public record TrainingState(Optional<Progress> progress, Map<String, Double> metrics) {
  public static final TrainingState UNKNOWN = new TrainingState(Optional.empty(), Map.of());

  private static final Pattern EPOCH_LINE =
      Pattern.compile("\\b[Ee]poch:?\\s+\\[?(\\d{1,7})(?:\\s*/\\s*(\\d{1,7}))?\\b");
  private static final Pattern PYTHON_DURATION =
      Pattern.compile("(?:(\\d{1,5}) days?, )?(\\d{1,5}):(\\d\\d):(\\d\\d)(?:\\.\\d+)?");
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");

  /**
   * Returns the state after one more line of {@code status.json}. Throws {@link
   * IllegalArgumentException} if the line does not have TAO's format.
   */
  TrainingState after(Fields statusLine) {
    Map<String, Double> latest = new TreeMap<>(metrics);
    latest.putAll(figuresIn(statusLine));
    return new TrainingState(
        statusLine.find("epoch").map(epoch -> progressOf(statusLine)).or(() -> progress), latest);
  }

  static Map<String, Double> figuresIn(Fields statusLine) {
    Map<String, Double> figures = new TreeMap<>();
    statusLine
        .find("kpi")
        .map(kpi -> Values.mapping(kpi).entries())
        .orElse(Map.of())
        .forEach((name, value) -> figure(value).ifPresent(number -> figures.put(name, number)));
    return figures;
  }

  /** Reads the progress from the last line of the log that names an epoch. */
  public static TrainingState ofLog(List<String> lines) {
    return new TrainingState(
        lines.stream()
            .flatMap(line -> EPOCH_LINE.matcher(line).results())
            .reduce((earlier, later) -> later)
            .map(
                last ->
                    new Progress(
                        Integer.parseInt(last.group(1)),
                        Stream.ofNullable(last.group(2)).mapToInt(Integer::parseInt).findFirst(),
                        OptionalLong.empty())),
        Map.of());
  }

  public JobStatus addedTo(JobStatus status) {
    JobStatus.Builder richer = status.toBuilder().metrics(metrics);
    progress
        .map(known -> status.state().hasEnded() ? atEnd(known, status.state()) : known)
        .ifPresent(richer::progress);
    return richer.build();
  }

  /**
   * A job that has ended has no estimate of the remaining time. If it is complete one epoch short
   * of its maximum, it may have counted from 0 and named the number of epochs. The maximum is then
   * left out, since "epoch 4/5" would say that work is missing.
   */
  private static Progress atEnd(Progress last, JobState end) {
    boolean mayBeCount =
        end == JobState.COMPLETE && last.maxEpoch().equals(OptionalInt.of(last.epoch() + 1));
    return new Progress(
        last.epoch(), mayBeCount ? OptionalInt.empty() : last.maxEpoch(), OptionalLong.empty());
  }

  public byte[] encode() {
    return Records.encode(ProgressFormat.put(ResultsLayout.versioned(), progress, metrics));
  }

  public static TrainingState decode(byte[] json, Location source) {
    return Records.decode(
        json,
        source.toString(),
        ResultsLayout.FORMAT_VERSION,
        fields ->
            new TrainingState(ProgressFormat.progress(fields), ProgressFormat.metrics(fields)));
  }

  private static Progress progressOf(Fields line) {
    Matcher eta = PYTHON_DURATION.matcher(line.findText("eta").orElse(""));
    OptionalLong seconds =
        eta.matches()
            ? OptionalLong.of(
                Durations.parse(
                        requireNonNullElse(eta.group(1), "0").replaceFirst("^\\d{5}$", "9999")
                            + "d"
                            + eta.group(2)
                            + "h"
                            + eta.group(3)
                            + "m"
                            + eta.group(4)
                            + "s")
                    .toSeconds())
            : OptionalLong.empty();
    return new Progress(
        line.integer("epoch"),
        line.find("max_epoch").stream().mapToInt(Values::integer).findFirst(),
        seconds);
  }

  /** Parses a metric. Some networks report their metrics as strings instead of numbers. */
  private static Optional<Double> figure(Value value) {
    String text = value instanceof Value.Scalar scalar ? scalar.text().strip() : "";
    if (text.matches("(?i)nan|[-+]?inf(inity)?")) {
      return Optional.of(Double.NaN);
    }
    return NUMBER.matcher(text).matches() ? Optional.of(Double.valueOf(text)) : Optional.empty();
  }
}
