package dev.taorun.runner.metrics;

import dev.taorun.internal.protocol.Sample;
import java.io.IOException;
import java.util.function.Consumer;

/** Reads one file of metrics, slice by slice from its start. */
interface MetricParser {
  /**
   * Passes on the samples of the whole records in the slice.
   *
   * @param remaining the file's length from the slice's start, which may be more than the slice's
   * @return how many bytes are dealt with. The next slice starts after them
   */
  long parse(byte[] slice, long remaining, Consumer<Sample> samples) throws IOException;

  /** The length of a slice's whole lines. */
  static int wholeLines(byte[] slice) throws IOException {
    int end = slice.length;
    while (end > 0 && slice[end - 1] != '\n') {
      end--;
    }
    if (end == 0 && slice.length == GrowingFile.SLICE_BYTES) {
      throw new IOException("it has a line of over 1 MiB");
    }
    return end;
  }
}
