package dev.taorun.runner.metrics;

import dev.taorun.internal.protocol.Sample;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * Reads what is new in one file of metrics. If the file has been rewritten, as Lightning's CSV is
 * whenever it gains a column, it is read again from its start.
 */
final class GrowingFile {
  static final int SLICE_BYTES = 1 << 20;
  private static final int MARK_BYTES = 256;

  private final Path path;
  private final Supplier<MetricParser> parsers;
  private MetricParser parser;
  private long offset;

  /** The bytes before the offset, by which a rewrite is noticed. */
  private byte[] mark = new byte[0];

  GrowingFile(Path path, Supplier<MetricParser> parsers) {
    this.path = path;
    this.parsers = parsers;
    this.parser = parsers.get();
  }

  /**
   * Reads one slice, and returns whether that got any further.
   *
   * @param samples gets each sample with its parser, which is a new one after a rewrite
   */
  boolean readSlice(BiConsumer<MetricParser, Sample> samples) throws IOException {
    try (SeekableByteChannel file = Files.newByteChannel(path)) {
      if (!Arrays.equals(mark, read(file, offset - mark.length, mark.length))) {
        parser = parsers.get();
        offset = 0;
        mark = new byte[0];
      }
      byte[] slice = read(file, offset, SLICE_BYTES);
      long parsed =
          parser.parse(slice, file.size() - offset, sample -> samples.accept(parser, sample));
      if (parsed > 0) {
        offset += parsed;
        int marked = (int) Math.min(offset, MARK_BYTES);
        mark = read(file, offset - marked, marked);
      }
      return parsed > 0;
    }
  }

  private static byte[] read(SeekableByteChannel file, long start, int length) throws IOException {
    return Channels.newInputStream(file.position(start)).readNBytes(length);
  }
}
