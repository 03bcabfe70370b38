package dev.taorun.runner.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.protocol.Sample;
import dev.taorun.internal.text.JsonText;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads the file that {@code TAORUN_METRICS} names, which has one JSON object on each line. */
final class JsonLines implements MetricParser {
  private final Consumer<String> warnings;
  private long linesRead;
  private boolean warned;

  JsonLines(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  @Override
  public long parse(byte[] slice, long remaining, Consumer<Sample> samples) throws IOException {
    int whole = MetricParser.wholeLines(slice);
    // A last line without a newline is whole if it can be parsed.
    int end =
        rowOf(new String(slice, whole, slice.length - whole, UTF_8)).isPresent()
            ? slice.length
            : whole;
    new String(slice, 0, end, UTF_8)
        .lines()
        .filter(line -> !line.isBlank())
        .forEach(line -> take(line, samples));
    return end;
  }

  private void take(String line, Consumer<Sample> samples) {
    Optional<Row> row = rowOf(line);
    row.ifPresent(found -> found.emit(linesRead, samples));
    linesRead++;
    if (row.isEmpty() && !warned) {
      warned = true;
      warnings.accept(
          "line "
              + linesRead
              + " of $TAORUN_METRICS is not a JSON object such as {\"step\": 1, \"loss\": 0.5}. Such lines are skipped");
    }
  }

  private static Optional<Row> rowOf(String line) {
    try {
      Map<String, String> cells = new LinkedHashMap<>();
      Values.mapping(JsonText.readPython(line))
          .entries()
          .forEach(
              (name, value) -> {
                if (value instanceof Value.Scalar scalar) {
                  cells.put(name, scalar.text());
                }
              });
      return Optional.of(new Row(cells));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
