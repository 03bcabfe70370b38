package dev.taorun.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.TaorunException;
import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.text.Records;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * What one rank had stored after one pass. It is kept as gzipped JSON Lines, so that a list of
 * 100,000 files is never in memory as one JSON tree.
 *
 * @param entries the files, links and folders, by their paths
 */
public record Inventory(SortedMap<String, Entry> entries, List<Removal> removals) {
  public static Inventory empty() {
    return new Inventory(new TreeMap<>(), List.of());
  }

  public boolean isEmpty() {
    return entries.isEmpty() && removals.isEmpty();
  }

  public byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Writer lines = new OutputStreamWriter(new GZIPOutputStream(bytes), UTF_8)) {
      write(ResultsLayout.versioned(), lines);
      for (Removal removal : removals) {
        write(removal.encode(), lines);
      }
      for (Entry entry : entries.values()) {
        write(encode(entry), lines);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void write(Fields line, Writer lines) throws IOException {
    lines.write(JsonText.writeLine(line.toValue()) + "\n");
  }

  /** Throws {@link TaorunException} if the inventory is damaged or has a newer format. */
  public static Inventory decode(byte[] bytes, String source) {
    return decode(bytes, source, count -> {});
  }

  /**
   * Decodes an inventory, and tells the meter how many bytes each read has decompressed. The meter
   * may throw to stop the decoding.
   */
  public static Inventory decode(byte[] bytes, String source, IntConsumer meter) {
    try (InputStream text =
        new GZIPInputStream(new ByteArrayInputStream(bytes)) {
          @Override
          public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = super.read(buffer, offset, length);
            meter.accept(Math.max(0, count));
            return count;
          }
        }) {
      Iterator<String> lines =
          new BufferedReader(new InputStreamReader(text, UTF_8)).lines().iterator();
      return Records.decode(
          (lines.hasNext() ? lines.next() : "").getBytes(UTF_8),
          source,
          ResultsLayout.FORMAT_VERSION,
          header -> decode(lines));
    } catch (IOException | UncheckedIOException e) {
      throw new TaorunException(source + " is damaged (" + e.getMessage() + ").", e);
    }
  }

  private static Inventory decode(Iterator<String> lines) {
    SortedMap<String, Entry> entries = new TreeMap<>();
    List<Removal> removals = new ArrayList<>();
    while (lines.hasNext()) {
      Fields line = Fields.of(JsonText.parse(lines.next()));
      if (line.find("removed").isPresent()) {
        removals.add(Removal.decode(line));
      } else {
        Entry entry = decodeEntry(line);
        entries.put(entry.path(), entry);
      }
    }
    return new Inventory(entries, removals);
  }

  private static Fields encode(Entry entry) {
    Fields line =
        Fields.create()
            .put("path", entry.path())
            .put("modified_at", entry.modifiedAt().toString())
            .put("changed_at", entry.changedAt())
            .put("age", entry.age())
            .put("state", entry.state().name())
            .put("stamp", entry.stamp());
    if (entry.body() instanceof Entry.File file) {
      line.put("size", file.size())
          .put("executable", Value.of(file.executable()))
          .put("version", file.version())
          .put("fingerprint", file.fingerprint())
          .put("growth", file.growth().name())
          .putText("origin", file.origin());
    } else if (entry.body() instanceof Entry.Link link) {
      line.put("target", link.target());
    }
    return line;
  }

  private static Entry decodeEntry(Fields line) {
    Optional<Entry.Body> file =
        line.findText("version")
            .map(
                version ->
                    new Entry.File(
                        line.number("size"),
                        Values.flag(line.get("executable")),
                        version,
                        line.number("fingerprint"),
                        Entry.Growth.valueOf(line.text("growth")),
                        line.findText("origin").map(Location::parse)));
    return new Entry(
        line.text("path"),
        file.or(() -> line.findText("target").map(Entry.Link::new)).orElseGet(Entry.Folder::new),
        line.instant("modified_at"),
        line.number("changed_at"),
        line.integer("age"),
        Entry.State.valueOf(line.text("state")),
        line.number("stamp"));
  }
}
