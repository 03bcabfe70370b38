package dev.taorun.internal.transfer;

import java.io.Closeable;
import java.io.IOException;

/** Writes one range of a file that is being downloaded, from its start to its end. */
interface RangeWriter extends Closeable {
  /** Writes the next bytes, which are the first {@code count} of the array. */
  void write(byte[] bytes, int count) throws IOException;

  /** Ends a range that has arrived whole. Only then are all its bytes in the file. */
  void finish() throws IOException;
}
