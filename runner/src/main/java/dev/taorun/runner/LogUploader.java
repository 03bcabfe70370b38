package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.internal.text.Secrets;
import dev.taorun.internal.transfer.Retry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Stores a growing log in segments, so that only the last segment is ever uploaded again. The job's
 * secrets are masked on the way.
 */
final class LogUploader {
  /** This is longer than any secret, since Linux limits a variable to 128 KiB. */
  private static final int BLOCK_BYTES = 1 << 20;

  private final RankContext context;
  private final ResultsLayout layout;
  private final Secrets secrets;

  /** The masked log from the start of its last segment. */
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();

  private long bytesRead;
  private long segment;
  private int storedOfSegment;

  LogUploader(RankContext context, ResultsLayout layout, Map<String, String> environment) {
    this.context = context;
    this.layout = layout;
    // A log may hold any bytes. Latin-1 turns each into one character and back without loss.
    Map<String, String> masked = new HashMap<>();
    environment.forEach(
        (name, value) -> {
          if (name.startsWith(RunnerProgram.MASKED_PREFIX)) {
            masked.put(name, new String(value.getBytes(UTF_8), ISO_8859_1));
          }
        });
    this.secrets = new Secrets(masked);
  }

  /** Until the log is complete, the last few bytes wait, since they may be a secret's beginning. */
  void upload(Retry retry, boolean isComplete) {
    if (!Files.exists(context.control().log())) {
      return;
    }
    try (RandomAccessFile log = new RandomAccessFile(context.control().log().toFile(), "r")) {
      long size = log.length();
      do {
        storeFullSegments(retry);
      } while (maskNextBlock(log, size, isComplete));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (pending.size() > storedOfSegment) {
      store(pending.toByteArray(), retry);
      storedOfSegment = pending.size();
    }
  }

  /** Returns false if there was nothing more to take. */
  private boolean maskNextBlock(RandomAccessFile log, long size, boolean isComplete)
      throws IOException {
    byte[] block = new byte[(int) Math.max(0, Math.min(BLOCK_BYTES, size - bytesRead))];
    log.seek(bytesRead);
    log.readFully(block);
    String text = new String(block, ISO_8859_1);
    int length =
        isComplete && bytesRead + block.length == size
            ? block.length
            : secrets.settledLengthOf(text);
    if (length == 0 && block.length == BLOCK_BYTES) {
      // The whole block is one run of overlapping secrets.
      length = BLOCK_BYTES;
    }
    pending.writeBytes(secrets.mask(text.substring(0, length)).getBytes(ISO_8859_1));
    bytesRead += length;
    return length > 0;
  }

  private void storeFullSegments(Retry retry) {
    int full = ResultsLayout.LOG_SEGMENT_BYTES;
    while (pending.size() >= full) {
      byte[] bytes = pending.toByteArray();
      store(Arrays.copyOf(bytes, full), retry);
      pending.reset();
      pending.write(bytes, full, bytes.length - full);
      segment++;
      storedOfSegment = 0;
    }
  }

  private void store(byte[] bytes, Retry retry) {
    retry.run(() -> context.stores().write(layout.logSegment(context.rank(), segment), bytes));
  }
}
