package dev.taorun.internal.transfer;

import dev.taorun.spi.Content;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * Computes a checksum of the first and the last 4 KiB of a file's first {@code size} bytes. That is
 * enough to tell a file that was appended to from one that was rewritten.
 */
public final class Fingerprints {
  private static final int SAMPLE_BYTES = 4096;

  private Fingerprints() {}

  public static long of(Path file, long size) throws IOException {
    try (FileChannel channel = FileChannel.open(file, LinkOption.NOFOLLOW_LINKS)) {
      return of(channel, size);
    }
  }

  public static long of(FileChannel file, long size) throws IOException {
    CRC32C checksum = new CRC32C();
    int length = (int) Math.min(SAMPLE_BYTES, size);
    checksum.update(bytesAt(file, 0, length));
    checksum.update(bytesAt(file, size - length, length));
    return checksum.getValue();
  }

  public static long of(Content content) {
    CRC32C checksum = new CRC32C();
    long length = Math.min(SAMPLE_BYTES, content.size());
    for (long offset : new long[] {0, content.size() - length}) {
      try (InputStream end = content.open(offset, length)) {
        checksum.update(end.readAllBytes());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return checksum.getValue();
  }

  /** Reads a range of the file, and returns fewer bytes if the file ends sooner. */
  public static ByteBuffer bytesAt(FileChannel file, long offset, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    int count = 0;
    while (count >= 0 && bytes.hasRemaining()) {
      count = file.read(bytes, offset + bytes.position());
    }
    return bytes.flip();
  }
}
