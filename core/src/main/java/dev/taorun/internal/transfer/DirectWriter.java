package dev.taorun.internal.transfer;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Writes a range straight to the disk, with {@code O_DIRECT}. A file that is larger than the
 * container's memory cannot stay in the page cache, and filling and evicting its pages would take a
 * third of the download's processor time.
 *
 * <p>Such writes must be of whole blocks, and not every file system allows them. Whatever is
 * refused goes through the page cache, where a real failure such as a full disk shows again.
 */
final class DirectWriter implements RangeWriter {
  private static final int CHUNK_BYTES = 1 << 20;
  private static final int BLOCK_BYTES = 4096;

  private final Path draft;
  private final CachedWriter cached;
  private final Queue<ByteBuffer> spareChunks;
  private final ByteBuffer chunk;
  private @Nullable FileChannel direct;
  private boolean refused;

  /** The chunks are shared, because only a garbage collection would free one. */
  DirectWriter(Path draft, CachedWriter cached, Queue<ByteBuffer> spareChunks) {
    this.draft = draft;
    this.cached = cached;
    this.spareChunks = spareChunks;
    this.chunk = Objects.requireNonNullElseGet(spareChunks.poll(), DirectWriter::newChunk).clear();
  }

  private static ByteBuffer newChunk() {
    return ByteBuffer.allocateDirect(CHUNK_BYTES + BLOCK_BYTES)
        .alignedSlice(BLOCK_BYTES)
        .slice(0, CHUNK_BYTES);
  }

  @Override
  public void write(byte[] bytes, int count) throws IOException {
    for (int at = 0; at < count; ) {
      int fitting = Math.min(count - at, chunk.remaining());
      chunk.put(bytes, at, fitting);
      at += fitting;
      if (!chunk.hasRemaining()) {
        writeChunk();
      }
    }
  }

  @Override
  public void finish() throws IOException {
    writeChunk();
    cached.finish();
  }

  private void writeChunk() throws IOException {
    chunk.flip();
    try {
      if (!refused) {
        cached.skip(channel().write(chunk, cached.position()));
      }
    } catch (IOException | UnsupportedOperationException | NoClassDefFoundError e) {
      // A Java that was cut down with jlink may lack the option.

      refused = true;
    }
    cached.write(chunk);
    chunk.clear();
  }

  private FileChannel channel() throws IOException {
    if (direct == null) {
      direct =
          FileChannel.open(
              draft,
              StandardOpenOption.WRITE,
              LinkOption.NOFOLLOW_LINKS,
              ExtendedOpenOption.DIRECT);
    }
    return direct;
  }

  @Override
  public void close() throws IOException {
    spareChunks.add(chunk);
    if (direct != null) {
      direct.close();
    }
  }
}
