package dev.taorun.runner.metrics;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.taorun.internal.protocol.Sample;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Reads the {@code metrics.csv} of Lightning's CSVLogger. A file of that name with no column for
 * the step or the epoch is some other table, and gives nothing.
 */
final class CsvTable implements MetricParser {
  private List<String> header = List.of();
  private long rowsRead;

  @Override
  public long parse(byte[] slice, long remaining, Consumer<Sample> samples) throws IOException {
    int end = MetricParser.wholeLines(slice);
    try (CsvReader<CsvRecord> records =
        CsvReader.builder()
            .detectBomHeader(true)
            .ofCsvRecord(new ByteArrayInputStream(slice, 0, end))) {
      records.forEach(record -> take(record.getFields(), samples));
    } catch (CsvParseException e) {
      throw new IOException(e.getMessage(), e);
    }
    return end;
  }

  private void take(List<String> fields, Consumer<Sample> samples) {
    if (header.isEmpty()) {
      header = fields.stream().map(String::strip).toList();
    } else if (header.contains(Row.STEP) || header.contains(Row.EPOCH)) {
      Map<String, String> cells = new LinkedHashMap<>();
      for (int column = 0; column < Math.min(header.size(), fields.size()); column++) {
        cells.put(header.get(column), fields.get(column));
      }
      new Row(cells).emit(rowsRead++, samples);
    }
  }
}
