package dev.taorun.platform.local;

import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.LineSplitter;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.time.Duration;

/** Reads the log of a local rank. */
record LogFile(RankFolder rank, Duration pollInterval) {
  private static final int BLOCK_BYTES = 8192;

  /** Returns false if there is no such log. */
  boolean read(LogQuery query, LogSink sink) throws IOException {
    if (!Files.exists(rank.log())) {
      return false;
    }
    LineSplitter lines = new LineSplitter(text -> sink.accept(LogLine.of(rank.rank(), text)));
    try (InputStream input = new FileInputStream(rank.log().toFile())) {
      if (query.tail().isPresent()) {
        input.skipNBytes(startOfLast(query.tail().getAsInt()));
      }
      boolean more;
      do {
        // Check this before reading, so that the final read includes the rank's last line.
        more = query.follow() && rank.isRunning();
        lines.readAll(input);
        sink.flush();
      } while (more && Deadline.sleep(pollInterval));
    }
    lines.finish();
    sink.flush();
    return true;
  }

  private long startOfLast(int lineCount) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(rank.log().toFile(), "r")) {
      long length = file.length();
      if (lineCount == 0) {
        return length;
      }
      byte[] block = new byte[BLOCK_BYTES];
      int newlines = 0;
      // The last byte belongs to the last line, whether or not it is a newline.
      for (long end = length - 1; end > 0; end -= BLOCK_BYTES) {
        int size = (int) Math.min(BLOCK_BYTES, end);
        file.seek(end - size);
        file.readFully(block, 0, size);
        for (int i = size - 1; i >= 0; i--) {
          if (block[i] == '\n' && ++newlines == lineCount) {
            return end - size + i + 1;
          }
        }
      }
      return 0;
    }
  }
}
