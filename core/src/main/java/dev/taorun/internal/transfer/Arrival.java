package dev.taorun.internal.transfer;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A file that is being downloaded, and that can be read from its start meanwhile. */
public final class Arrival {
  private final Downloader.Item item;
  private final DraftFile draft;
  private final Object writing = new Object();

  /** The ends of the ranges that lie beyond a gap, by their starts. */
  private final Map<Long, Long> ahead = new HashMap<>();

  private long withoutGap;
  private Path readable;
  private boolean abandoned;
  private boolean hasReader;

  Arrival(Downloader.Item item, Path target) {
    this.item = item;
    this.draft = new DraftFile(item, target);
    this.readable = draft.path();
  }

  public Downloader.Item item() {
    return item;
  }

  DraftFile draft() {
    return draft;
  }

  /**
   * Writes to the draft, one thread at a time. Linux allows no more than that anyway, and its own
   * lock makes the waiting threads spin, which tripled a download's processor time.
   */
  void write(FileChannel file, ByteBuffer bytes, long position) throws IOException {
    synchronized (writing) {
      while (bytes.hasRemaining()) {
        file.write(bytes, position + bytes.position());
      }
    }
  }

  /** Records a range that has been written, and returns whether the file is whole now. */
  synchronized boolean add(long offset, long length) {
    ahead.put(offset, offset + length);
    for (Long end = ahead.remove(withoutGap); end != null; end = ahead.remove(withoutGap)) {
      withoutGap = end;
    }
    notifyAll();
    return withoutGap == item.object().size();
  }

  synchronized void publish() throws IOException {
    readable = draft.publish();
  }

  synchronized boolean hasReader() {
    return hasReader;
  }

  synchronized void abandon() throws IOException {
    abandoned = true;
    notifyAll();
    draft.discard();
  }

  /**
   * Opens a stream that waits for bytes that have not arrived, and fails if the download does. Its
   * bytes are checked only once the download has succeeded.
   */
  public synchronized InputStream open() throws IOException {
    hasReader = true;
    awaitByteAt(0);
    return new FilterInputStream(Files.newInputStream(readable)) {
      private long position;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] buffer, int at, int wanted) throws IOException {
        long arrived = awaitByteAt(position);
        int count = arrived == 0 ? -1 : in.read(buffer, at, (int) Math.min(wanted, arrived));
        position += Math.max(0, count);
        return count;
      }

      @Override
      public long skip(long wanted) throws IOException {
        long count = in.skip(Math.min(wanted, awaitByteAt(position)));
        position += count;
        return count;
      }

      /** Counts the bytes to come too, because gzip takes a 0 for the end of the file. */
      @Override
      public int available() {
        return (int) Math.min(Integer.MAX_VALUE, item.object().size() - position);
      }
    };
  }

  /** Returns how many bytes from this position on are there, which is 0 only at the end. */
  private synchronized long awaitByteAt(long position) throws IOException {
    try {
      while (!abandoned && withoutGap <= position && position < item.object().size()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    if (abandoned) {
      throw new IOException("its download failed");
    }
    return withoutGap - position;
  }
}
