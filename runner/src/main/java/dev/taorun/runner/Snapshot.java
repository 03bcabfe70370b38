package dev.taorun.runner;

import dev.taorun.internal.transfer.FileContent;
import dev.taorun.internal.transfer.Fingerprints;
import dev.taorun.spi.Content;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Reads an open file up to the size that it had when it was opened. If those bytes change during a
 * read, the read fails before its end, so the store keeps the object that it had.
 */
final class Snapshot implements Content, AutoCloseable {
  private final Path path;
  private final FileChannel channel;
  private final Stamp stamp;
  private final long fingerprint;
  private Runnable lastCheck = () -> {};

  private Snapshot(Path path, FileChannel channel) throws IOException {
    this.path = path;
    this.channel = channel;
    this.stamp = Stamp.of(path).orElseThrow(() -> new NoSuchFileException(path.toString()));
    this.fingerprint = fingerprintAt(stamp.size());
  }

  static Snapshot open(Path path) throws IOException {
    FileChannel channel = FileChannel.open(path, LinkOption.NOFOLLOW_LINKS);
    try {
      return new Snapshot(path, channel);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  /**
   * Adds a check that runs before each stream returns its last bytes. If the check throws, the
   * upload is aborted, however long ago it began.
   */
  Snapshot checkedBy(Runnable check) {
    lastCheck = check;
    return this;
  }

  Stamp stamp() {
    return stamp;
  }

  long fingerprint() {
    return fingerprint;
  }

  Path path() {
    return path;
  }

  long fingerprintAt(long size) throws IOException {
    return Fingerprints.of(channel, size);
  }

  /** Reads a range of the file, and returns fewer bytes if the file ends sooner. */
  ByteBuffer bytesAt(long offset, int length) throws IOException {
    return Fingerprints.bytesAt(channel, offset, length);
  }

  /**
   * Whether the snapshot's bytes have changed. Appending to the file does not count, and neither
   * does renaming another file over it.
   */
  boolean hasChanged() throws IOException {
    Optional<Stamp> now =
        Stamp.of(path).filter(current -> current.identity().equals(stamp.identity()));
    if (now.equals(Optional.of(stamp))) {
      return false;
    }
    long size = channel.size();
    return size < stamp.size()
        || (now.isPresent() && size == stamp.size())
        || fingerprintAt(stamp.size()) != fingerprint;
  }

  @Override
  public long size() {
    return stamp.size();
  }

  @Override
  public InputStream open(long offset, long length) {
    return new FilterInputStream(new FileContent(channel, offset, length).open(0, length)) {
      private long left = length;

      @Override
      public int read() throws IOException {
        int value = super.read();
        consumed(value < 0 ? -1 : 1);
        return value;
      }

      @Override
      public int read(byte[] buffer, int at, int wanted) throws IOException {
        int count = super.read(buffer, at, wanted);
        consumed(count);
        return count;
      }

      private void consumed(int count) throws IOException {
        left -= Math.max(0, count);
        if (count > 0 && left == 0) {
          lastCheck.run();
          if (hasChanged()) {
            throw new UncheckedIOException(new IOException("it changed while it was read"));
          }
        }
      }
    };
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
