package dev.taorun.internal.transfer;

import dev.taorun.spi.Content;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A range of an open file. It keeps reading the same file even if another file takes its name. */
public record FileContent(FileChannel file, long start, long size) implements Content {
  @Override
  public InputStream open(long offset, long length) {
    return new InputStream() {
      private long position = start + offset;
      private final long end = position + length;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] buffer, int at, int wanted) throws IOException {
        if (position == end) {
          return -1;
        }
        int count =
            file.read(
                ByteBuffer.wrap(buffer, at, (int) Math.min(wanted, end - position)), position);
        if (count < 0) {
          throw new UncheckedIOException(new EOFException("the file shrank while it was read"));
        }
        position += count;
        return count;
      }
    };
  }
}
