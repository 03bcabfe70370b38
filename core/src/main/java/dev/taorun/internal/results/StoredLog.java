package dev.taorun.internal.results;

import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.transfer.Sources;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.spi.LineSplitter;
import dev.taorun.spi.StoredObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * One rank's log under the results root.
 *
 * @param whole whether the rank has ended and stored its last line
 */
public record StoredLog(Stores stores, List<StoredObject> segments, boolean whole) {
  public static Optional<StoredLog> find(Stores stores, ResultsLayout layout, int rank) {
    boolean whole = stores.of(layout.folder()).stat(layout.exitRecord(rank)).isPresent();
    List<StoredObject> segments =
        List.copyOf(Sources.files(layout.log(rank), stores.list(layout.log(rank))).values());
    return whole || !segments.isEmpty()
        ? Optional.of(new StoredLog(stores, segments, whole))
        : Optional.empty();
  }

  /**
   * Passes the log's lines, or only its tail, to the consumer. Only one segment is in memory at a
   * time.
   */
  public void read(OptionalInt tail, Consumer<String> lines) {
    Start start = tail.isPresent() ? startOfLast(tail.getAsInt()) : new Start(0, 0);
    LineSplitter splitter = new LineSplitter(lines);
    try {
      for (int index = start.segment(); index < segments.size(); index++) {
        byte[] bytes = segment(index);
        int offset = index == start.segment() ? start.offset() : 0;
        splitter.readAll(new ByteArrayInputStream(bytes, offset, bytes.length - offset));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    splitter.finish();
  }

  private byte[] segment(int index) {
    return stores.readUpTo(segments.get(index), ResultsLayout.LOG_SEGMENT_BYTES);
  }

  private record Start(int segment, int offset) {}

  private Start startOfLast(int lineCount) {
    if (lineCount == 0) {
      return new Start(segments.size(), 0);
    }
    int newlines = 0;
    for (int index = segments.size() - 1; index >= 0; index--) {
      byte[] bytes = segment(index);
      // The log's last byte belongs to its last line, whether or not it is a newline.
      for (int i = bytes.length - (index == segments.size() - 1 ? 2 : 1); i >= 0; i--) {
        if (bytes[i] == '\n' && ++newlines == lineCount) {
          return new Start(index, i + 1);
        }
      }
    }
    return new Start(0, 0);
  }
}
