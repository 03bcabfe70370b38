package dev.taorun.cli;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.taorun.Json;
import dev.taorun.model.MetricRow;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Prints metrics for programs, row by row, since there may be millions. */
final class MetricTables {
  private MetricTables() {}

  static void printJson(Stream<MetricRow> rows, Terminal terminal) {
    AtomicReference<String> opening = new AtomicReference<>("[");
    rows.forEachOrdered(row -> terminal.print(opening.getAndSet(",") + Json.metricRow(row)));
    terminal.print("[".equals(opening.get()) ? "[]" : "]");
  }

  static void printCsv(List<String> names, Stream<MetricRow> rows, Terminal terminal) {
    StringWriter text = new StringWriter();
    try (CsvWriter csv =
        CsvWriter.builder().lineDelimiter(LineDelimiter.LF).bufferSize(0).build(text)) {
      Consumer<Stream<String>> printer =
          cells -> {
            csv.writeRecord(cells.toList());
            terminal.print(text.toString().substring(0, text.getBuffer().length() - 1));
            text.getBuffer().setLength(0);
          };
      printer.accept(
          Stream.concat(
              Stream.of("job_id", "step", "epoch"), names.stream().map(MetricTables::asText)));
      rows.forEachOrdered(row -> printer.accept(cellsOf(row, names)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Stream<String> cellsOf(MetricRow row, List<String> names) {
    return Stream.concat(
        Stream.of(
            row.jobId().value(),
            row.step().isPresent() ? Long.toString(row.step().getAsLong()) : "",
            row.epoch().isPresent() ? Integer.toString(row.epoch().getAsInt()) : ""),
        names.stream().map(name -> Objects.toString(row.metrics().get(name), "")));
  }

  /**
   * A job chooses its metrics' names, and a spreadsheet would run one that looks like a formula.
   */
  private static String asText(String name) {
    return name.matches("(?s)\\s*[-=+@].*") ? "'" + name : name;
  }
}
