package dev.taorun.internal.transfer;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Writes a range in the usual way, through the page cache. */
final class CachedWriter implements RangeWriter {
  private final Arrival arrival;
  private final FileChannel file;
  private final long flushingFrom;
  private long position;
  private long written;

  /**
   * Makes a writer that flushes the file at its end if it has written {@code flushingFrom} bytes.
   */
  CachedWriter(Arrival arrival, FileChannel file, long offset, long flushingFrom) {
    this.arrival = arrival;
    this.file = file;
    this.position = offset;
    this.flushingFrom = flushingFrom;
  }

  @Override
  public void write(byte[] bytes, int count) throws IOException {
    write(ByteBuffer.wrap(bytes, 0, count));
  }

  void write(ByteBuffer bytes) throws IOException {
    int count = bytes.remaining();
    arrival.write(file, bytes.slice(), position);
    position += count;
    written += count;
  }

  long position() {
    return position;
  }

  /** Passes over bytes that were written in another way. */
  void skip(int count) {
    position += count;
  }

  @Override
  public void finish() throws IOException {
    if (written >= flushingFrom) {
      file.force(false);
    }
  }

  @Override
  public void close() {}
}
