package dev.taorun.internal.transfer;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** A checksum of both ends of a file's first bytes: enough to tell appending from rewriting. */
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

  /** Fewer bytes if the file ends sooner. */
  public static ByteBuffer bytesAt(FileChannel file, long offset, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    int count = 0;
    while (count >= 0 && bytes.hasRemaining()) {
      count = file.read(bytes, offset + bytes.position());
    }
    return bytes.flip();
  }
}
